package session

import (
	"bytes"
	"encoding/binary"
	"errors"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"
)

// fontResources has fonts smoothed in grey, which makes fewer colours to send.
const fontResources = "Xft.antialias:\t1\nXft.hinting:\t1\nXft.hintstyle:\thintslight\nXft.rgba:\tnone\nXft.dpi:\t96\n"

// display is a connection to a desktop's X server.
type display struct{ *xgb.Conn }

func (x display) screen() *xproto.ScreenInfo { return xproto.Setup(x.Conn).DefaultScreen(x.Conn) }

// decorate does what xfdesktop and xfsettingsd would stay running for. The server keeps all of it.
func (x display) decorate() error {
	// Unless it finds here the answer of an earlier program, GTK loads all of OpenGL to choose its visuals.
	visuals := binary.LittleEndian.AppendUint64(nil, uint64(x.screen().RootVisual)) // the second, none, is the one for transparency
	return errors.Join(x.paintBackdrop(),
		x.setProperty("RESOURCE_MANAGER", xproto.AtomString, 8, []byte(fontResources)),
		x.setProperty("GDK_VISUALS", xproto.AtomInteger, 32, visuals))
}

// paintBackdrop tiles the screen with a vertical gradient: unlike a photograph, it costs viewers next to nothing.
func (x display) paintBackdrop() error {
	const width, height = 4, 8192                           // as tall as a screen can grow, so that it never repeats
	top, bottom := [3]int{74, 41, 28}, [3]int{128, 107, 41} // blue, green, red
	screen := x.screen()
	pixels := make([]byte, 0, 4*width*height)
	for y, last := 0, int(screen.HeightInPixels); y < height; y++ {
		var pixel [4]byte
		for i := range top {
			pixel[i] = byte(top[i] + (bottom[i]-top[i])*min(y, last)/last)
		}
		for range width {
			pixels = append(pixels, pixel[:]...)
		}
	}
	tile, tileErr := xproto.NewPixmapId(x.Conn)
	pen, penErr := xproto.NewGcontextId(x.Conn)
	root := xproto.Drawable(screen.Root)
	return errors.Join(tileErr, penErr,
		xproto.CreatePixmapChecked(x.Conn, screen.RootDepth, tile, root, width, height).Check(),
		xproto.CreateGCChecked(x.Conn, pen, root, 0, nil).Check(),
		xproto.PutImageChecked(x.Conn, xproto.ImageFormatZPixmap, xproto.Drawable(tile), pen, width, height, 0, 0, 0, screen.RootDepth, pixels).Check(),
		xproto.ChangeWindowAttributesChecked(x.Conn, screen.Root, xproto.CwBackPixmap, []uint32{uint32(tile)}).Check(),
		xproto.ClearAreaChecked(x.Conn, false, screen.Root, 0, 0, 0, 0).Check())
}

func (x display) atom(name string) xproto.Atom {
	reply, err := xproto.InternAtom(x.Conn, false, uint16(len(name)), name).Reply()
	if err != nil {
		return xproto.AtomNone // with which the next request fails
	}
	return reply.Atom
}

func (x display) setProperty(name string, kind xproto.Atom, bits byte, value []byte) error {
	items := uint32(8 * len(value) / int(bits))
	return xproto.ChangePropertyChecked(x.Conn, xproto.PropModeReplace, x.screen().Root, x.atom(name), kind, bits, items, value).Check()
}

// firstWindow returns the oldest window that the window manager has taken on, or 0.
func (x display) firstWindow() xproto.Drawable {
	list, err := xproto.GetProperty(x.Conn, false, x.screen().Root, x.atom("_NET_CLIENT_LIST"), xproto.AtomWindow, 0, 1).Reply()
	if err != nil || list.ValueLen == 0 {
		return 0
	}
	return xproto.Drawable(xgb.Get32(list.Value))
}

// showsLaunchers reports whether the dock has drawn its two icons.
func (x display) showsLaunchers(dock xproto.Drawable) bool {
	const side = 44 // the dock's size in the skeleton
	for i := range int16(2) {
		row, err := xproto.GetImage(x.Conn, xproto.ImageFormatZPixmap, dock, i*side, side/2, side, 1, 0xFFFFFF).Reply()
		if err != nil || bytes.Equal(row.Data[4:], row.Data[:len(row.Data)-4]) { // each pixel is like the next
			return false
		}
	}
	return true
}
