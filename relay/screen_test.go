package relay_test

import (
	"context"
	"errors"
	"image"
	"io"
	"log/slog"
	"net"
	"strings"
	"testing"

	"github.com/screenrelay/screenrelay/internal/picture"
	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/rig/scripted"
	"github.com/screenrelay/screenrelay/relay"
	"github.com/screenrelay/screenrelay/rfb"
)

func open(tb testing.TB, config relay.Config) *relay.Screen {
	config.Logger = slog.New(slog.DiscardHandler)
	screen, err := relay.Open(config)
	rig.Check(tb, err)
	tb.Cleanup(func() { _ = screen.Close() })
	return screen
}

func dialSocket(path string) func(context.Context) (io.ReadWriteCloser, error) {
	return func(ctx context.Context) (io.ReadWriteCloser, error) {
		return new(net.Dialer).DialContext(ctx, "unix", path)
	}
}

func awaitFreshness(t *testing.T, screen *relay.Screen, want relay.Freshness) {
	t.Helper()
	rig.Eventually(t, "the screen to be "+string(want), func() bool { return screen.State().Freshness == want })
}

func TestACaptureIsNeverOlderThanItsCall(t *testing.T) {
	for name, remote := range map[string]bool{"raw": false, "compressed": true} {
		t.Run(name, func(t *testing.T) {
			x := rig.StartXvnc(t, rig.XvncOptions{Size: image.Pt(320, 200)})
			screen := open(t, relay.Config{Dial: dialSocket(x.Socket), Remote: remote})
			area := image.Rect(10, 10, 110, 60)
			for seed := range uint64(30) {
				if seed == 15 {
					viewer, err := screen.Join(relay.ViewerConfig{}) // from here on, updates are continuous
					rig.Check(t, err)
					defer viewer.Leave()
				}
				photo := rig.Photo(area.Size(), seed)
				x.Paint(area.Min, photo)
				got, err := screen.Capture(t.Context())
				rig.Check(t, err)
				if got.RGBAAt(60, 30) != photo.RGBAAt(50, 20) {
					t.Fatalf("capture %d is from before the painting", seed)
				}
			}
		})
	}
}

func TestFreshnessFollowsTheServer(t *testing.T) {
	x := rig.StartXvnc(t, rig.XvncOptions{Size: image.Pt(320, 200)})
	screen := open(t, relay.Config{Dial: dialSocket(x.Socket)})
	awaitFreshness(t, screen, relay.Live)
	for _, fault := range []struct {
		cause, cure func()
		want        relay.Freshness
	}{{x.Pause, x.Resume, relay.Stale}, {x.Kill, x.Restart, relay.Offline}} {
		fault.cause()
		awaitFreshness(t, screen, fault.want)
		if _, err := screen.Capture(t.Context()); !errors.Is(err, relay.ErrUnreachable) {
			t.Errorf("capture while %s: %v", fault.want, err)
		}
		fault.cure()
		awaitFreshness(t, screen, relay.Live)
	}
}

func TestAnOfflineScreenNamesTheCause(t *testing.T) {
	x := rig.StartXvnc(t, rig.XvncOptions{Size: image.Pt(320, 200), Password: "secret"})
	notRFB := func(context.Context) (io.ReadWriteCloser, error) {
		near, far := net.Pipe()
		go func() {
			_, _ = far.Write([]byte("SSH-2.0-OpenSSH_9.2\r\n"))
			_ = far.Close()
		}()
		return near, nil
	}
	for want, config := range map[string]relay.Config{
		"no such file":       {Dial: dialSocket(x.Socket + ".gone")},
		"wrong password":     {Dial: dialSocket(x.Socket), Password: "guess"},
		"needs a password":   {Dial: dialSocket(x.Socket)},
		"does not speak RFB": {Dial: notRFB},
	} {
		screen := open(t, config)
		rig.Eventually(t, want, func() bool { return screen.State().Err != nil })
		if _, err := screen.Capture(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

type countOps struct{}

func (countOps) Marshal(ops []picture.Op) []byte { return make([]byte, len(ops)) }

// fanOut returns a function that changes the screen and takes the update to every viewer.
func fanOut(tb testing.TB, viewers int) (update func(), screen *relay.Screen) {
	desktop := scripted.New(image.Pt(640, 480))
	tb.Cleanup(desktop.Close)
	screen = open(tb, relay.Config{Dial: desktop.Dial})
	feeds := make([]picture.Feed, viewers)
	for i := range feeds {
		viewer, err := screen.Join(relay.ViewerConfig{})
		rig.Check(tb, err)
		tb.Cleanup(viewer.Leave)
		feeds[i] = picture.FeedOf(viewer)
		feeds[i].Greet(tb.Context())
		feeds[i].Configure(picture.Options{OnRequest: true})
	}
	deliver := func() {
		for _, feed := range feeds {
			next, ok := feed.Next()
			for ; !ok; next, ok = feed.Next() {
				<-feed.Ready()
			}
			feed.Acknowledge(feed.Sent(len(next.Patch.Bytes(countOps{}))), 0)
		}
	}
	deliver()
	colour := uint32(0)
	return func() {
		colour++
		desktop.Draw(func(p *rfb.Picture) image.Rectangle {
			p.Fill(image.Rect(100, 100, 300, 120), colour)
			return image.Rect(100, 100, 300, 120)
		})
		deliver()
	}, screen
}

func TestFurtherViewersCostNoEncodingAndNoAllocation(t *testing.T) {
	one, _ := fanOut(t, 1)
	alone := testing.AllocsPerRun(50, one)
	many, screen := fanOut(t, 100)
	if crowd := testing.AllocsPerRun(50, many); crowd > alone+20 {
		t.Errorf("an update takes %v allocations for one viewer and %v for 100", alone, crowd)
	}
	if plans := screen.Stats().CacheMisses["plan"]; plans != 52 {
		t.Errorf("a first picture and 51 changes took %d plans", plans)
	}
}

func BenchmarkFanOut(b *testing.B) {
	for name, viewers := range map[string]int{"viewers=1": 1, "viewers=100": 100} {
		b.Run(name, func(b *testing.B) {
			update, _ := fanOut(b, viewers)
			b.ReportAllocs()
			for b.Loop() {
				update()
			}
		})
	}
}
