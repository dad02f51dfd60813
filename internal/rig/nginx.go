package rig

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

const nginxConfig = `
daemon off;
master_process off;
pid nginx.pid;
events {}
http {
	access_log off;
	client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp; uwsgi_temp_path temp; scgi_temp_path temp;
	server { listen %s %s; %s }
}`

var manualsLocation = regexp.MustCompile("(?s)```nginx\n(.*?)```")

// NginxLocation returns the manual's block for a relay behind nginx, with another prefix and relay.
func NginxLocation(tb TB, prefix, relayURL string) string {
	tb.Helper()
	manual, err := os.ReadFile(filepath.Join(Root(tb), "docs/deployment.md"))
	Check(tb, err)
	return strings.NewReplacer("/bots/", "/"+prefix+"/", "http://127.0.0.1:6080", relayURL).Replace(string(manualsLocation.FindSubmatch(manual)[1]))
}

// StartNginx runs one server, with options for its listen directive such as ssl, and returns its address.
func StartNginx(tb TB, listenOptions, directives string) (address string) {
	tb.Helper()
	dir, address := Dir(tb), FreeAddr(tb)
	Check(tb, os.WriteFile(filepath.Join(dir, "nginx.conf"), fmt.Appendf(nil, nginxConfig, address, listenOptions, directives), 0o600))
	Start(tb, exec.Command("nginx", "-p", dir, "-c", "nginx.conf", "-e", "stderr"))
	WaitListening(tb, "tcp", address)
	return address
}
