package viewer_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/screenrelay/screenrelay/internal/rig"
)

// The location block is that of docs/deployment.md.
const nginxLocation = `
	location /%s/ {
		proxy_pass %s/;
		proxy_http_version 1.1;
		proxy_set_header Host $http_host;
		proxy_set_header Upgrade $http_upgrade;
		proxy_set_header Connection $http_connection;
	}`

const nginxConfig = `
daemon off;
master_process off;
pid nginx.pid;
events {}
http {
	access_log off;
	client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp; uwsgi_temp_path temp; scgi_temp_path temp;
	server { listen %s; %s }
}`

func startNginx(t *testing.T, locations string) (url string) {
	dir, address := rig.Dir(t), rig.FreeAddr(t)
	rig.Check(t, os.WriteFile(filepath.Join(dir, "nginx.conf"), fmt.Appendf(nil, nginxConfig, address, locations), 0o600))
	rig.Start(t, exec.Command("nginx", "-p", dir, "-c", "nginx.conf", "-e", "stderr"))
	rig.WaitListening(t, "tcp", address)
	return plain("http://" + address)
}

// Two relays share an origin, a screen name and, in turn, one tab.
func TestTwoRelaysBehindNginx(t *testing.T) {
	one, two := newDesk(t), newDesk(t)
	base := startNginx(t, fmt.Sprintf(nginxLocation, "bots/one", one.relay.URL)+fmt.Sprintf(nginxLocation, "two", two.relay.URL))
	term := one.terminal()
	other := openPage(t, two.link(base+"/two", "control", "Bob")).waitFreshness("live")

	p := openPage(t, base+"/bots/one/#token="+one.relay.Token("control", "--name", "Ada"))
	p.WaitFor(visible(`li[data-freshness="live"] canvas`))
	p.click(".card")
	p.waitFreshness("live").takeOver().write("hello")
	term.want("hello")
	if p.Is(`isSecureContext || location.href.includes("token")`) {
		t.Error("the page is a secure context, or has the token in its address")
	}
	other.waitText("#chip", "Bot is in control")
	two.wantLease("agent", 0)

	p.Navigate(two.link(base+"/two", "control", "Ada"))
	p.waitText("#chip", "Bot is in control")
	other.takeOver()
	p.waitText("#chip", "Bob is in control")
	p.Navigate(base + "/bots/one/screens/desk")
	p.waitText("#chip", "You are in control")
	p.handBack()
	other.waitText("#chip", "You are in control")

	one.relay.Kill()
	p.waitFreshness("link")
	one.relay.Restart()
	p.waitFreshness("live")
}
