package agent

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/screenrelay/screenrelay/app/internal/devtools"
)

// What keeps a tab from answering.
var (
	ErrDialogOpen = errors.New("a dialog is in the way")
	ErrTabStuck   = errors.New("a tab is stuck")
	// A page that prints answers commands but settles no promise, so the hub cannot tell.
	errPrinting = fmt.Errorf("%w: a print preview is open", ErrDialogOpen)
)

// Wishes say what a DevTools client wants done about tabs that cannot answer as it connects. Without them it is refused.
type Wishes struct{ Dialog, Stuck string }

const keep = "keep"

func (w Wishes) check() error {
	switch {
	case !slices.Contains([]string{"", "accept", "dismiss", keep}, w.Dialog):
		return badInput("dialog must be accept, dismiss or keep")
	case !slices.Contains([]string{"", "close", keep}, w.Stuck):
		return badInput("stuck must be close or keep")
	}
	return nil
}

// An obstacle is a tab that cannot answer, with an errand's session in it.
type obstacle struct {
	err             error
	target, session string
}

// clear does as the client wishes, or returns its refusal. The next survey tells whether that has worked.
func (e *errand) clear(ctx context.Context, o *obstacle, wishes Wishes) error {
	stuck, printing := errors.Is(o.err, ErrTabStuck), errors.Is(o.err, errPrinting)
	switch {
	case stuck && wishes.Stuck == "":
		return fmt.Errorf("%w; close it on the screen, or connect with stuck=close or stuck=keep in the URL's query", o.err)
	case stuck:
		_ = e.send("", "Target.closeTarget", params{"targetId": o.target})
		// Asking again would only begin Chromium's own wait for the page anew.
		_, _ = e.await(ctx, func(m devtools.Message) bool {
			return m.Method == "Target.detachedFromTarget" && bytes.Contains(m.Params, []byte(o.session))
		})
	case printing && wishes.Dialog != "dismiss":
		return fmt.Errorf("%w; close it on the screen, or connect with dialog=dismiss or dialog=keep in the URL's query", o.err)
	case printing: // as its Cancel button does; neither Target.closeTarget nor a key closes it
		_ = e.call(ctx, o.session, "Runtime.evaluate", params{"expression": `chrome.send("dialogClose")`}, nil)
	case wishes.Dialog == "":
		return fmt.Errorf("%w; answer it on the screen, or connect with dialog=accept, dialog=dismiss or dialog=keep in the URL's query", o.err)
	default:
		_ = e.call(ctx, o.session, "Page.handleJavaScriptDialog", params{"accept": wishes.Dialog == "accept"}, nil)
	}
	return nil
}
