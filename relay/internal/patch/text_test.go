package patch

import (
	"image"
	"testing"

	"github.com/screenrelay/screenrelay/internal/codec/glyph"
	"github.com/screenrelay/screenrelay/internal/picture"
	"github.com/screenrelay/screenrelay/internal/rig/workload"
	"github.com/screenrelay/screenrelay/relay/internal/frame"
)

func framesOf(tb testing.TB, name string) []*frame.Frame {
	return build(workload.Frames(tb, name))
}

func build(shots []*image.RGBA) (frames []*frame.Frame) {
	builder := frame.NewBuilder(frame.Black(workload.Size))
	for _, shot := range shots {
		builder.Paint(shot.Rect, workload.Pixels(shot))
		frames = append(frames, builder.Commit())
	}
	return frames
}

// bytesToFollow is what a new viewer of a new screen is sent for the frames, and how much of that defines glyphs.
func bytesToFollow(frames []*frame.Frame, glyphs bool, budget int) (total, definitions int) {
	var tracker glyph.Tracker
	p, holding := newPlanner(), Nothing(workload.Size)
	for _, f := range frames {
		for !holding.Shows(f) {
			plan := p.Plan(Request{From: holding, To: f, Profile: picture.Profile{Quality: 79, Glyphs: glyphs}, Budget: budget})
			holding, total = plan.Result, total+plan.Cost
			var pieces []*glyph.Piece
			for _, op := range plan.Patch.Ops {
				if op.Text != nil {
					pieces, total = append(pieces, op.Text), total-op.Text.Novelty
				}
			}
			for _, d := range tracker.Prepare(pieces).Definitions {
				definitions += 9 + len(d.Data)
			}
		}
	}
	return total + definitions, definitions
}

func TestTheTextCodecSavesMostOfBrowsingAndLosesNothingElsewhere(t *testing.T) {
	for name, gain := range map[string]float64{workload.Browsing: 4, workload.Typing: 1} {
		frames := build(workload.Sample(t, name, 6))
		with, _ := bytesToFollow(frames, true, 0)
		if without, _ := bytesToFollow(frames, false, 0); float64(without) < gain*float64(with) {
			t.Errorf("%s takes %d bytes with the codec and %d without", name, with, without)
		}
	}
}

// BenchmarkText plans whole workloads from a cold start, with the text codec and without.
func BenchmarkText(b *testing.B) {
	run := func(name string, frames []*frame.Frame, budget int) {
		for _, codec := range []string{"lossless", "glyph"} {
			b.Run(name+"/"+codec, func(b *testing.B) {
				var total, definitions int
				for b.Loop() {
					total, definitions = bytesToFollow(frames, codec == "glyph", budget)
				}
				b.ReportMetric(float64(total), "bytes")
				b.ReportMetric(float64(definitions), "definition-bytes")
			})
		}
	}
	browsing := framesOf(b, workload.Browsing)
	run("one screen", browsing[len(browsing)-1:], 0)
	run("browsing", browsing, 0)
	run("browsing on a budget", browsing, 4096)
	for _, name := range []string{workload.Terminal, workload.Typing, workload.Motion} {
		run(name, framesOf(b, name), 0)
	}
}
