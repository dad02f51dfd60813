package viewer_test

import (
	"context"
	"fmt"
	"image"
	"image/draw"
	"math"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jezek/xgb/xproto"

	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/rig/scripted"
	"github.com/screenrelay/screenrelay/internal/wait"
)

var player, subtitle = image.Rect(37, 21, 358, 222), image.Rect(101, 170, 261, 202)

// playFilm shows a few photos in turn, under a subtitle, until it is stopped. It returns them as they lie on the screen.
func (d *desk) playFilm() (frames []*image.RGBA, stop func()) {
	var pixmaps []xproto.Drawable
	words := scripted.Text(rand.New(rand.NewPCG(1, 1)), subtitle.Size())
	for seed := range uint64(3) {
		photo := rig.Photo(player.Size(), seed)
		for i, shade := range words {
			at := image.Pt(i%subtitle.Dx(), i/subtitle.Dx()).Add(subtitle.Min).Sub(player.Min)
			copy(photo.Pix[photo.PixOffset(at.X, at.Y):], []byte{byte(shade), byte(shade), byte(shade)})
		}
		frame := d.x.Screenshot()
		draw.Draw(frame, player, photo, image.Point{}, draw.Src)
		frames, pixmaps = append(frames, frame), append(pixmaps, d.x.Upload(photo))
	}
	ctx, cancel := context.WithCancel(d.t.Context())
	var playing sync.WaitGroup
	playing.Go(func() {
		n := 0
		for range wait.Every(ctx, time.Second/20) {
			n++
			d.x.Draw(player.Min, pixmaps[n%len(pixmaps)], image.Rectangle{Max: player.Size()})
		}
	})
	stop = func() { cancel(); playing.Wait() }
	d.t.Cleanup(stop)
	return frames, stop
}

// sentAs is how many bytes of pictures the relay has sent in a codec.
func (d *desk) sentAs(codec, token string) float64 {
	text := d.relay.Get("/metrics", token)
	match := regexp.MustCompile(`picture_bytes_total\{codec="` + codec + `".*} (.*)`).FindSubmatch(text)
	if match == nil {
		d.t.Fatalf("the metrics lack %s: %.200s", codec, text)
	}
	bytes, err := strconv.ParseFloat(string(match[1]), 64)
	rig.Check(d.t, err)
	return bytes
}

// psnr is over red, green and blue, so a wrong colour space lowers it.
func psnr(a, b *image.RGBA, area image.Rectangle) float64 {
	sum := 0
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for i := a.PixOffset(area.Min.X, y); i < a.PixOffset(area.Max.X, y); i++ {
			sum += (int(a.Pix[i]) - int(b.Pix[i])) * (int(a.Pix[i]) - int(b.Pix[i]))
		}
	}
	return 10 * math.Log10(255*255*3*float64(area.Dx()*area.Dy())/float64(sum))
}

const brokenDecoder = `VideoDecoder.prototype.decode = () => { throw new Error("broken") }; window.reportError = () => {}`

func TestAFilmPlaysWholeOnASlowLinkWhateverTheBrowserDecodes(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name, host, script, codec string
	}{
		{"WebCodecs", "127.0.0.1", "", "video"},
		{"no secure context", plainHost, "", "webp"},
		{"a decoder that fails", "127.0.0.1", brokenDecoder, "webp"},
	} {
		t.Run(c.name, func(t *testing.T) {
			d := newDesk(t)
			d.x.HideCursor()
			cable := d.cable()
			cable.down.rate.Store(100e3)
			cable.down.delay.Store(int64(50 * time.Millisecond))
			address := strings.Replace(d.link(cable.url, "watch", "Wes"), plainHost, c.host, 1)
			p := openPage(t, address, withoutWebRTC, running(c.script)).waitFreshness("live")
			scraper := d.relay.Token("metrics")
			frames, stop := d.playFilm()
			rig.Eventually(t, "the film as "+c.codec, func() bool { return d.sentAs(c.codec, scraper) > 50e3 })
			rig.Retry(t, "one whole frame with an exact subtitle", func() error {
				shown := p.picture()
				for _, frame := range frames {
					if psnr(frame, shown, player) > 28 && math.IsInf(psnr(frame, shown, subtitle), 1) {
						return nil
					}
				}
				return fmt.Errorf("against the first, it has %.1f dB", psnr(frames[0], shown, player))
			})
			stop()
			cable.down.rate.Store(0)
			rig.WaitSamePicture(t, d.x.Screenshot, p.picture)
		})
	}
}

func TestAPhoneGetsAPhotoInFullOnlyOnceItZooms(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.x.HideCursor()
	p, c := d.openOverCable("Ada", sized(270, 600, 1))
	rig.WaitSamePicture(t, d.x.Screenshot, p.picture)
	time.Sleep(300 * time.Millisecond) // for the page's word on its size
	before := c.down.bytes.Load()
	d.x.Paint(image.Point{}, rig.Photo(image.Pt(800, 600), 1))
	truth := d.x.Screenshot()
	rig.Eventually(t, "the photo", func() bool { return psnr(truth, p.picture(), truth.Rect) > 28 })
	time.Sleep(time.Second) // long enough to refine it
	small := c.down.bytes.Load() - before

	p.run("zoom.click()")
	rig.WaitSamePicture(t, d.x.Screenshot, p.picture)
	if full := c.down.bytes.Load() - before; small > full/20 {
		t.Errorf("at a third of its size the photo took %d bytes, and in full %d", small, full)
	}
}
