package e2e

import (
	"image"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/rfb"
	"github.com/screenrelay/screenrelay/transports"
)

// plainViewer is an RFB client for tests that are not about the viewer, or that must say exactly what it sends.
type plainViewer struct {
	*rfb.Client
	t      *testing.T
	echoes atomic.Int64 // replies to our fences

	mu    sync.Mutex
	shown func() *image.RGBA // converts only the updates that a test looks at
	err   error
}

func connect(t *testing.T, source string) *plainViewer {
	t.Helper()
	address, err := transports.ParseSource(source)
	rig.Check(t, err)
	conn, err := address.Dial(t.Context())
	rig.Check(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	client, err := rfb.NewClient(conn, rfb.ClientConfig{Encodings: []rfb.Encoding{
		rfb.EncodingCopyRect, rfb.EncodingTight, rfb.EncodingExtendedDesktopSize, rfb.EncodingFence, rfb.EncodingVMwareCursor,
	}})
	rig.Check(t, err)
	v := &plainViewer{Client: client, t: t}
	go func() {
		err := v.receive()
		v.mu.Lock()
		defer v.mu.Unlock()
		v.err = err
	}()
	return v
}

func (v *plainViewer) receive() error {
	canvas := rfb.NewPicture(v.Size())
	err := v.RequestUpdate(image.Rectangle{Max: v.Size()}, false)
	for err == nil {
		var event rfb.Event
		event, err = v.Receive(canvas)
		switch event := event.(type) {
		case rfb.Fence:
			if event.Flags&rfb.FenceRequest == 0 {
				v.echoes.Add(1)
			}
		case rfb.Update:
			latest := &rfb.Picture{Size: canvas.Size, Pix: slices.Clone(canvas.Pix)}
			v.mu.Lock()
			v.shown = sync.OnceValue(latest.Image)
			v.mu.Unlock()
			err = v.RequestUpdate(latest.Bounds(), true)
		}
	}
	return err
}

func (v *plainViewer) Picture() *image.RGBA {
	v.t.Helper()
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.err != nil {
		v.t.Fatalf("the viewer lost its connection: %v", v.err)
	}
	if v.shown == nil {
		return nil
	}
	return v.shown()
}

// sync waits until the server has handled everything sent so far.
func (v *plainViewer) sync() {
	v.t.Helper()
	before := v.echoes.Load()
	rig.Check(v.t, v.SendFence(nil))
	rig.Eventually(v.t, "the fence's reply", func() bool { return v.echoes.Load() > before })
}

type viewer interface{ Picture() *image.RGBA }

// waitExact waits until each viewer shows the display pixel for pixel.
func waitExact(t *testing.T, display *rig.Display, viewers ...viewer) {
	t.Helper()
	for _, v := range viewers {
		rig.WaitSamePicture(t, display.Screenshot, v.Picture)
	}
}

// followsChanges draws a photo, a scroll and a fill, and wants the viewers exact before and after each.
func followsChanges(t *testing.T, display *rig.Display, viewers ...viewer) {
	t.Helper()
	waitExact(t, display, viewers...)
	display.Paint(image.Pt(13, 7), rig.Photo(image.Pt(400, 300), uint64(display.PID())))
	waitExact(t, display, viewers...)
	display.Copy(image.Pt(13, 7), image.Rect(13, 48, 413, 307))
	waitExact(t, display, viewers...)
	display.Fill(image.Rect(100, 100, 333, 222), 0x20a0f0)
	waitExact(t, display, viewers...)
}

// serve relays one source as the screen "desk", and returns the relay and a watcher's URL for it.
func serve(t *testing.T, source string, flags ...string) (*rig.Relay, string) {
	t.Helper()
	relay := rig.StartRelay(t, append(flags, "--screen", "desk="+source)...)
	return relay, relay.RFBURL("desk", relay.Token("watch"))
}
