package e2e

import (
	"context"
	"image"
	"io"
	"log/slog"
	"net"
	"strings"
	"testing"

	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/relay"
)

type filledScreen interface {
	Fill(image.Rectangle, uint32)
	Screenshot() *image.RGBA
}

func TestACaptureFromAServerWithoutFencesShowsWhatWasJustDrawn(t *testing.T) {
	t.Parallel()
	size := image.Pt(803, 601)
	for name, start := range map[string]func(*testing.T) (filledScreen, string){
		"x11vnc":   func(t *testing.T) (filledScreen, string) { x := rig.StartX11vnc(t, size); return x, x.Addr },
		"TightVNC": func(t *testing.T) (filledScreen, string) { x := rig.StartTightVNC(t, size); return x, x.Addr },
		"QEMU":     func(t *testing.T) (filledScreen, string) { q := rig.StartQEMU(t, ""); return q, q.Addr },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server, addr := start(t)
			// x11vnc does not look at the screen while it has no client, and gives the next what it saw last.
			for i := range 2 {
				for line := range 32 { // a dot for each of its looks to find, far from the others
					server.Fill(image.Rect(0, 0, 1, 1).Add(image.Pt(10+i+96*(line%8), 128*(line/8)+line)), 0x4080c0)
				}
				rig.SamePicture(t, server.Screenshot(), captureOnNewConnection(t, addr))
			}
		})
	}
}

func captureOnNewConnection(t *testing.T, addr string) (got *image.RGBA) {
	screen, err := relay.Open(relay.Config{
		Dial:   func(context.Context) (io.ReadWriteCloser, error) { return net.Dial("tcp", addr) },
		Remote: true, Logger: slog.New(slog.DiscardHandler),
	})
	rig.Check(t, err)
	defer screen.Close()
	rig.Retry(t, "a capture", func() (err error) { // a busy machine may make the screen stale
		got, err = screen.Capture(t.Context())
		return err
	})
	return got
}

// x11vnc's log is the witness, since a picture that is two seconds late proves nothing on a busy machine.
func TestX11vncIsKeptAwakeWithoutInputToItsDesktop(t *testing.T) {
	t.Parallel()
	x := rig.StartX11vnc(t, image.Pt(640, 480), "-debug_keyboard")
	keymap := x.Run("xkbcomp", x.Name, "-")
	serve(t, x.Source())
	rig.Eventually(t, "keys that name no key", func() bool { return strings.Count(x.Server.Output(), "keyboard(up, 0xfe10") >= 3 })
	if log := x.Server.Output(); strings.Contains(log, "XTestFakeKeyEvent") || x.Run("xkbcomp", x.Name, "-") != keymap {
		t.Errorf("the desktop was touched:\n%s", log)
	}
}
