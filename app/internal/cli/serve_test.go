package cli

import (
	"encoding/json"
	"image"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/rfb"
	"github.com/screenrelay/screenrelay/transports"
)

func states(t *testing.T, r *rig.Relay, token string) map[string]client.State {
	var list []client.State
	rig.Check(t, json.Unmarshal(r.Get("/api/v1/screens", token), &list))
	byName := map[string]client.State{}
	for _, s := range list {
		byName[s.Name] = s
	}
	return byName
}

func dial(t *testing.T, address string) io.ReadWriteCloser {
	t.Helper()
	source, err := transports.ParseSource(address)
	rig.Check(t, err)
	conn, err := source.Dial(t.Context())
	rig.Check(t, err)
	t.Cleanup(func() { conn.Close() })
	return conn
}

// firstPicture is what a VNC client sees on connecting.
func firstPicture(t *testing.T, address string) *image.RGBA {
	t.Helper()
	conn := dial(t, address)
	defer conn.Close()
	client, err := rfb.NewClient(conn, rfb.ClientConfig{Encodings: []rfb.Encoding{rfb.EncodingRaw}})
	rig.Check(t, err)
	picture := rfb.NewPicture(client.Size())
	rig.Check(t, client.RequestUpdate(picture.Bounds(), false))
	for {
		event, err := client.Receive(picture)
		rig.Check(t, err)
		if _, done := event.(rfb.Update); done {
			return picture.Image()
		}
	}
}

func save(t *testing.T, path, text string) string {
	rig.Check(t, os.MkdirAll(filepath.Dir(path), 0o700))
	rig.Check(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func TestEveryKindOfSourceReachesBothKindsOfViewer(t *testing.T) {
	t.Parallel()
	x := rig.StartXvnc(t, rig.XvncOptions{Size: image.Pt(320, 200), Password: "sesame"})
	x.HideCursor()
	x.Fill(image.Rect(30, 20, 200, 150), 0x3366cc)
	port := rig.FreeAddr(t)
	rig.Start(t, x.Command("socat", "TCP-LISTEN:"+strings.Split(port, ":")[1]+",bind=127.0.0.1,fork", "UNIX:"+x.Socket))
	password := save(t, filepath.Join(t.TempDir(), "vnc.txt"), "\ufeffsesame\r\n")
	r := rig.StartRelay(t, "--password-file", password, "--screen", "unix="+x.Source(), "--screen", "tcp=tcp:"+port,
		"--screen", "ws="+rig.StartWebsockify(t, x.Socket).URL, "--screen", "exec=exec:socat - UNIX:"+x.Socket)
	token := r.Token("watch")
	for _, name := range []string{"unix", "tcp", "ws", "exec"} {
		rig.Eventually(t, name+" to be live", func() bool { return states(t, r, token)[name].Freshness.State == "live" })
		for _, address := range []string{r.RFBURL(name, token), "unix:" + r.ViewerSocket(name)} {
			rig.WaitSamePicture(t, x.Screenshot, func() *image.RGBA { return firstPicture(t, address) })
		}
	}
	r.Stop()
	if _, err := os.Stat(r.ViewerSocket("unix")); r.ExitCode() != 0 || err == nil {
		t.Errorf("SIGTERM gave exit code %d, and viewer.sock: %v", r.ExitCode(), err)
	}
}

func TestFailingSourcesNameTheCauseAndNoSecret(t *testing.T) {
	t.Parallel()
	x := rig.StartXvnc(t, rig.XvncOptions{Password: "sesame"})
	origin := rig.StartRelay(t, "--log-level", "debug", "--screen", "desk="+x.Source())
	secret := origin.Token("agent")
	r := rig.StartRelay(t, "--log-level", "debug", "--password-file", save(t, filepath.Join(t.TempDir(), "vnc.txt"), "wrong"),
		"--screen", "path=unix:"+x.Socket+".typo", "--screen", "password="+x.Source(), "--screen", "edge="+origin.RFBURL("desk", secret),
		"--screen", "http=exec:echo HTTP/1.1 400 Bad Request; cat", "--screen", "command=exec:echo no such host >&2; exit 255")
	token := r.Token("watch")
	for name, cause := range map[string]string{
		"path": ".typo: connect: no such file", "password": "password", "edge": "role agent may not", "http": "RFB", "command": "255): no such host",
	} {
		rig.Eventually(t, name+" to say "+cause, func() bool {
			return strings.Contains(states(t, r, token)[name].Freshness.Error, cause) && strings.Contains(r.Output(), cause)
		})
	}
	if logs := r.Output() + origin.Output(); strings.Contains(logs, secret) || strings.Contains(logs, token) {
		t.Errorf("a token was logged:\n%s", logs)
	}
}

func TestRestartKeepsTheLeaseInADeepStateDirectory(t *testing.T) {
	t.Parallel()
	x := rig.StartXvnc(t, rig.XvncOptions{})
	deep := filepath.Join(t.TempDir(), strings.Repeat("deep", 40))
	r := rig.StartRelay(t, "--state-dir", deep, "--screen", "desk="+x.Source())
	r.StateDir = deep
	token := r.Token("watch")
	rig.Output(t, r.Command("takeover", "--reason", "2FA", "--private"))
	before := states(t, r, token)["desk"].Lease
	r.Restart()
	if after := states(t, r, token)["desk"].Lease; after != before || after.Reason != "2FA" || !after.Private {
		t.Errorf("the lease was %+v and is %+v", before, after)
	}
	rig.Eventually(t, "a picture on viewer.sock", func() bool { return firstPicture(t, "unix:"+r.ViewerSocket("desk")).Rect == x.Bounds() })
	if out := rig.Output(t, r.Command("handback")); !strings.Contains(out, "the bot has control") {
		t.Errorf("handback said %q", out)
	}
}
