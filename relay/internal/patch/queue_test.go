package patch

import (
	"image"
	"math/rand/v2"
	"testing"
	"testing/synctest"
	"time"

	"github.com/screenrelay/screenrelay/internal/rig/scripted"
	"github.com/screenrelay/screenrelay/relay/internal/frame"
)

func TestBudgetsAreSetAsideWhilePlansQueue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		size := image.Pt(640, 480)
		builder := frame.NewBuilder(frame.Black(size))
		builder.Paint(image.Rectangle{Max: size}, scripted.Text(rand.New(rand.NewPCG(1, 1)), size))
		page := builder.Commit()
		p := &Planner{Counters: &Counters{}, Encoded: func(time.Duration) {}}
		bringsAll := func(budget int) bool {
			return p.Plan(Request{From: Nothing(size), To: page, Budget: budget}).Result.Shows(page)
		}
		if bringsAll(2048) {
			t.Fatal("the page fits the budget")
		}

		for range cap(p.queue.turns) {
			p.queue.enter()
		}
		made := make(chan bool, 1)
		go func() { made <- bringsAll(4096) }()
		if time.Sleep(2 * overloadWait); len(made) > 0 {
			t.Fatal("a plan was made while every turn was taken")
		}
		p.queue.leave()
		if <-made; !bringsAll(2048) {
			t.Error("the budget held under overload")
		}
		if time.Sleep(overloadMemory); bringsAll(2048) {
			t.Error("the budget did not come back")
		}
	})
}
