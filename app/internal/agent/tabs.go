package agent

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/screenrelay/screenrelay/app/internal/devtools"
	"github.com/screenrelay/screenrelay/internal/wait"
)

const (
	// tabPatience bounds the wait for a tab's first document, since its site may be silent.
	tabPatience = 5 * time.Second
	tabRetry    = 20 * time.Millisecond
)

// awaitTabs waits until every tab has its first document, and refuses a session that a tab would leave hanging. Chromium may
// never tell a session that attaches earlier of that navigation, and Playwright's connectOverCDP then hangs. It asks in a
// session of its own, so that no client gets a late answer.
func (b *browser) awaitTabs(ctx context.Context, epoch uint64, wishes Wishes) error {
	e, err := b.beginErrand(ctx, epoch)
	if err != nil {
		return err
	}
	defer e.end()
	began, patience := time.Now(), tabPatience
	if wishes.Stuck != keep {
		patience += devtools.StallPatience // within which the hub says whether a tab is stuck
	}
	bounded, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for sessions := map[string]string{}; ; {
		ready, found := e.survey(bounded, sessions, wishes)
		if found != nil {
			if err := e.clear(bounded, found, wishes); err != nil {
				return err
			}
		}
		if ready || found == nil && time.Since(began) > tabPatience {
			return context.Cause(ctx)
		}
		if wait.For(bounded, tabRetry) != nil && found != nil { // a page may open dialogs without end
			return cmp.Or(context.Cause(ctx), found.err)
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
	}
}

// survey reports whether each tab has a document, or else an obstacle that the client does not wish to keep. It asks all tabs
// at once, so that a hung one hides no other's dialog. sessions keeps those that it attaches, by target.
func (e *errand) survey(ctx context.Context, sessions map[string]string, wishes Wishes) (ready bool, found *obstacle) {
	tabs, err := e.targets(ctx, "page")
	if err != nil || len(tabs) == 0 { // the browser answers before the first window
		return false, nil
	}
	targets := map[string]string{} // by session
	for _, tab := range tabs {
		if sessions[tab.TargetID] == "" {
			if sessions[tab.TargetID], err = e.attach(ctx, tab.TargetID); err != nil {
				return false, nil
			}
		}
		if devtools.IsPrintPreview(tab.URL) && wishes.Dialog != keep {
			return false, &obstacle{errPrinting, tab.TargetID, sessions[tab.TargetID]}
		}
		targets[sessions[tab.TargetID]] = tab.TargetID
	}
	before := e.lastID
	for session := range targets {
		if e.send(session, "Page.getFrameTree", nil) != nil {
			return false, nil
		}
	}
	ready = true
	for range targets {
		answer, err := e.await(ctx, func(m devtools.Message) bool { return m.ID > before })
		if err != nil {
			return false, nil
		}
		var page struct {
			FrameTree struct{ Frame struct{ URL string } }
		}
		switch err := decode(answer, &page); {
		case errors.Is(err, ErrDialogOpen) && wishes.Dialog != keep, errors.Is(err, ErrTabStuck) && wishes.Stuck != keep:
			return false, &obstacle{err, targets[answer.SessionID], answer.SessionID}
		case err == nil && cmp.Or(page.FrameTree.Frame.URL, ":") == ":":
			ready = false
		}
	}
	return ready, nil
}

// A target is a tab, or the page in one.
type target struct {
	TargetID, Type, Subtype, URL string
	EmbedderData                 *struct{ TabActive bool } // of a tab in a window, if Chromium is new enough to tell
}

func (e *errand) targets(ctx context.Context, kind string) ([]target, error) {
	var found struct{ TargetInfos []target }
	err := e.call(ctx, "", "Target.getTargets", params{"filter": []params{{"type": kind}}}, &found)
	return found.TargetInfos, err
}
