package agent

import (
	"context"
	"errors"
	"time"

	"github.com/screenrelay/screenrelay/app/internal/devtools"
	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/wait"
)

// planOpenBrowser starts the browser if need be, and raises it with the page that it has.
func planOpenBrowser(p *performer, _ client.Action) (step, error) {
	return func(ctx context.Context, result *client.Result) (err error) {
		result.URL, err = p.agent.browser.raise(ctx, p.epoch)
		return err
	}, nil
}

// ReadyBrowser returns once the browser shows its first page. It is no action of the bot's.
func (a *Agent) ReadyBrowser(ctx context.Context) error {
	_, err := fenced(ctx, a, nil, a.browser.raise)
	return err
}

func (b *browser) raise(ctx context.Context, epoch uint64) (url string, err error) {
	e, err := b.beginErrand(ctx, epoch)
	if err != nil {
		return "", err
	}
	defer e.end()
	ctx, cancel := context.WithTimeoutCause(ctx, sitePatience, errSilentBrowser)
	defer cancel()
	// The browser answers before its first window, and that before its page. A tab may also stay empty for good.
	tab, err := e.front(ctx)
	for began := time.Now(); err == nil && (tab == nil || tab.URL == "" && time.Since(began) < frontPatience); tab, err = e.front(ctx) {
		_ = wait.For(ctx, tabRetry) // the next call reports the end
	}
	if err != nil {
		return "", err
	}
	if err := e.call(ctx, "", "Target.activateTarget", params{"targetId": tab.TargetID}, nil); err != nil {
		return "", err
	}
	e.awaitDrawing(ctx, tab)
	return tab.URL, nil
}

// awaitDrawing waits a while for a tab to be on the screen. A new window is one blank colour for a moment, during which
// its page already runs and animates, but cannot be pictured.
func (e *errand) awaitDrawing(ctx context.Context, tab *frontTab) {
	ctx, cancel := context.WithTimeout(ctx, frontPatience)
	defer cancel()
	if e.awaitPicture(ctx, tab) == nil {
		_ = e.awaitPicture(ctx, tab) // the first may have come before its frame reached the X server
	}
}

// awaitPicture keeps asking, since Chromium loses or refuses a request that meets a navigation.
func (e *errand) awaitPicture(ctx context.Context, tab *frontTab) error {
	const askEvery = 250 * time.Millisecond
	before := e.lastID
	settles := func(m devtools.Message) bool {
		err := decode(m, nil)
		return m.ID > before && (err == nil || errors.Is(err, ErrDialogOpen) || errors.Is(err, ErrTabStuck))
	}
	for ctx.Err() == nil {
		if err := e.send(tab.session, "Page.captureScreenshot", params{"format": "jpeg", "quality": 0}); err != nil {
			return err
		}
		round, cancel := context.WithTimeout(ctx, askEvery)
		_, err := e.await(round, settles)
		if cancel(); !errors.Is(err, context.DeadlineExceeded) {
			return err
		}
	}
	return ctx.Err()
}
