package agent

import (
	"context"

	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/wait"
)

// planOpenBrowser starts the browser if need be, and raises it with the page that it has.
func planOpenBrowser(p *performer, _ client.Action) (step, error) {
	return func(ctx context.Context, result *client.Result) error {
		e, err := p.agent.browser.beginErrand(ctx, p.epoch)
		if err != nil {
			return err
		}
		defer e.end()
		ctx, cancel := context.WithTimeoutCause(ctx, sitePatience, errSilentBrowser)
		defer cancel()
		tab, err := e.front(ctx)
		for ; tab == nil && err == nil; tab, err = e.front(ctx) { // the browser answers before its first window
			_ = wait.For(ctx, tabRetry) // the next call reports the end
		}
		if err != nil {
			return err
		}
		result.URL = tab.URL
		return e.call(ctx, "", "Target.activateTarget", params{"targetId": tab.TargetID}, nil)
	}, nil
}
