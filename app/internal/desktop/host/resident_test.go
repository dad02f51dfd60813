package host

import (
	"context"
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/screenrelay/screenrelay/app/internal/config"
	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/unixsock"
)

// serving returns a Resident whose connections go to serve.
func serving(t *testing.T, serve func(net.Conn)) Resident {
	path := filepath.Join(t.TempDir(), "helper.sock")
	listener, err := unixsock.Listen(path)
	rig.Check(t, err)
	t.Cleanup(func() { listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			serve(conn)
		}
	}()
	return Resident{Name: "the helper", Connect: func(ctx context.Context) (net.Conn, error) { return unixsock.Dial(ctx, path) }}
}

func TestAPassedSocketNeedsTheHelperNoMore(t *testing.T) {
	dir, served := t.TempDir(), make(chan struct{})
	xvnc, err := unixsock.Listen(filepath.Join(dir, "rfb.sock"))
	rig.Check(t, err)
	defer xvnc.Close()
	conn, _, err := serving(t, func(conn net.Conn) { ServeRequest(t.Context(), dir, conn); close(served) }).dialDirect(t.Context(), PortRFB)
	rig.Check(t, err)
	defer conn.Close()
	<-served
	far, err := xvnc.Accept()
	rig.Check(t, err)
	_, err = io.WriteString(far, "RFB")
	rig.Check(t, errors.Join(err, far.Close()))
	if got, err := io.ReadAll(conn); string(got) != "RFB" {
		t.Errorf("read %q, %v", got, err)
	}
}

func TestWhatADesktopWritesStaysText(t *testing.T) {
	dir := t.TempDir()
	helper := serving(t, func(conn net.Conn) { ServeRequest(t.Context(), dir, conn) })
	look := func(crash string) (reply, error) {
		rig.Check(t, os.WriteFile(filepath.Join(dir, "desktop.json"), []byte(inJSON(map[string]string{"crash": crash})), 0o600))
		return closed(helper.open(t.Context(), "look"))
	}
	if r, err := look("a\x1b[2J\nb" + strings.Repeat("c", 2*maxMessage)); !strings.HasPrefix(r.Report.Crash, "a [2J bc") || len(r.Report.Crash) > maxMessage {
		t.Errorf("got %.20q of %d bytes, %v", r.Report.Crash, len(r.Report.Crash), err)
	}
	if _, err := look(strings.Repeat("c", maxReply)); err == nil {
		t.Error("a reply of any length was read")
	}
}

func TestASharedSandboxKeepsNoSavedProfile(t *testing.T) {
	settings := config.Desktop{Backend: "ssh", Sandbox: []string{"far"}, Profile: config.SavedProfile{Name: "ada", Dir: t.TempDir()}}
	p, err := PlaceFor(settings)
	rig.Check(t, err)
	if err := p.Vet(t.Context(), settings); err == nil || !strings.Contains(err.Error(), "cannot keep a saved profile") {
		t.Errorf("got %v", err)
	}
}
