package edge

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/screenrelay/screenrelay/relay"
)

const (
	// silenceLimit is three of the origin's heartbeats.
	silenceLimit = 1500 * time.Millisecond
	// abandonAfter is when a silent connection is presumed dead.
	abandonAfter = 10 * time.Second
	retryAfter   = 500 * time.Millisecond
	maxEvent     = 1 << 20
)

var errSilent = errors.New("they have stopped coming")

// News is what the origin last said of its screen.
type News struct {
	relay.OriginReport
	HelpReason  string
	HelpAskedAt time.Time
}

// Follow calls tell with each piece of news until ctx ends. Without events the screen is stale, and the last
// known holder stands: a lost link is no hand-back.
func (o *Origin) Follow(ctx context.Context, tell func(News)) {
	heard, lost := make(chan News), make(chan error)
	go func() {
		defer close(lost)
		for ctx.Err() == nil {
			lost <- o.listen(ctx, heard)
			select {
			case <-ctx.Done():
			case <-time.After(retryAfter):
			}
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

// listen reads one stream of events, and returns why it ended. Each heartbeat repeats the last state.
func (o *Origin) listen(ctx context.Context, heard chan<- News) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	abandon := time.AfterFunc(abandonAfter, func() { cancel(errSilent) })
	defer abandon.Stop()
	stream, err := o.open(ctx)
	if err != nil {
		return err
	}
	defer stream.Close()
	lines := bufio.NewScanner(stream)
	lines.Buffer(nil, maxEvent)
	var news News
	for kind := ""; lines.Scan(); {
		field, value, _ := strings.Cut(lines.Text(), ": ")
		switch {
		case field == "event":
			kind = value
		case field == "data" && kind == "state":
			if news, err = parseState(value); err != nil {
				return err
			}
		case field == "" && news.Freshness != "": // the end of an event
			abandon.Reset(abandonAfter)
			heard <- news
		}
	}
	return cmp.Or(lines.Err(), errors.New("it ended them"))
}

func (o *Origin) open(ctx context.Context) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, o.events, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+o.token)
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err // without the URL, whose path viewers need not learn
	}
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		response.Body.Close()
		return nil, fmt.Errorf("its events route answered HTTP %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	}
	return response.Body, nil
}
