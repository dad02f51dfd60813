package viewer_test

import (
	"image"
	"testing"
	"time"

	"github.com/screenrelay/screenrelay/internal/rig"
)

func TestAPictureSeenBeforeComesFromTheCacheEvenAfterAReconnect(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.x.HideCursor()
	p, c := d.openOverCable("Ada")
	show := func(seed uint64) (bytes int64) {
		before := c.down.bytes.Load()
		d.x.Paint(image.Point{}, rig.Photo(image.Pt(800, 600), seed))
		rig.WaitSamePicture(t, d.x.Screenshot, p.picture)
		return c.down.bytes.Load() - before
	}
	var first int64
	for seed := range uint64(2) {
		first = show(seed)
		time.Sleep(time.Second) // tiles are kept once they have rested
	}

	before := c.down.bytes.Load()
	c.cut()
	show(0)
	show(1)
	if again := c.down.bytes.Load() - before; again > first/10 {
		t.Errorf("a reconnect and two known pictures took %d bytes, where one new picture took %d", again, first)
	}
}
