package edge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"time"

	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/wait"
	"github.com/screenrelay/screenrelay/relay"
)

const (
	// silenceLimit is three of the origin's heartbeats.
	silenceLimit = 1500 * time.Millisecond
	// abandonAfter is when a silent connection is presumed dead.
	abandonAfter = 10 * time.Second
	retryAfter   = 500 * time.Millisecond
)

var errSilent = errors.New("they have stopped coming")

// News is what the origin last said of its screen.
type News struct {
	relay.OriginReport
	Help client.Help
}

// Follow calls tell with each piece of news until ctx ends. Without events the screen is stale, and the last
// known holder stands: a lost link is no hand-back.
func (o *Origin) Follow(ctx context.Context, tell func(News)) {
	heard, lost := make(chan News), make(chan error)
	go func() {
		defer close(lost)
		for ctx.Err() == nil {
			lost <- o.listen(ctx, heard)
			_ = wait.For(ctx, retryAfter) // the loop looks at ctx
		}
	}()
	var news News
	doubt := func(cause error) {
		news.Freshness, news.Err = relay.Stale, fmt.Errorf("no events from the origin: %w", cause)
	}
	for silence := time.NewTimer(silenceLimit); ; {
		select {
		case news = <-heard:
			silence.Reset(silenceLimit)
		case <-silence.C:
			doubt(errSilent)
		case err, more := <-lost:
			if !more {
				return
			}
			silence.Stop()
			doubt(err)
		}
		if ctx.Err() == nil {
			tell(news)
		}
	}
}

// listen reads one stream of events, and returns why it ended.
func (o *Origin) listen(ctx context.Context, heard chan<- News) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	abandon := time.AfterFunc(abandonAfter, func() { cancel(errSilent) })
	defer abandon.Stop()
	err := o.screen.Follow(ctx, func(state client.State) {
		if news, err := newsOf(state); err != nil {
			cancel(err)
		} else {
			abandon.Reset(abandonAfter)
			heard <- news
		}
	})
	// Viewers are shown this error, so it leaves out the origin's own words, which may name other screens.
	if refusal, ok := errors.AsType[client.Error](err); ok {
		return fmt.Errorf("its events route answered HTTP %d %s", refusal.Status, http.StatusText(refusal.Status))
	}
	if errors.Is(err, io.EOF) {
		err = errors.New("it ended them")
	}
	return cmp.Or(context.Cause(ctx), err)
}

func newsOf(state client.State) (News, error) {
	news, lease := News{Help: state.Help}, state.Lease
	switch news.Freshness = relay.Freshness(state.Freshness.State); news.Freshness {
	case relay.Live:
	case relay.Stale, relay.Offline:
		news.Err = errors.New("at the origin: " + cmp.Or(state.Freshness.Error, "the screen is not answering"))
	default:
		return News{}, errors.New("it sent a state without a known freshness")
	}
	news.Lease = relay.Lease{
		Human: lease.Holder != client.Agent, ViewerHash: string(lease.ViewerHash), Name: lease.Name, Reason: lease.Reason, Private: lease.Private,
		Since: time.UnixMilli(int64(math.Round(lease.Since * 1e3))), Epoch: lease.Epoch, Damage: lease.Damage, Settling: lease.Settling,
	}
	return news, nil
}
