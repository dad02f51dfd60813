package devtools

import (
	"fmt"
	"regexp"
	"slices"
	"time"
)

// The error codes with which the hub answers for a tab that cannot.
const (
	CodeDialog = -32080
	CodeStuck  = -32081
)

// StallPatience is how long a tab may answer nothing before it counts as stuck. Playwright gives up connecting at 30 s.
const StallPatience = 20 * time.Second

// withoutPage commands are carried out by the browser, or are the way to free a page.
var withoutPage = regexp.MustCompile(`^(Browser\.|Storage\.|IO\.|Target\.|Fetch\.|Inspector\.|Network\.\w*Cookie|Runtime\.terminateExecution|` +
	`Page\.(bringToFront|close|crash|stopLoading|handleJavaScriptDialog|getNavigationHistory))`)

// welcome makes a session a newcomer until its tab shows that it answers. Chromium tells a session nothing of a dialog
// or a crash from before it, and leaves its commands unanswered, so the hub answers a newcomer with the obstacle.
func (h *Hub) welcome(s *session) {
	t := h.tabOf(s)
	if t == nil || s.paused {
		return
	}
	s.newcomer = true
	if t.thread == "" && !t.crashed {
		h.wake(t)
	}
	if t.stall == nil {
		h.findThread(t)
	}
}

// wake loads a restored tab, which Chromium puts off until the tab is shown. A reload would send its form again.
func (h *Hub) wake(t *tab) {
	for _, shown := range []bool{true, false} {
		h.send(t.watcher, NewCommand("Emulation.setFocusEmulationEnabled", map[string]any{"enabled": shown}), nil)
	}
}

// expectAnswer gives a tab StallPatience from now.
func (h *Hub) expectAnswer(t *tab) {
	t.stopWaiting()
	var stall *time.Timer
	stall = h.after(StallPatience, func() {
		if t.stall == stall {
			t.stalled = true
			h.turnAway()
		}
	})
	t.stall = stall
}

func (t *tab) stopWaiting() {
	if t.stall != nil {
		t.stall.Stop()
	}
	t.stall, t.stalled = nil, false
}

func (h *Hub) noteAnswering(t *tab) {
	if t.stopWaiting(); t.dialog.Type != "" { // it is a frame's, which runs in another process
		return
	}
	for _, s := range h.sessions {
		s.newcomer = s.newcomer && h.tabOf(s) != t
	}
}

// obstacle returns the answer to a newcomer's command, if its tab can give none.
func (h *Hub) obstacle(s *session, c *Command) (answer Message, blocked bool) {
	t := h.tabOf(s)
	if !s.newcomer || t == nil || withoutPage.MatchString(c.Method) {
		return answer, false
	}
	switch asking := h.tabWithDialogOver(s); {
	case asking != nil: // a navigation would dismiss the dialog unseen
		return refusal(CodeDialog, fmt.Sprintf("the tab %s shows the %s", asking.watcher.target, asking.dialog)), true
	case t.unheard && t.stalled:
		return refusal(CodeStuck, fmt.Sprintf("the tab %s has not answered since the relay joined the browser, and may show a dialog "+
			"from before that; a screenshot will tell", t.watcher.target)), true
	case closesDialog(c):
		return answer, false
	case t.crashed:
		return refusal(codeRefused, fmt.Sprintf("the tab %s has crashed; reload or close it", t.watcher.target)), true
	case t.stalled:
		return refusal(CodeStuck, fmt.Sprintf("the tab %s has not answered for %v, as its page is hung or its site is silent",
			t.watcher.target, StallPatience)), true
	}
	return answer, false
}

// turnAway answers what newcomers sent before an obstacle arose. A command that the browser has and that may still
// take effect stays unanswered, since an error would deny that.
func (h *Hub) turnAway() {
	for _, s := range h.sessions {
		for id := range s.calls {
			c := &Command{Method: h.calls[id].method}
			if answer, blocked := h.obstacle(s, c); blocked && c.Method != probeMethod && harmless.MatchString(c.Method) {
				answer.ID = id
				h.answer(answer)
			}
		}
		s.held = slices.DeleteFunc(s.held, func(r request) bool {
			answer, blocked := h.obstacle(s, r.Command)
			if !blocked || closesDialog(r.Command) && !h.mayCloseUnknownDialog(s, r.Command) {
				return false
			}
			if closesDialog(r.Command) {
				s.leaving--
			}
			r.answered(answer)
			return true
		})
		h.advance(s)
	}
}

// carrier returns the session in which the browser is to get a command. Only one that heard a dialog open can answer it.
func (h *Hub) carrier(s *session, c *Command) *session {
	if s.newcomer && c.Method == "Page.handleJavaScriptDialog" {
		if asking := h.tabWithDialogOver(s); asking != nil {
			return asking.watcher
		}
	}
	return s
}
