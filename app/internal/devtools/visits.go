package devtools

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"time"
)

const (
	// A new page is asked for its title so often, and for so long.
	titleEvery, titlePatience = 250 * time.Millisecond, 2 * time.Second
	// maxVisits is how many of a tab's visits may wait for their titles.
	maxVisits = 16
)

// A visit is a tab's stay at one address.
type visit struct {
	url, title   string
	arrived      time.Time
	caused       *time.Time // shared with the visit before, if this is only that page renewing itself
	first        bool       // of its tab
	sameDocument bool
}

// An itinerary is what the hub knows of where a tab goes.
type itinerary struct {
	current  *visit   // nil before the first
	untold   []*visit // oldest first
	title    string   // of the last visit that was told
	followed bool     // its events have begun, so a navigation that starts now is a new one
	sent     bool     // a client has sent it somewhere, so a navigation is new even before it is followed
	asking   bool     // for titles
}

// followTab catches up on a tab, which may have come to its first page before the hub could attach.
func (h *Hub) followTab(t *tab) {
	h.send(t.watcher, NewCommand("Page.getFrameTree", nil), func(m Message) {
		t.followed = true
		if address := detailsOf(m.Result).FrameTree.Frame.address(); t.current == nil && !isEmptyPage(address) {
			h.arrive(t, address, false)
		}
	})
}

var emptyPage = regexp.MustCompile(`^(:?|about:blank|chrome://new-?tab[\w-]*/)$`)

func isEmptyPage(address string) bool { return emptyPage.MatchString(address) }

// followFrames takes an event of a tab's page.
func (h *Hub) followFrames(t *tab, event string, d details) {
	switch top := t.watcher.target; event {
	case "Page.frameStartedNavigating":
		if (t.followed || t.sent) && !strings.HasSuffix(strings.ToLower(d.NavigationType), "samedocument") {
			h.departures[d.FrameID] = departure{time.Now(), d.URL}
		}
	case "Page.frameAttached":
		h.opened[d.FrameID] = h.opened[top]
	case "Page.frameStoppedLoading":
		h.forgetDeparture(d.FrameID)
	case "Page.frameDetached":
		h.forgetFrame(d.FrameID)
	case "Page.frameNavigated":
		if d.Frame.ID == top {
			h.arrive(t, d.Frame.address(), false)
		}
		delete(h.departures, d.Frame.ID)
	case "Page.navigatedWithinDocument":
		if d.FrameID == top && (t.current == nil || t.current.url != d.URL) {
			h.arrive(t, d.URL, true)
		}
	case "Page.loadEventFired":
		if len(t.untold) > 0 {
			h.askTitles(t, func() {})
		}
	}
}

var (
	query       = regexp.MustCompile(`^([^?#]*)\?[^#]*`)
	credentials = regexp.MustCompile(`^(\w+://)[^/?#]*@`)
)

func (h *Hub) arrive(t *tab, address string, sameDocument bool) {
	v := &visit{url: address, arrived: time.Now(), caused: new(time.Now()), first: t.current == nil, sameDocument: sameDocument}
	switch {
	case !v.first && !t.sent && query.ReplaceAllString(address, "$1") == query.ReplaceAllString(t.current.url, "$1"):
		v.caused = t.current.caused // or a page that a person has left open would be told when it next refreshes
	case !sameDocument || v.first:
		*v.caused = h.departed(t.watcher.target)
	}
	t.current, t.sent = v, false
	if v.first && isEmptyPage(address) || IsPrintPreview(address) || h.prerendered[t.watcher.target] {
		return
	}
	if t.untold = append(t.untold, v); len(t.untold) > maxVisits {
		t.untold = slices.Delete(t.untold, maxVisits-1, maxVisits) // the first and the last tell the most
	}
	if !t.asking {
		h.keepAsking(t)
	}
}

// followPrerender takes the showing of a page that was loaded in advance for the arrival there.
func (h *Hub) followPrerender(info targetInfo) {
	if info.Subtype == "prerender" {
		h.prerendered[info.TargetID] = true
	} else if h.prerendered[info.TargetID] {
		delete(h.prerendered, info.TargetID)
		if t := h.tabs[info.TargetID]; t != nil {
			t.current = nil
			h.arrive(t, info.URL, false)
		}
	}
}

func (h *Hub) keepAsking(t *tab) {
	if t.asking = len(t.untold) > 0; t.asking {
		h.after(titleEvery, func() { h.askTitles(t, func() { h.keepAsking(t) }) })
	}
}

// A history is a tab's list for Back and Forward. The browser keeps it, so no page notices the asking, and it has no
// title for a page without one, where a target has the address in its place.
type history struct {
	CurrentIndex int
	Entries      []historyEntry
}

type historyEntry struct{ URL, Title, TransitionType string }

// restored reports whether a tab that has only just begun was brought back from an earlier life, as Chromium marks that.
func (l history) restored() bool {
	return slices.ContainsFunc(l.Entries, func(e historyEntry) bool { return e.TransitionType == "reload" })
}

func (l history) find(address string) (found historyEntry) {
	for i, entry := range l.Entries {
		if credentials.ReplaceAllString(entry.URL, "$1") == credentials.ReplaceAllString(address, "$1") && (found.URL == "" || i <= l.CurrentIndex) {
			found = entry
		}
	}
	return found
}

func (h *Hub) askTitles(t *tab, then func()) {
	h.send(t.watcher, NewCommand("Page.getNavigationHistory", nil), func(m Message) {
		var list history
		_ = json.Unmarshal(m.Result, &list) // a tab that has closed has none
		for len(t.untold) > 0 && h.tellVisit(t, t.untold[0], list) {
			t.untold = t.untold[1:]
		}
		then()
	})
}

// tellVisit reports false if the visit is worth a longer wait for its title.
func (h *Hub) tellVisit(t *tab, v *visit, list history) bool {
	if v.first && list.restored() {
		*v.caused = time.Time{} // anyone may have opened its page, at any time
	}
	entry := list.find(v.url)
	v.title = cmp.Or(entry.Title, v.title)
	if titled := v.title != "" && (!v.sameDocument || v.title != t.title); !titled && v == t.current && time.Since(v.arrived) < titlePatience {
		return false
	}
	t.title = v.title
	h.news.publish(newsItem{News{Kind: Navigated, ID: t.watcher.target, URL: v.url, Title: v.title}, *v.caused, *v.caused, v.arrived})
	return true
}
