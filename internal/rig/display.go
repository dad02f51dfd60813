package rig

import (
	"bufio"
	"bytes"
	"fmt"
	"image"
	"io"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"
	"github.com/jezek/xgb/xtest"
)

func init() {
	xgb.Logger.SetOutput(io.Discard) // it warns of every display that needs no authority
}

// Display is a running X server. Its pixels are read over X11, so they are a
// truth that owes nothing to RFB.
type Display struct {
	*Process
	Name string // the value of DISPLAY, such as ":3"

	tb   TB
	conn *xgb.Conn
	root xproto.Window
	gc   xproto.Gcontext
}

// reserveDisplay returns a display that is free until the test ends, far above those of the product's desktops. Left to choose, an X
// server would take that of a desktop in another network, whose abstract socket it cannot see, and would delete its socket file.
func reserveDisplay(tb TB) string {
	tb.Helper()
	for number := 400; number < 1000; number++ {
		if !claim(tb, fmt.Sprint("display-", number)) {
			continue
		}
		leftOver, err := net.Dial("unix", fmt.Sprint("/tmp/.X11-unix/X", number)) // from a test that was killed
		if err != nil {
			return fmt.Sprint(":", number)
		}
		leftOver.Close()
	}
	tb.Fatalf("no X display is free")
	return ""
}

// startDisplay runs an X server on a free display.
func startDisplay(tb TB, server string, args ...string) *Display {
	tb.Helper()
	ready, announce, err := os.Pipe()
	Check(tb, err)
	defer ready.Close()
	cmd := exec.Command(server, append([]string{reserveDisplay(tb), "-displayfd", "3", "-noreset", "-nolisten", "tcp", "-s", "0"}, args...)...)
	cmd.ExtraFiles = []*os.File{announce}
	d := &Display{Process: Start(tb, cmd), tb: tb}
	Check(tb, announce.Close())
	Check(tb, ready.SetReadDeadline(time.Now().Add(Patience)))
	number, err := bufio.NewReader(ready).ReadString('\n')
	if err != nil {
		tb.Fatalf("%s did not start: %v", server, err)
	}
	d.Name = ":" + strings.TrimSpace(number)
	d.connect()
	return d
}

func (d *Display) connect() {
	d.tb.Helper()
	conn, err := xgb.NewConnDisplay(d.Name)
	Check(d.tb, err)
	d.tb.Cleanup(func() {
		d.Resume()
		conn.Close()
	})
	d.conn, d.root = conn, xproto.Setup(conn).DefaultScreen(conn).Root
	Check(d.tb, xtest.Init(conn))
	d.gc = xproto.Gcontext(d.newID())
	Check(d.tb, xproto.CreateGCChecked(conn, d.gc, xproto.Drawable(d.root),
		xproto.GcSubwindowMode|xproto.GcGraphicsExposures, []uint32{xproto.SubwindowModeIncludeInferiors, 0}).Check())
}

func (d *Display) newID() uint32 {
	d.tb.Helper()
	id, err := d.conn.NewId()
	Check(d.tb, err)
	return id
}

// Conn returns the rig's own X11 connection.
func (d *Display) Conn() *xgb.Conn { return d.conn }

// Environ returns an environment that sends programs to this display and no other, in a UTF-8 locale.
func (d *Display) Environ() []string {
	env := slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "WAYLAND_DISPLAY=") })
	return append(env, "DISPLAY="+d.Name, "LC_ALL=C.UTF-8", "XDG_SESSION_TYPE=x11")
}

// Command prepares a program to run on the display.
func (d *Display) Command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Env = d.Environ()
	return cmd
}

// Start runs a program, such as xterm, on the display until the test ends.
func (d *Display) Start(name string, args ...string) *Process {
	d.tb.Helper()
	return Start(d.tb, d.Command(name, args...))
}

// Run runs a program, such as xdotool, to its end and returns its stdout.
func (d *Display) Run(name string, args ...string) string {
	d.tb.Helper()
	return Output(d.tb, d.Command(name, args...))
}

// WaitWindow waits for a visible window whose title matches the regular
// expression, and returns its id as xdotool takes it.
func (d *Display) WaitWindow(title string) string {
	d.tb.Helper()
	var ids []byte
	Retry(d.tb, "a window titled "+title, func() (err error) {
		ids, err = d.Command("xdotool", "search", "--onlyvisible", "--name", title).Output()
		return err
	})
	return strings.Fields(string(ids))[0]
}

// Bounds returns the screen's present extent.
func (d *Display) Bounds() image.Rectangle {
	d.tb.Helper()
	geometry, err := xproto.GetGeometry(d.conn, xproto.Drawable(d.root)).Reply()
	Check(d.tb, err)
	return image.Rect(0, 0, int(geometry.Width), int(geometry.Height))
}

// Screenshot returns the screen's pixels, without the cursor.
func (d *Display) Screenshot() *image.RGBA {
	d.tb.Helper()
	var bounds image.Rectangle
	var reply *xproto.GetImageReply
	Retry(d.tb, "a screenshot", func() (err error) { // the screen may shrink between the two requests
		bounds = d.Bounds()
		reply, err = xproto.GetImage(d.conn, xproto.ImageFormatZPixmap, xproto.Drawable(d.root),
			0, 0, uint16(bounds.Dx()), uint16(bounds.Dy()), ^uint32(0)).Reply()
		return err
	})
	swapRedAndBlue(reply.Data)
	return &image.RGBA{Pix: reply.Data, Stride: 4 * bounds.Dx(), Rect: bounds}
}

// WaitStill waits until the screen has not changed for a while, and returns it.
func (d *Display) WaitStill() *image.RGBA {
	d.tb.Helper()
	const while = 700 * time.Millisecond
	last, since := d.Screenshot(), time.Now()
	Eventually(d.tb, "a still screen", func() bool {
		if next := d.Screenshot(); !bytes.Equal(next.Pix, last.Pix) {
			last, since = next, time.Now()
		}
		return time.Since(since) > while
	})
	return last
}

// Pointer returns where the pointer is, and the buttons and modifiers held as an X11 key mask.
func (d *Display) Pointer() (at image.Point, held uint16) {
	d.tb.Helper()
	reply, err := xproto.QueryPointer(d.conn, d.root).Reply()
	Check(d.tb, err)
	return image.Pt(int(reply.RootX), int(reply.RootY)), reply.Mask
}

// HideCursor parks the pointer in the top left corner, on a window without a
// cursor. Xvnc paints the cursor into the pixels that it sends, but no
// screenshot holds it, so call this before comparing the two.
func (d *Display) HideCursor() {
	d.tb.Helper()
	mask, cursor, window := xproto.Pixmap(d.newID()), xproto.Cursor(d.newID()), xproto.Window(d.newID())
	blank := xproto.Gcontext(d.newID())
	xproto.CreatePixmap(d.conn, 1, mask, xproto.Drawable(d.root), 1, 1)
	xproto.CreateGC(d.conn, blank, xproto.Drawable(mask), xproto.GcForeground, []uint32{0})
	xproto.PolyPoint(d.conn, xproto.CoordModeOrigin, xproto.Drawable(mask), blank, []xproto.Point{{}})
	xproto.CreateCursor(d.conn, cursor, mask, mask, 0, 0, 0, 0, 0, 0, 0, 0)
	xproto.CreateWindow(d.conn, 0, window, d.root, 0, 0, 1, 1, 0, xproto.WindowClassInputOnly, 0,
		xproto.CwOverrideRedirect|xproto.CwCursor, []uint32{1, uint32(cursor)})
	Check(d.tb, xproto.MapWindowChecked(d.conn, window).Check())
	Check(d.tb, xproto.WarpPointerChecked(d.conn, 0, d.root, 0, 0, 0, 0, 0, 0).Check())
}

// swapRedAndBlue converts between X11's BGRX and opaque RGBA, in either direction.
//
//go:norace
func swapRedAndBlue(pix []byte) {
	for ; len(pix) >= 4; pix = pix[4:] {
		pix[0], pix[2], pix[3] = pix[2], pix[0], 0xff
	}
}
