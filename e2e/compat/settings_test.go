package compat_test

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gorilla/websocket"

	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/rig"
)

// The addresses that config.yaml names. The test has a network of its own, where they are free.
const listen, webRTCListen, metricsListen = "127.0.0.1:7443", "127.0.0.1:7444", "127.0.0.1:7447"

func TestSettingsFile(t *testing.T) {
	forEachRelease(t, func(r release) {
		x := rig.StartXvnc(r, rig.XvncOptions{Password: "secret"})
		rig.Check(r, os.Symlink(x.Socket, r.path("desk.sock")))
		rig.Check(r, os.WriteFile(r.path("password.txt"), []byte("secret\n"), 0o600))
		rig.Check(r, os.MkdirAll(r.path("hermes/profiles/helper/bot-desktop"), 0o700))
		secure := r.certify()
		command := func(args ...string) *exec.Cmd {
			return exec.Command(rig.Binary(r), append(args, "--config", r.path("config.yaml"))...)
		}

		network := rig.NewNetwork(r)
		var relay *rig.Process
		network.Do(func() {
			relay = rig.Start(r, command("serve"))
			for _, addr := range []string{listen, webRTCListen, metricsListen} {
				rig.WaitListening(r, "tcp", addr)
			}
		})
		r.Cleanup(func() { rig.Output(r, command("screen", "stop", "fresh", "--force")) })
		web := &http.Client{Transport: &http.Transport{DialContext: network.Dial, TLSClientConfig: secure, DisableKeepAlives: true}}
		as := func(token string) client.Client {
			return client.Client{URL: "https://" + listen, Token: token, HTTP: web}
		}

		r.wantScreenSettings(as(r.token("watch")), as(strings.TrimSpace(rig.Output(r, command("token", "--role", "agent")))))
		r.wantWebSettings(web)
		r.wantOneViewerAtMost(network.Dial, secure)
		if link := rig.Output(r, command("token", "--role", "watch", "--link")); !strings.HasPrefix(link, "https://relay.example/bots/") {
			r.Errorf("public_url: the link is %s", link)
		}
		rig.Eventually(r, "log_level to show a refused request", func() bool { return strings.Contains(relay.Output(), "level=DEBUG") })
	})
}

// certify writes the certificate that the settings name, and returns a configuration that trusts it.
func (r release) certify() *tls.Config {
	rig.Output(r, exec.Command("openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=relay",
		"-addext", "subjectAltName=IP:127.0.0.1", "-keyout", r.path("key.pem"), "-out", r.path("cert.pem")))
	trusted := x509.NewCertPool()
	trusted.AppendCertsFromPEM([]byte(r.read("cert.pem")))
	return &tls.Config{RootCAs: trusted}
}

func (r release) wantScreenSettings(watcher, agent client.Client) {
	r.await(watcher.Screen("desk"), "source and password_file to give a picture", live)
	r.await(watcher.Screen("helper"), "the Hermes profile's screen", func(client.State) bool { return true })
	for name, backend := range map[string]string{"far": "command", "near": "local"} {
		r.await(watcher.Screen(name), "placement and backend", func(state client.State) bool { return state.Desktop.Backend == backend })
	}
	if _, err := agent.Screen("far").Act(r.Context(), screenshot); !strings.Contains(rig.Refusal(err).Message, "no-such-sandbox") {
		r.Errorf("sandbox: got %v", err)
	}
	_, err := agent.Screen("greedy").Act(r.Context(), screenshot)
	r.wantRefusal("min_free_memory_mb", "low_memory", err)

	outcome, err := agent.Screen("fresh").Act(r.Context(), screenshot)
	if err != nil {
		r.Fatalf("auto_start: %v", err)
	}
	if picture := outcome.Results[0].Picture; picture.Width != 640 || picture.Height != 480 {
		r.Errorf("geometry: the desktop is %dx%d", picture.Width, picture.Height)
	}
	recorded := func(screen string) bool {
		files, _ := filepath.Glob(r.path("state/screens/" + screen + "/recordings/*.fbs"))
		return len(files) > 0
	}
	rig.Eventually(r, "record to leave a file", func() bool { return recorded("desk") })
	if recorded("fresh") {
		r.Error("record: one screen's setting applies to another")
	}
}

func (r release) wantWebSettings(web *http.Client) {
	const me = "https://" + listen + "/api/v1/me"
	get := func(url, host, origin string) *http.Response {
		request, err := http.NewRequest(http.MethodGet, url, nil)
		rig.Check(r, err)
		request.Host = host
		request.Header.Set("Authorization", "Bearer "+r.token("watch"))
		if origin != "" {
			request.Header.Set("Origin", origin)
		}
		response, err := web.Do(request)
		rig.Check(r, err)
		response.Body.Close()
		return response
	}
	for _, c := range []struct {
		key, url, host, origin string
		want                   int
	}{
		{"public_url", me, "relay.example", "https://relay.example", http.StatusOK},
		{"allowed_hosts", me, "bots.lan.example", "", http.StatusOK},
		{"allowed_hosts", me, "other.example", "", http.StatusForbidden},
		{"allowed_origins", me, "", "https://app.example", http.StatusOK},
		{"allowed_origins", me, "", "https://other.example", http.StatusForbidden},
		{"metrics_listen", "http://" + metricsListen + "/metrics", "", "", http.StatusOK},
		{"pprof", "http://" + metricsListen + "/debug/pprof/heap", "", "", http.StatusOK},
	} {
		if got := get(c.url, c.host, c.origin).StatusCode; got != c.want {
			r.Errorf("%s: got %d for %+v", c.key, got, c)
		}
	}
	if policy := get("https://"+listen+"/", "", "").Header.Get("Content-Security-Policy"); !strings.Contains(policy, "https://portal.example") {
		r.Errorf("embed_origins: the policy is %s", policy)
	}
}

func (r release) wantOneViewerAtMost(dial func(context.Context, string, string) (net.Conn, error), secure *tls.Config) {
	dialer := websocket.Dialer{NetDialContext: dial, TLSClientConfig: secure}
	address := "wss://" + listen + "/api/v1/screens/desk/rfb?token=" + r.token("watch")
	first, _, err := dialer.Dial(address, nil)
	rig.Check(r, err)
	defer first.Close()
	if _, response, err := dialer.Dial(address, nil); response == nil || response.StatusCode != http.StatusServiceUnavailable {
		r.Errorf("max_viewers: a second viewer got %v", err)
	}
}
