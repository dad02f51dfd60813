package rfb_test

import (
	"fmt"
	"image"
	"math/rand/v2"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/rfb"
)

// viewer is a client of a real server, with its picture.
type viewer struct {
	*rfb.Client
	t       *testing.T
	picture *rfb.Picture
}

func connect(t *testing.T, conn net.Conn, password string, encodings ...rfb.Encoding) *viewer {
	t.Helper()
	rig.Check(t, conn.SetDeadline(time.Now().Add(rig.Patience)))
	client, err := rfb.NewClient(conn, rfb.ClientConfig{Password: password, Encodings: encodings})
	rig.Check(t, err)
	v := &viewer{Client: client, t: t, picture: rfb.NewPicture(client.Size())}
	rig.Check(t, v.RequestUpdate(v.picture.Bounds(), false))
	return v
}

// await keeps the picture current until an event of type E satisfies done.
func await[E rfb.Event](v *viewer, done func(E) bool) {
	v.t.Helper()
	for {
		event, err := v.Receive(v.picture)
		rig.Check(v.t, err)
		if _, ok := event.(rfb.Update); ok {
			rig.Check(v.t, v.RequestUpdate(v.picture.Bounds(), true))
		}
		if e, ok := event.(E); ok && done(e) {
			return
		}
	}
}

// awaitPicture waits until no channel is further than tolerance from the display's.
func (v *viewer) awaitPicture(d *rig.Display, tolerance int) {
	v.t.Helper()
	want := d.Screenshot()
	await(v, func(rfb.Update) bool {
		return v.picture.Size == want.Rect.Max && difference(want, v.picture.Image()) <= tolerance
	})
}

var realScreen = image.Pt(403, 301)

// scribble draws what makes a server use each of its subencodings.
func scribble(d *rig.Display, seed uint64) {
	random := rand.New(rand.NewPCG(seed, 0))
	d.Paint(image.Pt(200, 130), rig.Photo(image.Pt(200, 170), seed))
	d.Fill(image.Rect(0, 140, 190, 300), random.Uint32()>>8)
	for i, colours := range []int{2, 4, 13, 60, 200, 5000} {
		noise := rfb.NewPicture(image.Pt(64, 128))
		for at := range noise.Pix {
			if noise.Pix[at] = uint32(random.IntN(colours)) * 0x9E3779; colours > 16 && at%8 > 0 {
				noise.Pix[at] = noise.Pix[at-1]
			}
		}
		d.Paint(image.Pt(64*i, 0), noise.Image())
	}
}

func TestRealServersPictures(t *testing.T) {
	xvnc, x11vnc := rig.StartXvnc(t, rig.XvncOptions{Size: realScreen}), rig.StartX11vnc(t, realScreen)
	for _, server := range []struct {
		name          string
		display       *rig.Display
		network, addr string
	}{{"Xvnc", xvnc.Display, "unix", xvnc.Socket}, {"x11vnc", x11vnc.Display, "tcp", x11vnc.Addr}} {
		server.display.HideCursor()
		for _, c := range []struct {
			name      string
			encodings []rfb.Encoding
			tolerance int
		}{
			{"Raw", []rfb.Encoding{rfb.EncodingRaw}, 0},
			{"ZRLE", []rfb.Encoding{rfb.EncodingZRLE}, 0},
			{"Tight", []rfb.Encoding{rfb.EncodingTight}, 0},
			{"Tight at level 9", []rfb.Encoding{rfb.EncodingTight, rfb.EncodingCompression0 + 9}, 0},
			{"JPEG", []rfb.Encoding{rfb.EncodingTight, rfb.EncodingQuality0 + 9}, 8},
		} {
			t.Run(server.name+" "+c.name, func(t *testing.T) {
				v := connect(t, rig.Dial(t, server.network, server.addr), "",
					append(c.encodings, rfb.EncodingCopyRect, rfb.EncodingLastRect, rfb.EncodingCursor)...)
				for seed := range uint64(2) {
					scribble(server.display, seed)
					v.awaitPicture(server.display, c.tolerance)
					server.display.Copy(image.Pt(7, 30), image.Rect(0, 0, 300, 200))
					v.awaitPicture(server.display, c.tolerance)
				}
			})
		}
	}
}

func TestRealServersPasswords(t *testing.T) {
	xvnc := rig.StartXvnc(t, rig.XvncOptions{Size: realScreen, Password: "open sesame"})
	dials := map[string]func() net.Conn{"Xvnc": xvnc.Dial}
	for _, version := range []string{"3.3", "3.7"} {
		x11vnc := rig.StartX11vnc(t, realScreen, "-passwd", "open sesame", "-rfbversion", version)
		dials["x11vnc "+version] = func() net.Conn { return rig.Dial(t, "tcp", x11vnc.Addr) }
	}
	for name, dial := range dials {
		t.Run(name, func(t *testing.T) {
			for password, want := range map[string]error{"": rfb.ErrNeedPassword, "open barley": rfb.ErrWrongPassword} {
				conn := dial()
				_, err := rfb.NewClient(conn, rfb.ClientConfig{Password: password})
				wantError(t, err, want, "password")
				rig.Check(t, conn.Close())
			}
			await(connect(t, dial(), "open sesame"), func(u rfb.Update) bool { return u.Painted })
		})
	}
}

func TestXvncExtensions(t *testing.T) {
	x := rig.StartXvnc(t, rig.XvncOptions{Size: realScreen, Args: []string{"-desktop", "bürö"}})
	x.HideCursor()
	v := connect(t, x.Dial(), "", rfb.EncodingRaw, rfb.EncodingFence, rfb.EncodingContinuousUpdates, rfb.EncodingCursorWithAlpha,
		rfb.EncodingExtendedDesktopSize, rfb.EncodingDesktopName, rfb.EncodingLEDState, rfb.EncodingVMwareCursorPosition)
	same(t, v.Name(), "bürö")
	await(v, func(rfb.ContinuousUpdatesEnded) bool { return true })

	// From here on Xvnc ignores incremental requests, and sends only while its fences are answered.
	rig.Check(t, v.SetContinuousUpdates(true, v.picture.Bounds()))
	for seed := range uint64(3) {
		scribble(x.Display, seed)
		v.awaitPicture(x.Display, 0)
	}
	rig.Check(t, v.SendFence([]byte("ping")))
	await(v, func(f rfb.Fence) bool { return string(f.Payload) == "ping" && f.Flags&rfb.FenceRequest == 0 })
	rig.Check(t, v.SetContinuousUpdates(false, v.picture.Bounds()))
	await(v, func(rfb.ContinuousUpdatesEnded) bool { return true })

	rig.Check(t, v.RequestUpdate(v.picture.Bounds(), true))
	rig.Check(t, v.RequestSize(image.Pt(500, 320)))
	v.awaitResize(image.Pt(500, 320))
	same(t, x.Bounds().Max, image.Pt(500, 320))
	x.Resize(image.Pt(320, 200))
	v.awaitResize(image.Pt(320, 200))

	const capsLock = 0xFFE5
	rig.Check(t, v.SendKey(capsLock, true))
	await(v, func(u rfb.Update) bool { return u.LEDs != nil && *u.LEDs == rfb.LEDCapsLock })
	x.Run("xdotool", "mousemove", "50", "60")
	await(v, func(u rfb.Update) bool { return u.Pointer != nil && *u.Pointer == image.Pt(50, 60) })
}

func (v *viewer) awaitResize(size image.Point) {
	v.t.Helper()
	await(v, func(u rfb.Update) bool { return u.Resized && v.picture.Size == size })
}

func TestXvncCursors(t *testing.T) {
	x := rig.StartXvnc(t, rig.XvncOptions{Size: realScreen})
	x.Run("xsetroot", "-cursor_name", "left_ptr")
	var shapes []*rfb.Cursor
	for i, encoding := range []rfb.Encoding{rfb.EncodingCursor, rfb.EncodingCursorWithAlpha, rfb.EncodingVMwareCursor} {
		v := connect(t, x.Dial(), "", encoding)
		// Xvnc sends the shape only to the client that put the pointer where it is.
		rig.Check(t, v.SendPointer(image.Pt(50+i, 50), 0))
		await(v, func(u rfb.Update) bool {
			if u.Cursor == nil || !strings.Contains(string(u.Cursor.Image.Pix), "\xff") {
				return false
			}
			shapes = append(shapes, u.Cursor)
			return true
		})
		same(t, outline(shapes[i]), outline(shapes[0]))
	}
}

// outline lists a cursor's hotspot and its opaque pixels.
func outline(c *rfb.Cursor) []string {
	parts := []string{c.Hotspot.String()}
	for i := 0; i < len(c.Image.Pix); i += 4 {
		if p := c.Image.Pix[i : i+4]; p[3] == 255 {
			parts = append(parts, fmt.Sprint(i/4, p))
		}
	}
	return parts
}

func TestXvncClipboard(t *testing.T) {
	for name, c := range map[string]struct {
		encodings []rfb.Encoding
		text      string
	}{
		"plain":    {nil, "café\nau lait"},
		"extended": {[]rfb.Encoding{rfb.EncodingExtendedClipboard}, "中文 😀\n" + strings.Repeat("long ", 20000)},
	} {
		t.Run(name, func(t *testing.T) {
			x := rig.StartXvnc(t, rig.XvncOptions{Size: realScreen})
			v := connect(t, x.Dial(), "", c.encodings...)
			await(v, func(rfb.Update) bool { return true })
			rig.Check(t, v.SendClipboard("to X: "+c.text))
			rig.Eventually(t, "the text to reach X", func() bool {
				out, _ := x.Command("xclip", "-o", "-selection", "clipboard").Output()
				return string(out) == "to X: "+c.text
			})
			owner := x.Command("xclip", "-quiet", "-selection", "clipboard")
			owner.Stdin = strings.NewReader("from X: " + c.text)
			rig.Start(t, owner)
			await(v, func(got rfb.Clipboard) bool { return got.Text == "from X: "+c.text })
		})
	}
}
