package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/screenrelay/screenrelay/app/internal/devtools"
	"github.com/screenrelay/screenrelay/internal/wait"
)

const (
	// tabPatience bounds awaitTabs, since a tab may be hung or its site silent.
	tabPatience = 5 * time.Second
	tabRetry    = 20 * time.Millisecond
)

// OnDialog is what a DevTools client wants done about a dialog that is open as it connects. By default it is refused.
type OnDialog string

const (
	acceptDialog  OnDialog = "accept"
	dismissDialog OnDialog = "dismiss"
	keepDialog    OnDialog = "keep"
)

// Check refuses an unknown wish.
func (o OnDialog) Check() error {
	if o != "" && o != acceptDialog && o != dismissDialog && o != keepDialog {
		return badInput("dialog must be %s, %s or %s", acceptDialog, dismissDialog, keepDialog)
	}
	return nil
}

// awaitTabs waits until every tab has its first document. Chromium may never tell a session that attaches earlier of that
// navigation, and Playwright's connectOverCDP then hangs. It asks in a session of its own, so that no client gets a late answer.
func (b *browser) awaitTabs(ctx context.Context, epoch uint64, onDialog OnDialog) error {
	e, err := b.beginErrand(ctx, epoch)
	if err != nil {
		return err
	}
	defer e.end()
	patience, cancel := context.WithTimeout(ctx, tabPatience)
	defer cancel()
	for sessions := map[string]string{}; ; {
		found := e.survey(patience, sessions, onDialog != keepDialog)
		if found.dialog != nil && onDialog != "" {
			_ = e.call(patience, found.session, "Page.handleJavaScriptDialog", params{"accept": onDialog == acceptDialog}, nil) // the next survey tells
		} else if found.dialog != nil {
			return fmt.Errorf("%w; answer it on the screen, or connect with dialog=accept, dialog=dismiss or dialog=keep in the URL's query", found.dialog)
		}
		if found.ready || wait.For(patience, tabRetry) != nil {
			return context.Cause(ctx)
		}
	}
}

// A finding is the state of the tabs.
type finding struct {
	ready   bool  // each has a document, or is known not to answer
	dialog  error // that blocks one of them
	session string
}

// survey asks all tabs at once, so that a hung one hides no other's dialog. sessions keeps those it attaches, by target.
func (e *errand) survey(ctx context.Context, sessions map[string]string, mindDialogs bool) finding {
	tabs, err := e.targets(ctx, "page")
	if err != nil || len(tabs) == 0 { // the browser answers before the first window
		return finding{}
	}
	for _, tab := range tabs {
		if sessions[tab.TargetID] == "" {
			if sessions[tab.TargetID], err = e.attach(ctx, tab.TargetID); err != nil {
				return finding{}
			}
		}
	}
	before := e.lastID
	for _, tab := range tabs {
		if e.send(sessions[tab.TargetID], "Page.getFrameTree", nil) != nil {
			return finding{}
		}
	}
	ready := true
	for range tabs {
		answer, err := e.await(ctx, func(m devtools.Message) bool { return m.ID > before })
		if err != nil {
			return finding{}
		}
		var page struct {
			FrameTree struct{ Frame struct{ URL string } }
		}
		switch err := decode(answer, &page); {
		case errors.Is(err, ErrDialogOpen) && mindDialogs:
			return finding{dialog: err, session: answer.SessionID}
		case err == nil && cmp.Or(page.FrameTree.Frame.URL, ":") == ":":
			ready = false
		}
	}
	return finding{ready: ready}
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
