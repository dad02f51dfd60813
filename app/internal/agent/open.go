package agent

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/screenrelay/screenrelay/app/internal/devtools"
	"github.com/screenrelay/screenrelay/client"
)

// frontPatience bounds what the browser answers without any page.
const frontPatience = 5 * time.Second

var errSilentBrowser = fmt.Errorf("the browser has not answered for %v", frontPatience)

func planOpenURL(p *performer, a client.Action) (step, error) {
	address, err := pageAddress(a.URL)
	return func(ctx context.Context, result *client.Result) (err error) {
		if result.URL, err = p.agent.browser.show(ctx, p.epoch, address); errors.Is(err, ErrDialogOpen) {
			return fmt.Errorf("%w; take a screenshot and answer it", err)
		}
		return err
	}, err
}

// frontURL returns the address of the tab in front, or "" if no browser runs.
func (b *browser) frontURL(ctx context.Context, epoch uint64) (string, error) {
	if !b.desktop.HasBrowser() {
		return "", nil
	}
	ctx, cancel := context.WithTimeoutCause(ctx, frontPatience, errSilentBrowser)
	defer cancel()
	var tab *frontTab
	e, err := b.errandIfRunning(ctx, epoch)
	if err == nil {
		defer e.end()
		tab, err = e.front(ctx)
	}
	switch {
	case errors.Is(err, devtools.ErrNoHub), errors.Is(err, devtools.ErrHungUp):
		return "", nil
	case tab == nil:
		return "", err
	}
	return tab.URL, nil
}

// awaitNewPage waits a while for a page that a DevTools client has opened to take input. The client hears that it has
// loaded before that.
func (b *browser) awaitNewPage(ctx context.Context, epoch uint64) {
	if !b.navigated.Swap(false) {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, frontPatience)
	defer cancel()
	e, err := b.errandIfRunning(ctx, epoch)
	if err != nil {
		return // so there is no such page
	}
	defer e.end()
	if tab, _ := e.front(ctx); tab != nil && e.call(ctx, tab.session, "Page.getFrameTree", nil, nil) == nil {
		e.awaitKeys(ctx, tab)
	}
}

// show opens an address in the tab in front, and returns the one that the tab then has.
func (b *browser) show(ctx context.Context, epoch uint64, address string) (string, error) {
	e, err := b.beginErrand(ctx, epoch)
	if err != nil {
		return "", err
	}
	defer e.end()
	v, err := e.beginVisit(ctx)
	if err != nil {
		return "", err
	}
	if err := v.navigate(ctx, address); err != nil {
		return "", err
	}
	v.awaitPage(ctx)

	ctx, cancel := context.WithTimeoutCause(ctx, frontPatience, errSilentBrowser)
	defer cancel()
	var now struct{ TargetInfo target }
	if err = e.call(ctx, "", "Target.getTargetInfo", params{"targetId": v.tab.TargetID}, &now); isRefusal(err) {
		return "", nil // the page has closed its tab
	}
	return now.TargetInfo.URL, err
}
