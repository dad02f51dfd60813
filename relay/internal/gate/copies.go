package gate

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/screenrelay/screenrelay/relay/internal/keymap"
)

const (
	// How long a paste waits for a copy that the press before it may make. One that comes later still replaces the
	// pasted text, and before the program gets to the keys that paste.
	copyAfterChord = time.Second
	copyAfterPress = 250 * time.Millisecond
	// sameCopy is how long after its text the display's word of a copy may still come.
	sameCopy = 500 * time.Millisecond
)

// copies tells the holder of each copy on the screen, and keeps a paste from replacing one that they have yet to hear of.
type copies struct {
	gate     *Gate
	watching context.Context // the turn for which the display is watched; typist only
	dueUntil time.Time       // a copy may come until then; typist only
	sighted  atomic.Int32    // not 0 while the display is watched
	came     chan struct{}   // one slot

	mu     sync.Mutex // keeps notices in the order of their numbers
	textAt time.Time
}

// TellHolder passes word of a copy to the holder's connections, and to nobody else. It is empty for one without text.
func (g *Gate) TellHolder(notice Notice) {
	c := &g.copies
	c.mu.Lock()
	defer c.mu.Unlock()
	if notice != (Notice{}) {
		c.textAt = time.Now()
	} else if time.Since(c.textAt) < sameCopy {
		return
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	for h := range g.hands {
		if g.lease.HeldBy(h.viewerID) {
			notice.Copy = h.copies.Add(1)
			h.notify(notice)
		}
	}
	nudge(c.came)
}

// watch follows the display's clipboard until the turn ends. It has a connection of its own, since the typist's
// may be closed at any time.
func (c *copies) watch(t turn) {
	if c.watching == t.Context {
		return
	}
	c.watching = t.Context
	c.gate.wg.Go(func() {
		opening, cancel := context.WithTimeout(t, displayPatience)
		defer cancel()
		display, err := c.gate.cfg.OpenDisplay(opening)
		if err != nil {
			return
		}
		defer display.Close()
		c.gate.clipboard.prepare(opening, display, t.upstream)
		if display.WatchCopies(opening, func() { c.gate.TellHolder(Notice{}) }) == nil {
			c.sighted.Add(1)
			defer c.sighted.Add(-1)
			<-t.Done()
		}
	})
}

// expect notes that a press has just been sent which may copy within the given time.
func (c *copies) expect(within time.Duration) {
	if until := time.Now().Add(within); until.After(c.dueUntil) {
		c.dueUntil = until
	}
}

func (c *copies) noteKey(gesture keymap.Gesture) {
	if gesture == keymap.Copying {
		c.expect(copyAfterChord)
	} else if gesture != keymap.Modifying && gesture != keymap.Pasting {
		c.expect(copyAfterPress) // it may choose a menu's Copy, or press a page's button
	}
}

func (c *copies) notePointer(h *Hand, buttons uint8) {
	if (buttons^h.buttons)&^wheel != 0 {
		c.expect(copyAfterPress)
	}
	// Without the display, a menu's Copy image goes unseen.
	if buttons&^h.buttons&rightButton != 0 && c.sighted.Load() == 0 && h != c.gate.bot {
		h.notify(Notice{MayHaveCopied: true})
	}
}

// outdate reports whether the screen has a newer copy than the text of a paste.
func (c *copies) outdate(t turn, j job) bool {
	if j.input.HeardCopies == nil {
		return false
	}
	due := time.NewTimer(time.Until(c.dueUntil))
	defer due.Stop()
	for waiting := true; j.hand.copies.Load() <= *j.input.HeardCopies; {
		if !waiting {
			return false
		}
		select {
		case <-c.came:
		case <-due.C:
			waiting = false
		case <-t.Done():
			return false // and the paste is refused like any input
		}
	}
	return true
}
