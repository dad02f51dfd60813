package agent

import (
	"time"

	"golang.org/x/time/rate"
)

// After each action of the bot's, so many entries are noted for one tab and for the whole browser, and then one in each entryGap.
const (
	tabEntries, browserEntries = 20, 100
	entryGap                   = 30 * time.Second
	anyTab                     = ""
)

// An allowance keeps a page that navigates or downloads in a loop from pushing all else out of the journal.
type allowance map[string]*rate.Limiter // by tab

func newAllowance() allowance {
	return allowance{anyTab: rate.NewLimiter(rate.Every(entryGap), browserEntries)}
}

func (a allowance) take(tab string) bool {
	if a[anyTab].Tokens() < 1 {
		return false
	}
	if a[tab] == nil {
		a[tab] = rate.NewLimiter(rate.Every(entryGap), tabEntries)
	}
	return (tab == anyTab || a[tab].Allow()) && a[anyTab].Allow()
}
