package glass

import (
	"bytes"
	"image"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/damage"
	"github.com/jezek/xgb/xproto"
	"golang.org/x/sys/unix"

	"github.com/screenrelay/screenrelay/internal/rig"
)

// A Framebuffer is an Xvfb whose pixels are mapped into this process.
type Framebuffer struct {
	tb      rig.TB
	display *rig.Display
	bounds  image.Rectangle
	pixels  []byte // BGRX

	mu    sync.Mutex
	spare []byte // reserved for shots
}

// StartFramebuffer runs one until the test ends.
func StartFramebuffer(tb rig.TB, size image.Point) *Framebuffer {
	tb.Helper()
	dir := rig.Dir(tb)
	f := &Framebuffer{tb: tb, display: rig.StartXvfb(tb, size, "-fbdir", dir, "-nocursor"), bounds: image.Rectangle{Max: size}}
	file, err := os.Open(filepath.Join(dir, "Xvfb_screen0"))
	rig.Check(tb, err)
	defer file.Close()
	info, err := file.Stat()
	rig.Check(tb, err)
	mapped, err := unix.Mmap(int(file.Fd()), 0, int(info.Size()), unix.PROT_READ, unix.MAP_SHARED)
	rig.Check(tb, err)
	tb.Cleanup(func() { _ = unix.Munmap(mapped) })
	f.pixels = mapped[len(mapped)-4*size.X*size.Y:] // after XWD's header and colours
	return f
}

// Reserve sets memory aside for the shots to come. A virtual machine can take longer over the first touch
// of a page than over all the rest of a shot, which a measurement of many large changes would feel.
func (f *Framebuffer) Reserve(size int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.spare = make([]byte, size)
	for i := 0; i < size; i += os.Getpagesize() {
		f.spare[i] = 1
	}
}

// keep copies a row. The caller holds mu.
func (f *Framebuffer) keep(row []byte) (kept []byte) {
	if len(f.spare) >= len(row) {
		kept, f.spare = f.spare[:0:len(row)], f.spare[len(row):]
	}
	return append(kept, row...)
}

// Look returns what an area shows now.
func (f *Framebuffer) Look(area image.Rectangle) Shot {
	f.tb.Helper()
	shot, _, err := f.shoot(f.display.Conn(), Shot{area: area, rows: make([][]byte, area.Dy())})
	rig.Check(f.tb, err)
	return shot
}

// shoot reads the area of the last shot again. It holds the X server meanwhile, so it never sees half of a drawing.
func (f *Framebuffer) shoot(conn *xgb.Conn, last Shot) (shot Shot, changed bool, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if err := xproto.GrabServerChecked(conn).Check(); err != nil {
		return last, false, err
	}
	defer xproto.UngrabServer(conn)
	shot = Shot{At: time.Now(), area: last.area, rows: make([][]byte, len(last.rows))}
	for y, row := range last.rows {
		now := f.pixels[4*((shot.area.Min.Y+y)*f.bounds.Dx()+shot.area.Min.X):][:4*shot.area.Dx()]
		if !bytes.Equal(now, row) {
			row, changed = f.keep(now), true
		}
		shot.rows[y] = row
	}
	return shot, changed, nil
}

// A Recording keeps each picture that an area shows, for judging once the measurement is over.
type Recording struct {
	stop  func()
	mu    sync.Mutex
	shots []Shot
}

// Record starts with what the area shows now. It reads only when the X server reports a drawing.
func (f *Framebuffer) Record(area image.Rectangle) *Recording {
	f.tb.Helper()
	conn, err := xgb.NewConnDisplay(f.display.Name)
	rig.Check(f.tb, err)
	rig.Check(f.tb, damage.Init(conn))
	_, err = damage.QueryVersion(conn, 1, 1).Reply()
	rig.Check(f.tb, err)
	drawings, err := damage.NewDamageId(conn)
	rig.Check(f.tb, err)
	root := xproto.Drawable(xproto.Setup(conn).DefaultScreen(conn).Root)
	rig.Check(f.tb, damage.CreateChecked(conn, drawings, root, damage.ReportLevelNonEmpty).Check())

	last := f.Look(area)
	r := &Recording{shots: []Shot{last}}
	var reader sync.WaitGroup
	var stopped bool // under using, since xgb cannot take requests while it closes
	var using sync.Mutex
	read := func() bool {
		using.Lock()
		defer using.Unlock()
		if stopped {
			return false
		}
		damage.Subtract(conn, drawings, 0, 0)
		shot, changed, err := f.shoot(conn, last)
		if changed {
			last = shot
			r.add(shot)
		}
		return err == nil
	}
	reader.Go(func() {
		for read() {
			_, _ = conn.WaitForEvent()
		}
	})
	r.stop = sync.OnceFunc(func() {
		read()
		using.Lock()
		stopped = true
		using.Unlock()
		conn.Close()
		reader.Wait()
	})
	f.tb.Cleanup(r.stop)
	return r
}

func (r *Recording) add(shot Shot) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.shots = append(r.shots, shot)
}

// Shots returns the pictures so far, oldest first. Each differs from the one before.
func (r *Recording) Shots() []Shot {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.shots[:len(r.shots):len(r.shots)]
}

// Stop ends the recording, and returns its Shots.
func (r *Recording) Stop() []Shot {
	r.stop()
	return r.Shots()
}
