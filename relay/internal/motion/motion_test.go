package motion

import (
	"image"
	"math/rand/v2"
	"testing"

	"github.com/screenrelay/screenrelay/internal/rig/scripted"
	"github.com/screenrelay/screenrelay/internal/rig/workload"
	"github.com/screenrelay/screenrelay/relay/internal/frame"
)

func differences(old, cur *frame.Frame) []image.Rectangle {
	changed := make([]image.Rectangle, cur.Len())
	for i := range changed {
		changed[i] = old.Tiles[i].Pix.Difference(cur.Tiles[i].Pix, cur.Cell(i))
	}
	return changed
}

func TestFindsWhatMoved(t *testing.T) {
	size := image.Pt(900, 600)
	for name, moved := range map[string][]Move{
		"scroll down":     {{image.Rect(0, 0, 900, 547), image.Pt(0, 53)}},
		"scroll up a row": {{image.Rect(0, 1, 900, 600), image.Pt(0, 0)}},
		"sideways":        {{image.Rect(0, 0, 863, 600), image.Pt(37, 0)}},
		"inside one pane": {{image.Rect(250, 90, 811, 400), image.Pt(250, 210)}},
		"window drag":     {{image.Rect(301, 207, 701, 507), image.Pt(90, 33)}},
		"two panes":       {{image.Rect(0, 0, 400, 500), image.Pt(0, 100)}, {image.Rect(470, 70, 900, 600), image.Pt(470, 0)}},
	} {
		t.Run(name, func(t *testing.T) {
			b := frame.NewBuilder(frame.Black(size))
			b.Paint(image.Rectangle{Max: size}, scripted.Text(rand.New(rand.NewPCG(1, 1)), size))
			old := b.Commit()
			for _, m := range moved {
				b.Copy(m.To, m.From)
			}
			cur := b.Commit()

			viewer := frame.NewBuilder(old)
			moves := Find(old, cur, differences(old, cur))
			for _, m := range moves {
				viewer.Copy(m.To, m.From)
			}
			for i, left := range differences(viewer.Commit(), cur) {
				if !left.Empty() {
					t.Fatalf("%v still differs in tile %d after %v", left, i, moves)
				}
			}
			if len(moves) > 2*len(moved) {
				t.Errorf("%d moves for %d: %v", len(moves), len(moved), moves)
			}
		})
	}
}

func TestMovesThatSwapPlacesAreNotBothKept(t *testing.T) {
	left, right := image.Rect(0, 0, 10, 10), image.Rect(10, 0, 20, 10)
	if got := ordered([]Move{{left, right.Min}, {right, left.Min}}); len(got) != 1 || got[0].To != left {
		t.Fatalf("got %v", got)
	}
}

func BenchmarkScrollSearch(b *testing.B) {
	for _, name := range []string{workload.Browsing, workload.Terminal, workload.Motion} {
		b.Run(name, func(b *testing.B) {
			shots := workload.Frames(b, name)
			builder := frame.NewBuilder(frame.Black(shots[0].Rect.Size()))
			var frames []*frame.Frame
			var changed [][]image.Rectangle
			for i, shot := range shots {
				builder.Paint(shot.Rect, workload.Pixels(shot))
				if frames = append(frames, builder.Commit()); i > 0 {
					changed = append(changed, differences(frames[i-1], frames[i]))
				}
			}
			for n := 0; b.Loop(); n++ {
				i := n % len(changed)
				Find(frames[i], frames[i+1], changed[i])
			}
		})
	}
}
