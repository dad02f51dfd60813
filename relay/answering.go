package relay

import (
	"image"
	"time"
)

// answerPatience is how long a connection has to show that it is alive.
const answerPatience = 3 * time.Second

// unlessItAnswers sends the viewer a corner of the picture again, and calls silent if it acknowledges nothing in time.
// TCP cannot tell as much: it takes minutes, and a tunnel answers for a peer that is gone.
func (v *Viewer) unlessItAnswers(silent func()) {
	before := v.answers.Load()
	if before > 0 { // or else it has its first picture still to answer
		v.feed.Forget(image.Rect(0, 0, 1, 1))
	}
	time.AfterFunc(answerPatience, func() {
		if v.answers.Load() == before {
			silent()
		}
	})
}
