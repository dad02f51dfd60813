package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/screenrelay/screenrelay/app/internal/devtools"
)

// glancePatience is how long a page has to say whether it is in front.
const glancePatience = 500 * time.Millisecond

// How plainly a page is in front.
const (
	minimised = iota
	hidden
	visible
	focused
)

// A frontTab is the page that a window shows, with an errand's session in it.
type frontTab struct {
	target
	session      string
	window, rank int
}

// front returns the tab in front, or nil if the browser has no window. DevTools does not tell how windows are stacked, so
// their pages are asked, and of those that rank alike it takes the newest window's.
func (e *errand) front(ctx context.Context) (*frontTab, error) {
	tabs, err := e.targets(ctx, "tab")
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(tabs, func(t target) bool { return t.EmbedderData != nil }) {
		tabs = slices.DeleteFunc(tabs, func(t target) bool { return t.EmbedderData == nil || !t.EmbedderData.TabActive })
	}
	var best *frontTab
	for _, tab := range tabs {
		page, err := e.pageIn(ctx, tab)
		if err == nil && page != nil && len(tabs) > 1 {
			err = e.rank(ctx, page)
		}
		switch {
		case page == nil && err == nil, isRefusal(err): // it has closed, or is in no window
		case err != nil:
			return nil, err
		case best == nil || cmp.Or(page.rank-best.rank, page.window-best.window) > 0:
			best = page
		}
	}
	return best, nil
}

// pageIn attaches to a tab's page, which has an id of its own.
func (e *errand) pageIn(ctx context.Context, tab target) (page *frontTab, err error) {
	session, err := e.attach(ctx, tab.TargetID)
	if err != nil {
		return nil, err
	}
	defer func() { e.onEvent = nil }()
	e.onEvent = func(m devtools.Message) error {
		var attached struct {
			SessionID  string
			TargetInfo target
		}
		if m.Method == "Target.attachedToTarget" && m.SessionID == session && json.Unmarshal(m.Params, &attached) == nil &&
			attached.TargetInfo.Type == "page" && attached.TargetInfo.Subtype == "" { // a subtype is a page loaded in advance
			page = &frontTab{target: attached.TargetInfo, session: attached.SessionID}
		}
		return nil
	}
	err = e.call(ctx, session, "Target.setAutoAttach", params{"autoAttach": true, "waitForDebuggerOnStart": false}, nil)
	return page, err
}

func (e *errand) rank(ctx context.Context, page *frontTab) error {
	var window struct {
		WindowID int
		Bounds   struct{ WindowState string }
	}
	if err := e.call(ctx, "", "Browser.getWindowForTarget", params{"targetId": page.TargetID}, &window); err != nil {
		return err
	}
	if page.window = window.WindowID; window.Bounds.WindowState != "minimized" {
		page.rank = e.glanceAt(ctx, page.session)
	}
	return nil
}

func (e *errand) glanceAt(ctx context.Context, session string) (rank int) {
	ctx, cancel := context.WithTimeout(ctx, glancePatience)
	defer cancel()
	var seen struct {
		Result struct {
			Value struct{ Hidden, Focused bool }
		}
	}
	// A script sent to a hung page would keep a takeover settling, so first see that the page answers.
	err := e.call(ctx, session, "Page.getFrameTree", nil, nil)
	if err == nil {
		const script = "({ hidden: document.hidden, focused: document.hasFocus() })"
		err = e.call(ctx, session, "Runtime.evaluate", params{"expression": script, "returnByValue": true}, &seen)
	}
	switch {
	case seen.Result.Value.Hidden:
		return hidden
	case seen.Result.Value.Focused, errors.Is(err, ErrDialogOpen): // a dialog takes the focus
		return focused
	}
	return visible
}
