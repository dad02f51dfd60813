package client

import (
	"context"
	"errors"
	"io"
	"net/http"
	"time"
)

// ShownSinceHeader comes with a recorded picture, and says when that picture appeared.
const ShownSinceHeader = "Screenrelay-Shown-Since"

// A Frame is the screen as it was recorded at some moment.
type Frame struct {
	PNG        []byte
	ShownSince time.Time
}

// Frame returns the exact picture at a moment. In a gap or a takeover it is refused with not_recorded.
func (s Screen) Frame(ctx context.Context, at time.Time) (Frame, error) {
	response, err := s.client.send(ctx, http.MethodGet, withQuery(s.path+"/frame", "at", moment(at)), nil, nil)
	file, err := whole(bodyOf(response, err))
	if err != nil {
		return Frame{}, err
	}
	since, err := time.Parse(time.RFC3339, response.Header.Get(ShownSinceHeader))
	if err != nil {
		return Frame{}, errors.New("the picture came without its time; a proxy must pass on the header " + ShownSinceHeader)
	}
	return Frame{file, since}, nil
}

// A Span is a stretch of time.
type Span struct {
	Start Time `json:"start"`
	End   Time `json:"end"`
}

// A HeldSpan is one takeover, or a time for which a damaged lease locked the bot out.
type HeldSpan struct {
	Span
	Name   string `json:"name,omitempty"`
	Reason string `json:"reason,omitempty"`
	Damage string `json:"damage,omitempty"`
}

// A Timeline sums up a span of a screen's past, which it divides evenly into buckets.
type Timeline struct {
	Start Time `json:"start"`
	End   Time `json:"end"`
	First Time `json:"first,omitzero"` // of all that the journal and the recordings keep
	Last  Time `json:"last,omitzero"`
	Now   Time `json:"now"`

	Recording bool       `json:"recording"` // the screen is set to record
	Recorded  []Span     `json:"recorded"`  // where there is a Frame
	Takeovers []HeldSpan `json:"takeovers"`
	Activity  []int      `json:"activity"` // for each bucket, how much the picture changed, from 0 to 100
	Actions   []int      `json:"actions"`  // for each bucket, the number of the bot's actions
}

// A TimelineQuery chooses a Timeline. The zero value is all that is kept.
type TimelineQuery struct {
	Since, Until time.Time
	Buckets      int // 500 by default, and at most 2,000
}

// Timeline says when the screen was recorded, busy or taken over.
func (s Screen) Timeline(ctx context.Context, q TimelineQuery) (Timeline, error) {
	path := withQuery(s.path+"/timeline", "since", moment(q.Since), "until", moment(q.Until), "buckets", unlessZero(q.Buckets))
	return call[Timeline](ctx, s.client, http.MethodGet, path, nil)
}

// A Pace says how recordings are played. The zero value is as it happened.
type Pace struct {
	Speed     float64 // 1 to 16
	SkipStill bool
}

func (p Pace) after(parameters ...string) []string {
	return append(parameters, "speed", unlessZero(p.Speed), "skip_still", unlessZero(p.SkipStill))
}

// Video returns a span of the recordings as a WebM file, which the relay makes first. A zero until is now.
func (s Screen) Video(ctx context.Context, since, until time.Time, p Pace) (io.ReadCloser, error) {
	return s.client.Open(ctx, http.MethodGet, withQuery(s.path+"/video", p.after("since", moment(since), "until", moment(until))...), nil)
}

// Replay returns the built-in player's stream, whose format may change in any release.
func (s Screen) Replay(ctx context.Context, at time.Time, p Pace) (io.ReadCloser, error) {
	return s.client.Open(ctx, http.MethodGet, withQuery(s.path+"/replay", p.after("at", moment(at))...), nil)
}
