package devtools

import (
	"encoding/json"
	"strings"
	"time"
)

// A tab is what the hub knows of a page through a session of its own. A client's session would not do: Chromium
// tells of a dialog only as it opens, and only to those who have asked.
type tab struct {
	watcher      *session
	thread       string // pages that share one are blocked together
	dialog       dialog // the one that is open
	botNavigates bool   // it is being replaced, and that began in the bot's turn

	stall            *time.Timer // set while it owes an answer
	stalled, crashed bool
	unheard          bool // it is older than the hub and has yet to answer, so it may show a dialog that nobody was told of

	itinerary
}

// watchTabs does without Target.setAutoAttach, under which Chromium pauses every popup and its opener.
func (h *Hub) watchTabs() {
	h.send(h.own, NewCommand("Target.setDiscoverTargets", map[string]any{"discover": true}), func(Message) { h.joined = true })
}

func (h *Hub) watch(target string) {
	older := !h.joined
	h.opened[target], h.departures[target] = time.Now(), departure{at: time.Now()}
	if older {
		h.opened[target], h.departures[target] = h.launched, departure{}
	}
	h.send(h.own, attachment(target), func(m Message) {
		t := &tab{watcher: newSession(nil, nil), unheard: older}
		if t.watcher.id = detailsOf(m.Result).SessionID; t.watcher.id == "" {
			return // it has closed
		}
		t.watcher.target, h.tabs[target] = target, t
		h.send(t.watcher, NewCommand("Page.enable", nil), nil)
		h.findThread(t)
		h.followTab(t)
	})
}

func attachment(target string) *Command {
	return NewCommand("Target.attachToTarget", map[string]any{"targetId": target, "flatten": true})
}

// observe takes an event that is no client's.
func (h *Hub) observe(m Message) {
	if m.SessionID == "" {
		h.observeBrowser(m.Method, detailsOf(m.Params))
		return
	}
	for _, t := range h.tabs {
		if t.watcher.id == m.SessionID {
			d := detailsOf(m.Params)
			h.observeTab(t, m.Method, d)
			h.followFrames(t, m.Method, d)
		}
	}
}

func (h *Hub) observeBrowser(event string, d details) {
	switch info := d.TargetInfo; event {
	case "Target.targetCreated":
		if info.Type == "page" {
			h.followPrerender(info)
			h.watch(info.TargetID)
		}
	case "Target.detachedFromTarget":
		if t := h.tabs[d.TargetID]; t != nil && t.watcher.id == d.SessionID {
			delete(h.tabs, d.TargetID)
			h.failCalls(t.watcher)
			t.stopWaiting()
			h.closeDialog(t)
		}
	case "Target.targetInfoChanged":
		if h.followPrerender(info); IsPrintPreview(info.URL) {
			h.previews[info.TargetID] = true
		} else {
			delete(h.previews, info.TargetID)
		}
	case "Target.targetDestroyed":
		delete(h.previews, d.TargetID)
		delete(h.prerendered, d.TargetID)
		h.forgetFrame(d.TargetID)
	case "Browser.downloadWillBegin", "Browser.downloadProgress":
		h.followDownload(d)
	}
}

// IsPrintPreview reports whether a target with that address is one.
func IsPrintPreview(url string) bool { return strings.HasPrefix(url, "chrome://print/") }

func (h *Hub) observeTab(t *tab, event string, d details) {
	switch top := d.FrameID == t.watcher.target || d.Frame.ID == t.watcher.target; {
	case event == "Page.javascriptDialogOpening":
		t.dialog = d.dialog
		h.turnAway()
	case event == "Page.javascriptDialogClosed":
		h.closeDialog(t)
	case event == "Inspector.targetCrashed":
		t.crashed, t.unheard = true, false
		h.closeDialog(t)
		h.turnAway()
	case event == "Inspector.targetReloadedAfterCrash":
		t.crashed = false
		h.expectAnswer(t)
		h.findThread(t)
	case !top:
	case event == "Page.frameStartedNavigating":
		t.botNavigates = h.botsTurn
		h.findThread(t) // Chromium keeps this for the new page, which thus answers before it can open a dialog
	case event == "Page.frameNavigated":
		t.botNavigates = false
		h.findThread(t)
	case event == "Page.frameStoppedLoading":
		t.botNavigates = false
	}
}

// findThread also learns whether the tab answers.
func (h *Hub) findThread(t *tab) {
	if t.stall == nil {
		h.expectAnswer(t)
	}
	h.send(t.watcher, NewCommand(probeMethod, nil), func(m Message) {
		var isolate struct{ ID string }
		_ = json.Unmarshal(m.Result, &isolate) // an error leaves it unknown
		if t.thread = isolate.ID; !t.crashed {
			h.noteAnswering(t)
		}
		if t.unheard {
			t.unheard = false
			h.advanceAll()
		}
	})
}

// tabOf returns the tab that a session's page or frame is in, or nil.
func (h *Hub) tabOf(s *session) *tab {
	for s.kind == "iframe" {
		s = s.parent
	}
	return h.tabs[s.target]
}
