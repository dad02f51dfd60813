package devtools

import (
	"maps"
	"regexp"
	"strings"
)

// window is how many input events and scripts may wait in the browser for one target. What waits in the hub can be
// dropped at a takeover; what waits in the browser cannot.
const window = 8

// probeMethod changes nothing, and a target's main thread answers it in its turn. Its answer therefore proves that
// the commands before it have run, even one that answers only when a promise resolves, which may be never.
const probeMethod = "Runtime.getIsolateId"

// effect says how the hub learns that a command has taken effect.
type effect struct {
	byAnswer  bool // it does not queue with probes, so only its own answer shows that it has run
	paced     bool // it counts towards the window
	passive   bool // its answer may come before the page has acted on it, so a probe must follow
	navigates bool
	probed    bool // the page has answered a probe that was sent after it
	plays     bool // it is a gesture, of which the browser gets one at a time
}

var (
	// harmless commands only look, or set up a session, so nobody need wait for them.
	harmless = regexp.MustCompile(`\.(enable$|disable$|get|capture|describe|query|release|resolve|runIfWaiting|attach|detach|setAutoAttach|screencastFrameAck)`)
	// urgent commands may be what a blocked page is waiting for, so they pass those that are held.
	urgent = regexp.MustCompile(`^(Fetch\.|Target\.|Debugger\.(resume|step|pause)|Runtime\.(terminateExecution|runIfWaiting)|` +
		`Network\.continueIntercepted|Page\.(handleJavaScriptDialog|stopLoading|close|crash|screencastFrameAck))`)
	scrolling = regexp.MustCompile(`Touch|Gesture`)
)

// effectOf reports false for a command that cannot change what a person sees or types into.
func (s *session) effectOf(c *Command) (effect, bool) {
	switch c.Method {
	case "Runtime.evaluate", "Runtime.callFunctionOn", "Runtime.runScript":
		return effect{paced: true}, true
	case "Target.createTarget", "Target.createBrowserContext", "Target.disposeBrowserContext", "Autofill.trigger":
		return effect{byAnswer: true}, true
	}
	if navigates(c) {
		return effect{byAnswer: true, passive: true, navigates: true}, true
	}
	if strings.HasPrefix(c.Method, "Input.") {
		passive := scrolling.MatchString(c.Method) || c.Text("type") == "mouseWheel"
		return effect{byAnswer: true, paced: true, passive: passive, plays: gestureSeconds(c) > 0}, true
	}
	// A worker that is not running answers nothing, not even a probe.
	return effect{}, !harmless.MatchString(c.Method) && !strings.HasSuffix(s.kind, "worker")
}

func navigates(c *Command) bool {
	return c.Method == "Page.navigate" || c.Method == "Page.reload" || c.Method == "Page.navigateToHistoryEntry"
}

func (s *session) noteAnswer(id int64) {
	if e := s.due[id]; e.passive {
		s.due[id] = effect{paced: e.paced}
	} else {
		delete(s.due, id)
	}
}

func (h *Hub) enqueue(s *session, r request) {
	if urgent.MatchString(r.Method) {
		h.issue(s, r)
	} else {
		s.held = append(s.held, r)
		if closesDialog(r.Command) {
			s.leaving++
		}
	}
	h.advance(s)
}

func (h *Hub) issue(s *session, r request) {
	id := h.send(h.carrier(s, r.Command), r.Command, r.answered)
	if e, matters := s.effectOf(r.Command); matters {
		s.due[id] = e
	}
}

// advance gives the browser the held commands that the page can take, and keeps a probe behind those that need one.
// Probing at once, and not at a takeover, keeps a dialog that opens later from hiding that a command has long run.
func (h *Hub) advance(s *session) {
	for len(s.held) > 0 && s.hasRoom(s.held[0].Command) && !h.behindDialog(s, s.held[0].Command) && !h.mayCloseUnknownDialog(s, s.held[0].Command) {
		if closesDialog(s.held[0].Command) {
			s.leaving--
		}
		h.issue(s, s.held[0])
		s.held[0], s.held = request{}, s.held[1:]
	}
	if !s.probing && s.count(needsProbe) > 0 {
		h.probe(s)
	}
}

func (h *Hub) advanceAll() {
	for _, s := range h.sessions {
		h.advance(s)
	}
}

func (s *session) hasRoom(c *Command) bool {
	e, _ := s.effectOf(c)
	return !e.paced || s.crashed || s.count(isPaced) < window && (!e.plays || s.count(isGesture) == 0)
}

// count returns how many of the commands that are due have such an effect.
func (s *session) count(is func(effect) bool) (n int) {
	for _, e := range s.due {
		if is(e) {
			n++
		}
	}
	return n
}

func isPaced(e effect) bool      { return e.paced }
func isInput(e effect) bool      { return e.paced && e.byAnswer }
func needsProbe(e effect) bool   { return !e.byAnswer }
func needsPage(e effect) bool    { return e.paced || !e.byAnswer }
func isGesture(e effect) bool    { return e.plays }
func isNavigation(e effect) bool { return e.navigates }

func (h *Hub) probe(s *session) {
	ahead := maps.Clone(s.due)
	s.probing = true
	h.send(s, NewCommand(probeMethod, nil), func(Message) {
		s.probing = false
		for id, then := range ahead {
			if now, due := s.due[id]; needsProbe(then) {
				delete(s.due, id)
			} else if due {
				now.probed = true
				s.due[id] = now
			}
		}
	})
}
