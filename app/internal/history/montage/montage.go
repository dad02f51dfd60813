// Package montage cuts recorded pictures into shots to be played: at a speed, at a bounded rate, and without the dull parts.
package montage

import (
	"cmp"
	"context"
	"image"
	"io"
	"time"

	"github.com/screenrelay/screenrelay/app/internal/history/playback"
	"github.com/screenrelay/screenrelay/rfb"
)

const (
	// longestShot divides a picture that stays, so that a clock beside it keeps running and a link never falls silent.
	longestShot = time.Second
	// An absence plays for at least this long, so that its card can be read, and for one shot at most.
	shortestAbsence = 500 * time.Millisecond
	// skipStride is how many blinks one call of Next skips, which bounds its work.
	skipStride = 256
)

// A Source is a place in recordings, as a playback.Cursor is.
type Source interface {
	Now() playback.Moment
	Picture() *rfb.Picture
	Peek() (_ playback.Moment, more bool)
	Next(context.Context) (playback.Moment, error)
}

// Options say what to play, and how.
type Options struct {
	Since     time.Time // where the source stands
	Until     time.Time // zero for the end of the recordings
	Speed     float64
	Interval  time.Duration // of playing; each shot lasts a multiple of it
	SkipStill bool
}

// A Shot is one picture, or the lack of one, for a time of the playing.
type Shot struct {
	Start, Length time.Duration // of playing; the length is 0 for a report of progress through a still stretch
	At            time.Time     // the recorded time at its start
	Since, Next   time.Time     // when the picture appeared, and when it gave way; Next is zero if it has yet to
	Final         bool          // what follows the picture is an absence, or nothing yet
	Absent        playback.Absence
	Picture       *rfb.Picture    // nil if absent; valid until the next shot
	Changed       image.Rectangle // from the shot before
}

// A Montage makes shots, each beginning where the one before ends.
type Montage struct {
	Options
	source    Source
	at        time.Time     // of the next shot
	played    time.Duration // before it
	over      bool
	changed   image.Rectangle
	still     stillness
	stillFrom time.Time // when the last news has lingered long enough
}

// New returns the montage of what follows in a source.
func New(source Source, o Options) *Montage {
	m := &Montage{Options: o, source: source, at: o.Since}
	m.note(o.Since, true)
	return m
}

// Next returns io.EOF after the last shot.
func (m *Montage) Next(ctx context.Context) (Shot, error) {
	if m.over {
		return Shot{}, m.ending(ctx)
	}
	if err := m.catchUp(ctx); err != nil {
		return Shot{}, err
	}
	for skipped := 0; m.dull(); skipped++ {
		if skipped == skipStride {
			return m.shot(0), nil
		}
		m.at, _ = m.limit()
		if err := m.catchUp(ctx); err != nil {
			return Shot{}, err
		}
	}
	limit, last := m.limit()
	absent := m.source.Now().Absent
	if m.over = last; last && absent == playback.Gap && m.played > 0 {
		return Shot{}, m.ending(ctx) // the recordings end on their last picture
	}
	length := time.Duration(float64(limit.Sub(m.at)) / m.Speed)
	if absent != "" {
		shot := m.shot(min(max(length, shortestAbsence), longestShot))
		m.at, m.over = limit, last || limit.Equal(m.Until)
		return shot, nil
	}
	shot := m.shot(max(min(length, longestShot), 1))
	if m.at = m.at.Add(time.Duration(float64(shot.Length) * m.Speed)); m.pastTheEnd(m.at) {
		m.at = m.Until
	}
	return shot, nil
}

// ending tells a source that has ended from one that has failed.
func (m *Montage) ending(ctx context.Context) (err error) {
	if _, more := m.source.Peek(); !more {
		_, err = m.source.Next(ctx)
	}
	return cmp.Or(err, io.EOF)
}

func (m *Montage) pastTheEnd(t time.Time) bool { return !m.Until.IsZero() && t.After(m.Until) }

// limit is when the present picture gives way or the span ends. If that has come, the next shot is the last.
func (m *Montage) limit() (_ time.Time, reached bool) {
	switch next, more := m.source.Peek(); {
	case !more && next.Absent == playback.Gap:
		return m.at, true
	case m.pastTheEnd(next.At):
	case more:
		return next.At, false
	default:
		m.Until = next.At // once, or the playing would follow the live screen
	}
	if m.pastTheEnd(m.at) {
		m.at = m.Until
	}
	return m.Until, m.at.Equal(m.Until)
}

func (m *Montage) dull() bool {
	_, reached := m.limit()
	return m.SkipStill && !reached && m.source.Now().Absent == "" && !m.at.Before(m.stillFrom)
}

// catchUp brings the source to the next shot's time. It stops short at an absence, and at the picture before
// one: no speed may hide either.
func (m *Montage) catchUp(ctx context.Context) error {
	for {
		next, more := m.source.Peek()
		if !more || next.At.After(m.at) {
			return context.Cause(ctx)
		}
		if unshown := !m.changed.Empty(); unshown && next.Absent != "" {
			m.at, m.stillFrom = next.At.Add(-time.Millisecond), next.At
			return nil
		}
		wasAbsent := m.source.Now().Absent != ""
		moment, err := m.source.Next(ctx)
		if err != nil {
			return err
		}
		if moment.Absent != "" {
			m.at = moment.At
			return nil
		}
		m.note(m.at, wasAbsent)
	}
}

// note takes in the source's picture, which is first shown at a time.
func (m *Montage) note(shown time.Time, whole bool) {
	p, changed := m.source.Picture(), m.source.Now().Changed
	if p == nil {
		return
	}
	if whole {
		changed = p.Bounds()
	}
	m.changed = m.changed.Union(changed).Intersect(p.Bounds())
	if m.SkipStill && (m.still.isNews(p, changed) || whole) {
		m.stillFrom = shown.Add(linger)
	}
}

func (m *Montage) shot(length time.Duration) Shot {
	now := m.source.Now()
	shot := Shot{
		Start: m.played, Length: (length + m.Interval - 1).Truncate(m.Interval), At: m.at, Since: now.At,
		Absent: now.Absent, Picture: m.source.Picture(), Changed: m.changed,
	}
	next, more := m.source.Peek()
	if shot.Final = !more || next.Absent != ""; more {
		shot.Next = next.At
	}
	m.played, m.changed = m.played+shot.Length, image.Rectangle{}
	return shot
}
