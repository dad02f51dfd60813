// These tests drive the gate as its callers do, through package relay, against a real Xvnc.
package gate_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/jezek/xgb/xproto"

	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/relay"
	"github.com/screenrelay/screenrelay/transports"
)

const (
	shift    = 0xFFE1
	control  = 0xFFE3
	altRight = 0xFFEA
	capsLock = 0xFFE5
	insert   = 0xFF63
)

// desk is an Xvnc and a relay's screen of it.
type desk struct {
	*rig.Xvnc
	t      testing.TB
	config relay.Config
	screen *relay.Screen
}

func newDesk(t testing.TB, options ...func(*relay.Config)) *desk {
	t.Helper()
	x := rig.StartXvnc(t, rig.XvncOptions{})
	display := x.Name
	d := &desk{Xvnc: x, t: t, config: relay.Config{
		Name: "desk", Logger: slog.New(slog.DiscardHandler), LeaseDir: t.TempDir(),
		Dial: func(ctx context.Context) (io.ReadWriteCloser, error) {
			return new(net.Dialer).DialContext(ctx, "unix", x.Socket)
		},
		DialDisplay: func(ctx context.Context) (relay.Display, error) {
			select {
			case <-x.Exited(): // its number may be another test's by now
				return relay.Display{}, errors.New("the display has gone")
			default:
				return transports.DialDisplay(ctx, display, "")
			}
		},
	}}
	for _, option := range options {
		option(&d.config)
	}
	d.open()
	return d
}

func withoutDisplay(config *relay.Config) { config.DialDisplay = nil }

func (d *desk) open() {
	d.t.Helper()
	screen, err := relay.Open(d.config)
	rig.Check(d.t, err)
	d.t.Cleanup(func() { _ = screen.Close() })
	d.screen = screen
	d.waitFreshness(relay.Live)
}

func (d *desk) waitFreshness(want relay.Freshness) {
	d.t.Helper()
	rig.Eventually(d.t, fmt.Sprint("the screen to be ", want), func() bool { return d.screen.State().Freshness == want })
}

func (d *desk) waitHeld(mask uint16) {
	d.t.Helper()
	rig.Retry(d.t, "keys and buttons", func() error {
		if _, held := d.Pointer(); held != mask {
			return fmt.Errorf("the mask is %#x, want %#x", held, mask)
		}
		return nil
	})
}

// bindings counts the keys of the server's keymap that have a Unicode keysym.
func (d *desk) bindings() (n int) {
	d.t.Helper()
	keymap, err := xproto.GetKeyboardMapping(d.Conn(), 8, 248).Reply()
	rig.Check(d.t, err)
	for i := 0; i < len(keymap.Keysyms); i += int(keymap.KeysymsPerKeycode) {
		if keymap.Keysyms[i]>>24 == 1 {
			n++
		}
	}
	return n
}

// writeLease replaces the file, as another process would.
func (d *desk) writeLease(content string) {
	d.t.Helper()
	path := filepath.Join(d.config.LeaseDir, "lease.json")
	rig.Check(d.t, os.WriteFile(path+".tmp", []byte(content), 0o600))
	rig.Check(d.t, os.Rename(path+".tmp", path))
}

// person is a viewer who may take control.
type person struct {
	*relay.Viewer
	desk *desk
	id   string
}

func (d *desk) join(id string) *person {
	d.t.Helper()
	viewer, err := d.screen.Join(relay.ViewerConfig{ID: id, MayControl: true})
	rig.Check(d.t, err)
	d.t.Cleanup(viewer.Leave)
	return &person{Viewer: viewer, desk: d, id: id}
}

func (p *person) takeOver() *person {
	p.desk.t.Helper()
	_, err := p.desk.screen.TakeOver(p.desk.t.Context(), relay.Takeover{ViewerID: p.id})
	rig.Check(p.desk.t, err)
	rig.Eventually(p.desk.t, "the lease to settle", func() bool { return !p.desk.screen.Lease().Settling })
	return p
}

func (p *person) handBack(force bool) error {
	_, err := p.desk.screen.HandBack(p.desk.t.Context(), p.id, force)
	return err
}

func (p *person) do(inputs ...relay.Input) {
	p.desk.t.Helper()
	for _, in := range inputs {
		rig.Check(p.desk.t, p.Send(in))
	}
}

func (p *person) notice() relay.Notice {
	p.desk.t.Helper()
	select {
	case notice := <-p.Notices():
		return notice
	case <-time.After(rig.Patience):
		p.desk.t.Fatal("no notice came")
		return relay.Notice{}
	}
}

func down(keysym uint32) relay.Key { return relay.Key{Keysym: keysym, Down: true} }

func up(keysym uint32) relay.Key { return relay.Key{Keysym: keysym} }

func wantError(t *testing.T, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Fatalf("got error %v, want %v", got, want)
	}
}
