package wire

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"image"
	"math/rand/v2"
	"net/http"
	"slices"
	"testing"

	"github.com/screenrelay/screenrelay/internal/codec/glyph"
	"github.com/screenrelay/screenrelay/internal/picture"
	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/rig/browser"
	"github.com/screenrelay/screenrelay/internal/rig/scripted"
	"github.com/screenrelay/screenrelay/internal/rig/workload"
)

// A playlist is a feed of given updates, none of which is ever acknowledged.
type playlist struct {
	picture.Feed
	updates []picture.Update
	sent    uint32
}

func (p *playlist) Next() (picture.Update, bool) {
	if len(p.updates) == 0 {
		return picture.Update{}, false
	}
	next := p.updates[0]
	p.updates = p.updates[1:]
	return next, true
}

func (p *playlist) Sent(int) uint32 {
	p.sent++
	return p.sent
}

func messagesOf(updates ...picture.Update) (messages []Message) {
	stream := &Stream{feed: &playlist{updates: updates}}
	for m, ok := stream.Next(); ok; m, ok = stream.Next() {
		messages = append(messages, m)
	}
	return messages
}

// textUpdate paints an area of a picture at the same place on the screen.
func textUpdate(t *testing.T, d *glyph.Dictionary, pix []uint32, width int, area image.Rectangle) picture.Update {
	t.Helper()
	piece := d.Encode(pix, width, area)
	if piece == nil {
		t.Fatalf("%v was not taken for text", area)
	}
	return picture.Update{Patch: &picture.Patch{Ops: []picture.Op{{Kind: picture.Text, Rect: area, Data: piece.Data, Text: piece}}}}
}

func TestTextWaitsForItsGlyphsAndForNothingElse(t *testing.T) {
	const width = 400
	var shared, private glyph.Dictionary
	line := func(d *glyph.Dictionary, row int, tint uint32) picture.Update {
		pix := scripted.Text(rand.New(rand.NewPCG(1, 1)), image.Pt(width, 16))
		for i := range pix {
			pix[i] ^= tint
		}
		update := textUpdate(t, d, pix, width, image.Rect(0, 0, width, 16))
		update.Patch.Ops[0].Rect = image.Rect(0, 16*row, width, 16*row+16)
		return update
	}
	fill := picture.Update{Patch: &picture.Patch{Ops: []picture.Op{{Kind: picture.Fill, Rect: image.Rect(0, 500, 9, 509), Palette: []uint32{0}}}}}
	messages := messagesOf(line(&shared, 0, 0), line(&shared, 1, 1), line(&shared, 2, 2), line(&shared, 3, 1), fill, line(&private, 4, 0), line(&private, 5, 1))
	for i, want := range [][]uint32{nil, {1}, {1}, {1, 2}, nil, {1, 2, 3, 4}, {1, 6}} {
		var got []uint32
		for seq := range slices.Chunk(messages[i].Head[6:][:4*int(messages[i].Head[5])], 4) {
			got = append(got, binary.BigEndian.Uint32(seq))
		}
		if !slices.Equal(got, want) {
			t.Errorf("message %d waits for %v, not %v", i+1, got, want)
		}
	}
}

// paintBackwards gives the viewer's own modules the messages of a round, last first, and returns the milliseconds they took.
const paintBackwards = `(async (count) => {
	const { Surface } = await import("/static/picture/surface.js");
	const { Pictures } = await import("/static/picture/pictures.js");
	const { Reader } = await import("/static/link/protocol.js");
	const messages = await Promise.all(Array.from({ length: count }, async (_, i) => (await fetch("/message/%d/" + i)).arrayBuffer()));
	window.surface ??= new Surface(document.querySelector("canvas"), { resized() {} });
	const started = performance.now();
	await new Promise((resolve, failed) => {
		const pictures = new Pictures(surface, { painted: (_, upTo) => upTo === count && resolve(), failed });
		for (const message of messages.reverse()) pictures.receive(new Reader(message.slice(1)));
	});
	return performance.now() - started;
})(%d)`

func TestChromiumPaintsTextExactlyInAnyOrderAndAcrossGenerations(t *testing.T) {
	shots := append(workload.Sample(t, workload.Browsing, 2), workload.Sample(t, workload.Terminal, 1)...)
	mux := http.NewServeMux()
	mux.Handle("/static/", browser.ViewerSource(t))
	mux.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<!doctype html><canvas></canvas>") })
	tab := browser.Shell(t)
	tab.Navigate(rig.StartSite(t, mux))

	var dictionaries [2]glyph.Dictionary
	for round, shot := range shots {
		updates, pix := []picture.Update{{Size: workload.Size}}, workload.Pixels(shot)
		for y := 0; y < workload.Size.Y; y += 101 { // through lines and through glyphs
			d := &dictionaries[round*y/404%2]
			for _, area := range []image.Rectangle{image.Rect(0, y, 517, y+101), image.Rect(517, y, workload.Size.X, y+101)} {
				updates = append(updates, textUpdate(t, d, pix, workload.Size.X, area.Intersect(shot.Rect)))
			}
		}
		for i, m := range messagesOf(updates...) {
			mux.HandleFunc(fmt.Sprintf("/message/%d/%d", round, i), func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(slices.Concat(m.Head, m.Body)) })
		}
		t.Logf("screen %d took %.1f ms", round, browser.Eval[float64](tab, fmt.Sprintf(paintBackwards, round, len(updates))))
		if !bytes.Equal(tab.Canvas("canvas").Pix, shot.Pix) {
			t.Fatalf("screen %d has wrong pixels", round)
		}
	}
}
