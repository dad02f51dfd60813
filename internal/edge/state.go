package edge

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/screenrelay/screenrelay/relay"
)

// state is what an edge reads of a screen's state in docs/api.md.
type state struct {
	Freshness struct {
		State relay.Freshness
		Error string
	}
	Lease struct {
		Holder, Name, Reason, Damage string
		ViewerHash                   string `json:"viewer_hash"`
		Since                        float64
		Epoch                        uint64
		Private, Settling            bool
	}
	Help struct {
		Reason  string
		AskedAt time.Time `json:"asked_at"`
	}
}

func parseState(data string) (News, error) {
	var s state
	if err := json.Unmarshal([]byte(data), &s); err != nil {
		return News{}, fmt.Errorf("it sent a state that cannot be read: %w", err)
	}
	fresh, lease := s.Freshness, s.Lease
	if !slices.Contains([]relay.Freshness{relay.Live, relay.Stale, relay.Offline}, fresh.State) {
		return News{}, errors.New("it sent a state without a known freshness")
	}
	news := News{HelpReason: s.Help.Reason, HelpAskedAt: s.Help.AskedAt}
	news.Freshness = fresh.State
	news.Lease = relay.Lease{
		Human: lease.Holder != "agent", ViewerHash: lease.ViewerHash, Name: lease.Name, Reason: lease.Reason,
		Private: lease.Private, Since: time.UnixMilli(int64(math.Round(lease.Since * 1e3))), Epoch: lease.Epoch, Damage: lease.Damage,
		Settling: lease.Settling,
	}
	if fresh.State != relay.Live {
		news.Err = errors.New("at the origin: " + cmp.Or(fresh.Error, "the screen is not answering"))
	}
	return news, nil
}
