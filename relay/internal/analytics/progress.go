package analytics

import (
	"image"
	"slices"
	"time"

	"github.com/screenrelay/screenrelay/relay/activity"
	"github.com/screenrelay/screenrelay/relay/internal/frame"
)

const (
	// An action is judged at the next one, or after judgeAfter. Actions within burstTime are judged as one.
	judgeAfter = 2 * time.Second
	burstTime  = 400 * time.Millisecond

	deadLimit    = 5 // actions in a row that change nothing
	cycleLimit   = 8 // actions in a row that show nothing new
	keptPictures = 6
	// giveUpAfter ends the verdict on a bot that has stopped acting.
	giveUpAfter = 5 * time.Minute
)

// A fingerprint is a picture's tile hashes.
type fingerprint []uint64

// progress judges whether the bot's actions lead anywhere.
type progress struct {
	grid    frame.Grid
	steady  []*frame.Tile // the picture as genuine changes left it, so without the phase of a caret or a clock
	seen    []fingerprint // the last few different ones that actions led to, newest last
	pending int           // actions not yet judged
	began   time.Time     // when the first of those came
	actedAt time.Time

	dead, fruitless int // judgements in a row without a change, and without a new picture
	effects         activity.Effects
}

func (p *progress) restart(f *frame.Frame) {
	*p = progress{grid: f.Grid, steady: slices.Clone(f.Tiles), effects: p.effects}
}

func (p *progress) follow(f *frame.Frame, regions []region) {
	for _, r := range regions {
		if r.kind == genuine {
			for _, i := range r.tiles {
				p.steady[i] = f.Tiles[i]
			}
		}
	}
}

func (p *progress) acted(now time.Time, animated []image.Rectangle) {
	if p.pending > 0 && now.Sub(p.began) >= burstTime {
		p.judge(animated)
	}
	if p.pending == 0 {
		p.noteLateChange(animated)
		p.began = now
	}
	p.pending, p.actedAt = p.pending+1, now
}

// tick judges pending actions once they are old enough. moved says that there has just been a genuine change.
func (p *progress) tick(now time.Time, moved bool, animated []image.Rectangle) {
	switch waited := now.Sub(p.actedAt); {
	case p.pending > 0 && waited >= judgeAfter:
		p.judge(animated)
	case waited > giveUpAfter:
		p.seen, p.dead, p.fruitless = nil, 0, 0
	case p.pending == 0 && moved && p.fruitless > 0:
		p.noteLateChange(animated)
	}
}

// noteLateChange resets the counts if a new picture has appeared since the last judgement: a slow page may answer late.
func (p *progress) noteLateChange(animated []image.Rectangle) {
	if moved, known := p.remember(animated); moved && !known {
		p.dead, p.fruitless = 0, 0
	}
}

func (p *progress) judge(animated []image.Rectangle) {
	switch moved, known := p.remember(animated); {
	case !moved:
		p.effects.None += p.pending
		p.dead, p.fruitless = p.dead+1, p.fruitless+1
	case known:
		p.effects.Repeated += p.pending
		p.dead, p.fruitless = 0, p.fruitless+1
	default:
		p.effects.Changed += p.pending
		p.dead, p.fruitless = 0, 0
	}
	p.pending = 0
}

// remember adds the present picture to those seen. It reports whether it differs from the last, and whether it equals an older
// one outside the animated places.
func (p *progress) remember(animated []image.Rectangle) (moved, known bool) {
	now := make(fingerprint, len(p.steady))
	for i, tile := range p.steady {
		now[i] = tile.Hash().Lo
	}
	last := len(p.seen) - 1
	if last >= 0 && slices.Equal(now, p.seen[last]) {
		return false, true
	}
	same := p.matcher(now, animated)
	// A genuine change that shares its tiles with a clock is not a return to the picture before.
	if at := slices.IndexFunc(p.seen, same); at >= 0 && !same(p.seen[last]) {
		p.seen, known = slices.Delete(p.seen, at, at+1), true
	}
	p.seen = append(p.seen[max(0, len(p.seen)+1-keptPictures):], now)
	return true, known
}

func (p *progress) matcher(now fingerprint, animated []image.Rectangle) func(fingerprint) bool {
	excused := make([]bool, len(now))
	for _, r := range animated {
		for i := range p.grid.Cells(r) {
			excused[i] = true
		}
	}
	return func(other fingerprint) bool {
		for i, hash := range now {
			if hash != other[i] && !excused[i] {
				return false
			}
		}
		return true
	}
}

func (p *progress) stuck() string {
	switch {
	case p.dead >= deadLimit:
		return activity.NoEffect
	case p.fruitless >= cycleLimit:
		return activity.Cycle
	}
	return ""
}
