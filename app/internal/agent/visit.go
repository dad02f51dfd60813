package agent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/screenrelay/screenrelay/app/internal/devtools"
	"github.com/screenrelay/screenrelay/internal/wait"
)

const (
	sitePatience = 30 * time.Second // for a page to begin, after which open_url fails
	loadPatience = 10 * time.Second // for the rest of it, after which it is shown as it is
	drawPatience = 5 * time.Second  // for its first frames, which a script or a busy machine can hold up
	stopPatience = time.Second
)

// ErrLoadFailed says that the browser could not show an address.
var ErrLoadFailed = errors.New("the page did not load")

var (
	errNoPage    = fmt.Errorf("%w: the site is silent or the tab is hung; try again, or first close the tab with ctrl+w", ErrLoadFailed)
	errLeavePage = fmt.Errorf("%w: the page asks, in a beforeunload dialog, whether to leave it", ErrDialogOpen)
	errOver      = errors.New("the new page has opened a dialog or closed")
)

// takesKeys resolves once the page has the focus and has been drawn. Until then Chromium drops input. One that stays
// hidden is never drawn.
const takesKeys = `new Promise((done) => { let frames = 60;
	const check = () => requestAnimationFrame(document.hasFocus() || !frames-- ? done : check);
	requestAnimationFrame(check); setTimeout(() => document.hidden && done(), 1000) })`

// A visit takes the tab in front to an address.
type visit struct {
	*errand
	tab     *frontTab
	begun   bool // the browser has the site's answer
	loading bool
	over    bool // there is nothing more to wait for
}

func (e *errand) beginVisit(ctx context.Context) (*visit, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, sitePatience, errors.New("the browser has opened no window"))
	defer cancel()
	for {
		if tab, err := e.front(ctx); tab != nil || err != nil {
			v := &visit{errand: e, tab: tab}
			e.onEvent = v.observe
			return v, err
		}
		_ = wait.For(ctx, tabRetry) // the next call reports the end
	}
}

func (v *visit) observe(m devtools.Message) error {
	var event struct{ Type, FrameID, SessionID string }
	_ = json.Unmarshal(m.Params, &event) // some have no parameters
	dialog := m.Method == "Page.javascriptDialogOpening"
	switch {
	case m.Method == "Page.frameStoppedLoading" && event.FrameID == v.tab.TargetID:
		v.loading = false
	case dialog && !v.begun && event.Type == "beforeunload":
		return errLeavePage
	case dialog && !v.begun:
		return fmt.Errorf("%w: the page has just opened its %s dialog", ErrDialogOpen, event.Type)
	case !v.over && v.begun && (dialog || m.Method == "Target.detachedFromTarget" && event.SessionID == v.tab.session):
		v.over = true
		return errOver
	}
	return nil
}

// navigate returns once the tab has the new page.
func (v *visit) navigate(ctx context.Context, address string) error {
	ctx, cancel := context.WithTimeoutCause(ctx, sitePatience, errNoPage)
	defer cancel()
	var outcome struct {
		LoaderID, ErrorText string
		IsDownload          bool
	}
	// These two are not awaited, since a hung page can often still be left.
	err := errors.Join(v.send(v.tab.session, "Page.enable", nil), v.send(v.tab.session, "Page.bringToFront", nil))
	if err == nil {
		err = v.call(ctx, v.tab.session, "Page.navigate", params{"url": address, "transitionType": "typed"}, &outcome)
	}
	sent := err == nil
	v.begun, v.loading = true, outcome.LoaderID != "" && !outcome.IsDownload
	if err == nil && outcome.ErrorText == "" { // Chromium says so even if the process that is to show the page is hung
		err = v.call(ctx, v.tab.session, "Page.getFrameTree", nil, nil)
	}
	switch {
	case v.over, outcome.IsDownload:
		return nil
	case !sent && errors.Is(err, ErrTabStuck):
		return err
	case errors.Is(err, errNoPage), errors.Is(err, ErrTabStuck):
		v.stop(ctx) // or the page could come under the bot's later clicks
		return errNoPage
	case isRefusal(err) && !errors.Is(err, ErrDialogOpen):
		return fmt.Errorf("%w: %w", ErrLoadFailed, err)
	case outcome.ErrorText == "net::ERR_INVALID_AUTH_CREDENTIALS":
		return fmt.Errorf("%w: the site asks for a name and password (%s)", ErrDialogOpen, outcome.ErrorText)
	case outcome.ErrorText != "":
		return fmt.Errorf("%w: %s", ErrLoadFailed, outcome.ErrorText)
	}
	return err
}

func (v *visit) stop(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopPatience)
	defer cancel()
	_ = v.call(ctx, v.tab.session, "Page.stopLoading", nil, nil) // the visit has failed already
}

// awaitPage waits a while for the page to load and to take keys. One that does neither has been shown all the same.
func (v *visit) awaitPage(ctx context.Context) {
	defer func() { v.over = true }()
	ctx, cancel := context.WithTimeout(ctx, loadPatience)
	defer cancel()
	if !v.over {
		_ = v.call(ctx, v.tab.session, "Page.bringToFront", nil, nil) // again, since the address bar may have kept the focus
	}
	for !v.over && v.loading {
		m, err := v.await(ctx, func(m devtools.Message) bool { return m.Method != "" })
		if err != nil || v.observe(m) != nil {
			return
		}
	}
	if !v.over && ctx.Err() == nil {
		v.awaitKeys(ctx, v.tab)
	}
}

func (e *errand) awaitKeys(ctx context.Context, tab *frontTab) {
	ctx, cancel := context.WithTimeout(ctx, drawPatience)
	defer cancel()
	_ = e.call(ctx, tab.session, "Runtime.evaluate", params{"expression": takesKeys, "awaitPromise": true}, nil) // it may never
}
