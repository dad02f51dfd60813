package transports_test

import (
	"context"
	"fmt"
	"image"
	"log/slog"
	"math/rand/v2"
	"net"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/rig/scripted"
	"github.com/screenrelay/screenrelay/relay"
	"github.com/screenrelay/screenrelay/rfb"
	"github.com/screenrelay/screenrelay/transports"
)

var (
	resizable = []rfb.Encoding{rfb.EncodingExtendedDesktopSize}
	streaming = []rfb.Encoding{rfb.EncodingFence, rfb.EncodingContinuousUpdates}
	tight     = []rfb.Encoding{rfb.EncodingCopyRect, rfb.EncodingTight, rfb.EncodingQuality0 + 6}
	likeNoVNC = slices.Concat(tight, streaming, resizable)
)

func relayScripted(t testing.TB, size image.Point) (*scripted.Desktop, *relay.Screen) {
	desktop := scripted.New(size)
	screen, err := relay.Open(relay.Config{Name: "desk", Dial: desktop.Dial, Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = screen.Close()
		desktop.Close()
	})
	return desktop, screen
}

// connectStock returns the viewer's end of a session, and the channel that its result comes on.
func connectStock(t testing.TB, screen *relay.Screen) (net.Conn, <-chan error) {
	near, far := net.Pipe()
	result := make(chan error, 1)
	var session sync.WaitGroup
	session.Go(func() { result <- transports.ServeRFB(context.Background(), far, screen, relay.ViewerConfig{}) })
	t.Cleanup(func() {
		_ = near.Close()
		session.Wait()
	})
	return near, result
}

// A watcher is a stock viewer that can be stalled, or held to a rate.
type watcher struct {
	net.Conn
	rate  int // bytes a second; 0 for no limit
	stall sync.Mutex

	mu    sync.Mutex
	shown *rfb.Picture
}

func (w *watcher) Read(p []byte) (int, error) {
	n, err := w.Conn.Read(p)
	w.stall.Lock()
	defer w.stall.Unlock()
	if w.rate > 0 {
		time.Sleep(time.Duration(n) * time.Second / time.Duration(w.rate))
	}
	return n, err
}

func watch(t testing.TB, screen *relay.Screen, encodings []rfb.Encoding, rate int) *watcher {
	conn, _ := connectStock(t, screen)
	return watchOver(t, conn, encodings, rate)
}

func watchOver(t testing.TB, conn net.Conn, encodings []rfb.Encoding, rate int) *watcher {
	w := &watcher{Conn: conn, rate: rate}
	client, err := rfb.NewClient(w, rfb.ClientConfig{Encodings: encodings})
	if err != nil {
		t.Fatal(err)
	}
	var reader, requests sync.WaitGroup
	reader.Go(func() {
		picture := rfb.NewPicture(client.Size())
		requests.Go(func() { _ = client.RequestUpdate(picture.Bounds(), false) })
		for streams := false; ; {
			event, err := client.Receive(picture)
			if err != nil {
				return
			}
			screen := picture.Bounds()
			switch event.(type) {
			case rfb.ContinuousUpdatesEnded:
				streams = true
				requests.Go(func() { _ = client.SetContinuousUpdates(true, screen) })
			case rfb.Update:
				w.mu.Lock()
				w.shown = &rfb.Picture{Size: picture.Size, Pix: slices.Clone(picture.Pix)}
				w.mu.Unlock()
				if !streams {
					requests.Go(func() { _ = client.RequestUpdate(screen, true) })
				}
			}
		}
	})
	t.Cleanup(func() {
		_ = conn.Close()
		reader.Wait()
		requests.Wait()
	})
	return w
}

func (w *watcher) picture() *rfb.Picture {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.shown
}

func (w *watcher) awaitExact(t testing.TB, what string, want *rfb.Picture) {
	t.Helper()
	rig.Eventually(t, what+" to show the exact picture", func() bool {
		got := w.picture()
		return got != nil && got.Size == want.Size && slices.EqualFunc(got.Pix, want.Pix, func(a, b uint32) bool { return a<<8 == b<<8 })
	})
}

func TestEveryViewerConvergesExactly(t *testing.T) {
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(seed, 0))
			desktop, screen := relayScripted(t, image.Pt(400, 300))
			watchers := map[string]*watcher{
				"like noVNC":    watch(t, screen, likeNoVNC, 0),
				"slow":          watch(t, screen, likeNoVNC, 300_000),
				"no fences":     watch(t, screen, slices.Concat(tight, resizable), 0),
				"no streaming":  watch(t, screen, slices.Concat(tight, resizable, streaming[:1]), 0),
				"raw and copy":  watch(t, screen, slices.Concat(tight[:1], streaming, resizable), 0),
				"lossless only": watch(t, screen, []rfb.Encoding{rfb.EncodingTight, rfb.EncodingDesktopSize}, 0),
			}
			stalling := watch(t, screen, likeNoVNC, 0)
			watchers["stalling"] = stalling
			var stalls sync.WaitGroup
			for step := range 120 {
				desktop.Draw(func(p *rfb.Picture) image.Rectangle {
					if random.IntN(50) == 0 {
						p.Resize(image.Pt(300+random.IntN(200), 200+random.IntN(150)))
						return p.Bounds()
					}
					return scripted.Scribble(random, p, p.Size)
				})
				switch pause := time.Duration(random.IntN(200)) * time.Millisecond; random.IntN(40) {
				case 0:
					desktop.Hangup()
				case 1, 2, 3:
					stalls.Go(func() {
						stalling.stall.Lock()
						defer stalling.stall.Unlock()
						time.Sleep(pause)
					})
				case 4:
					watchers[fmt.Sprint("joined at ", step)] = watch(t, screen, likeNoVNC, 0)
				default:
					time.Sleep(pause / 10)
				}
			}
			for name, w := range watchers {
				w.awaitExact(t, name, desktop.Picture())
			}
			t.Cleanup(func() { _ = stalling.Close(); stalls.Wait() })
		})
	}
}
