package recording_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/screenrelay/screenrelay/app/internal/history/recording"
	"github.com/screenrelay/screenrelay/internal/codec/fbs"
	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/rig/scripted"
	"github.com/screenrelay/screenrelay/relay"
	"github.com/screenrelay/screenrelay/rfb"
)

var size = image.Pt(320, 200)

// The human paints in pure red, of which no shade is in anything else.
const secret = 0xFF0000

func showsSecret(p *rfb.Picture) bool {
	return slices.ContainsFunc(p.Pix, func(v uint32) bool { return v>>16&0xFF > v>>8&0xFF+30 })
}

func open(t *testing.T, leaseDir string, dial func(context.Context) (io.ReadWriteCloser, error)) *relay.Screen {
	screen, err := relay.Open(relay.Config{Name: "desk", Dial: dial, LeaseDir: leaseDir, Logger: slog.New(slog.DiscardHandler)})
	rig.Check(t, err)
	t.Cleanup(func() { screen.Close() })
	return screen
}

// writeLease changes control as another process does, without a word to the relay.
func writeLease(t *testing.T, dir, holder string, epoch int) {
	path := filepath.Join(dir, "lease.json")
	rig.Check(t, os.WriteFile(path+".new", fmt.Appendf(nil, `{"holder": %q, "viewer_id": "other", "epoch": %d}`, holder, epoch), 0o600))
	rig.Check(t, os.Rename(path+".new", path))
}

// A tape is a recording being made.
type tape struct {
	t    *testing.T
	mu   sync.Mutex
	data []byte
}

func record(t *testing.T, screen *relay.Screen) *tape {
	tape := &tape{t: t}
	done := make(chan error)
	go func() { done <- recording.Record(t.Context(), screen, tape, 60) }()
	t.Cleanup(func() {
		if err := <-done; !errors.Is(err, context.Canceled) {
			t.Errorf("the recording ended with %v", err)
		}
	})
	return tape
}

func (tp *tape) Write(block []byte) (int, error) {
	tp.mu.Lock()
	defer tp.mu.Unlock()
	tp.data = append(tp.data, block...)
	return len(block), nil
}

func (tp *tape) written() []byte {
	tp.mu.Lock()
	defer tp.mu.Unlock()
	return tp.data
}

// last plays all that there is, and fails if any of it shows the secret.
func (tp *tape) last() (*rfb.Picture, time.Duration) {
	tp.t.Helper()
	data := tp.written()
	if data == nil {
		return rfb.NewPicture(size), 0
	}
	return play(tp.t, data)
}

func play(t *testing.T, data []byte) (last *rfb.Picture, length time.Duration) {
	t.Helper()
	player, err := fbs.NewPlayer(bytes.NewReader(data))
	rig.Check(t, err)
	for {
		step, err := player.Next()
		if errors.Is(err, io.EOF) {
			return player.Picture(), length
		}
		rig.Check(t, err)
		if length = step.At; !step.Changed.Empty() && showsSecret(player.Picture()) {
			t.Fatalf("the picture at %v is of a takeover", step.At)
		}
	}
}

func (tp *tape) corner() uint32 {
	picture, _ := tp.last()
	return picture.Pix[0] & 0xFFFFFF
}

func TestNoPixelOfATakeoverIsRecordedFromXvnc(t *testing.T) {
	x := rig.StartXvnc(t, rig.XvncOptions{Size: size})
	x.HideCursor()
	dir := t.TempDir()
	screen := open(t, dir, func(ctx context.Context) (io.ReadWriteCloser, error) {
		return new(net.Dialer).DialContext(ctx, "unix", x.Socket)
	})
	tape := record(t, screen)
	for round := 1; round <= 12; round++ {
		x.Fill(x.Bounds(), uint32(round))
		rig.Eventually(t, "the bot's picture", func() bool { return tape.corner() == uint32(round) })
		if round%3 == 0 {
			_, err := screen.TakeOver(t.Context(), relay.Takeover{ViewerID: "ada", Private: round%2 == 0})
			rig.Check(t, err)
		} else {
			writeLease(t, dir, "human", 10*round)
		}
		x.Fill(x.Bounds(), secret)
		rig.Check(t, screen.Confirm(t.Context())) // the relay has it now
		x.Fill(x.Bounds(), 0x00FF00)
		writeLease(t, dir, "agent", 10*round+5)
	}
	x.Resize(image.Pt(400, 300))
	x.Fill(x.Bounds(), 0x0000FF)
	rig.WaitSamePicture(t, x.Screenshot, func() *image.RGBA { picture, _ := tape.last(); return picture.Image() })
}

// A desk is a scripted desktop, in a bubble's time, whose updates can be held up on their way.
type desk struct {
	*scripted.Desktop
	screen *relay.Screen
	dir    string
	flow   chan struct{} // holds a token while nothing may pass
}

func newDesk(t *testing.T) *desk {
	d := &desk{Desktop: scripted.New(size), dir: t.TempDir(), flow: make(chan struct{}, 1)}
	t.Cleanup(d.Close)
	d.screen = open(t, d.dir, func(ctx context.Context) (io.ReadWriteCloser, error) {
		conn, err := d.Dial(ctx)
		return heldConn{conn, d.flow}, err
	})
	return d
}

type heldConn struct {
	io.ReadWriteCloser
	flow chan struct{}
}

func (c heldConn) Read(p []byte) (int, error) {
	n, err := c.ReadWriteCloser.Read(p)
	c.flow <- struct{}{}
	<-c.flow
	return n, err
}

func (d *desk) fill(colour uint32) {
	d.Draw(func(p *rfb.Picture) image.Rectangle { p.Fill(p.Bounds(), colour); return p.Bounds() })
}

func TestTheHumansLastFrameIsNotRecordedWhileTheNextIsLate(t *testing.T) {
	for _, late := range []time.Duration{100 * time.Millisecond, 5 * time.Second} {
		synctest.Test(t, func(t *testing.T) {
			d := newDesk(t)
			writeLease(t, d.dir, "human", 1)
			d.fill(secret)
			tape := record(t, d.screen)
			time.Sleep(time.Second)
			if notice, _ := tape.last(); len(slices.Compact(notice.Pix)) < 100 {
				t.Error("nothing says that the takeover is left out")
			}
			d.flow <- struct{}{}
			d.fill(1)
			writeLease(t, d.dir, "agent", 2)
			time.Sleep(late)
			<-d.flow
			time.Sleep(time.Second)
			if got := tape.corner(); got != 1 {
				t.Errorf("the recording did not resume: it shows %06x", got)
			}
		})
	}
}

// The relay dims the last frame of a screen that it has lost, which here is the human's.
func TestAScreenLostDuringATakeoverIsNotRecordedAfterIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newDesk(t)
		tape := record(t, d.screen)
		time.Sleep(time.Second)
		writeLease(t, d.dir, "human", 1)
		d.fill(secret)
		time.Sleep(time.Second)
		d.flow <- struct{}{}
		d.Hangup()
		time.Sleep(3 * time.Second)
		d.fill(1)
		writeLease(t, d.dir, "agent", 2)
		time.Sleep(3 * time.Second)
		<-d.flow
		time.Sleep(3 * time.Second)
		if got := tape.corner(); got != 1 {
			t.Errorf("the recording did not resume: it shows %06x", got)
		}
	})
}

func TestAStillScreenKeepsTimeAndAFrozenOneIsDimmed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newDesk(t)
		d.fill(0x00FFFF)
		tape := record(t, d.screen)
		time.Sleep(30 * time.Second)
		if _, length := tape.last(); length < 29*time.Second || tape.corner() != 0x00FFFF || len(tape.written()) > 2000 {
			t.Errorf("30 s came to %v in %d bytes", length, len(tape.written()))
		}
		d.flow <- struct{}{}
		time.Sleep(3 * time.Second)
		if got := tape.corner(); got != 0x003F3F {
			t.Errorf("a frozen screen is recorded as %06x", got)
		}
		<-d.flow
	})
}
