package agent

import "context"

// BrowserVersion is what the browser says of itself.
type BrowserVersion struct{ Product, ProtocolVersion, UserAgent, JSVersion string }

// BrowserVersion starts the browser if need be.
func (a *Agent) BrowserVersion(ctx context.Context) (BrowserVersion, error) {
	return fenced(ctx, a, nil, func(ctx context.Context, epoch uint64) (version BrowserVersion, err error) {
		if _, err := liveSize(ctx, a.screen); err != nil {
			return version, err
		}
		e, err := a.browser.beginErrand(ctx, epoch)
		if err != nil {
			return version, err
		}
		defer e.end()
		err = e.call(ctx, "", "Browser.getVersion", nil, &version)
		return version, err
	})
}
