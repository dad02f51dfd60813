package montage_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/screenrelay/screenrelay/app/internal/history/montage"
	"github.com/screenrelay/screenrelay/app/internal/history/playback"
	"github.com/screenrelay/screenrelay/rfb"
)

// A beat is a moment of a story: a page of one colour, a caret's blink, an absence, or how far it is recorded "so far".
type beat struct {
	second float64
	what   string
}

type story struct {
	began   time.Time
	beats   []beat
	end     error
	now     playback.Moment
	picture *rfb.Picture
}

func seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }

func (s *story) Now() playback.Moment { return s.now }

func (s *story) Picture() *rfb.Picture {
	if s.now.Absent != "" {
		return nil
	}
	return s.picture
}

func (s *story) Peek() (playback.Moment, bool) {
	if len(s.beats) == 0 {
		return s.now, false
	}
	first := s.beats[0]
	next := playback.Moment{At: s.began.Add(seconds(first.second))}
	if len(first.what) > 1 && first.what != "blink" && first.what != "so far" {
		next.Absent = playback.Absence(first.what)
	}
	return next, first.what != "so far"
}

func (s *story) Next(context.Context) (playback.Moment, error) {
	next, more := s.Peek()
	if !more {
		return s.now, cmp.Or(s.end, io.EOF)
	}
	what := s.beats[0].what
	switch s.beats, s.now = s.beats[1:], next; {
	case what == "blink":
		s.now.Changed = image.Rect(9, 9, 10, 10)
		s.picture.Pix[9*s.picture.Size.X+9] ^= 1
	case next.Absent == "":
		s.now.Changed = s.picture.Bounds()
		s.picture.Fill(s.now.Changed, uint32(what[0]))
	}
	return s.now, nil
}

// tell returns each shot as what@recorded+length, in seconds. The story began a minute ago.
func tell(t *testing.T, s story, o montage.Options, until float64) (string, error) {
	s.began, s.picture = time.Now().Add(-time.Minute), rfb.NewPicture(image.Pt(200, 200))
	_, _ = s.Next(t.Context())
	if o.Since, o.Interval = s.began, 100*time.Millisecond; until > 0 {
		o.Until = s.began.Add(seconds(until))
	}
	var told []string
	for m, played := montage.New(&s, o), time.Duration(0); len(told) < 50; {
		shot, err := m.Next(t.Context())
		if err != nil {
			return strings.Join(told, " "), err
		}
		what := string(shot.Absent)
		if shot.Picture != nil {
			what = string(rune(shot.Picture.Pix[0]))
		}
		if shot.Start != played || shot.At.Before(shot.Since) || !shot.Next.IsZero() && !shot.At.Before(shot.Next) {
			t.Errorf("%s does not follow at %v, or is not of its time: %v %v %v %v", what, played, shot.Start, shot.Since, shot.At, shot.Next)
		}
		told, played = append(told, fmt.Sprintf("%s@%g+%g", what, shot.At.Sub(s.began).Seconds(), shot.Length.Seconds())), played+shot.Length
	}
	return strings.Join(told, " "), errors.New("no end")
}

func TestShots(t *testing.T) {
	night := []beat{{0, "a"}}
	for i := range 300 {
		night = append(night, beat{0.5 + float64(i)/8, "blink"})
	}
	for name, c := range map[string]struct {
		beats []beat
		montage.Options
		until float64
		want  string
	}{
		"a picture that stays is divided": {[]beat{{0, "a"}, {2.5, "b"}, {3, "gap"}}, montage.Options{Speed: 1}, 0, "a@0+1 a@1+1 a@2+0.5 b@2.5+0.5"},
		"speed drops pictures":            {[]beat{{0, "a"}, {0.5, "b"}, {1, "c"}, {2, "d"}}, montage.Options{Speed: 16}, 0, "a@0+0.1 c@1.6+0.1 d@2+0.1"},
		"no speed hides the picture before an absence, or the last": {
			[]beat{{0, "a"}, {0.25, "b"}, {0.5, "takeover"}, {2, "c"}, {2.25, "d"}, {2.5, "gap"}}, montage.Options{Speed: 16}, 0,
			"a@0+0.1 b@0.499+0.1 takeover@0.5+0.5 c@2+0.1 d@2.499+0.1",
		},
		"no speed hides an absence": {
			[]beat{{0, "a"}, {0.25, "takeover"}, {0.5, "b"}, {1, "gap"}, {50, "c"}}, montage.Options{Speed: 16}, 0,
			"a@0+0.1 takeover@0.25+0.5 b@0.5+0.1 gap@1+1 c@50+0.1",
		},
		"blinks are skipped, with a sign of life": {
			append(night, beat{50, "b"}, beat{55, "stale"}, beat{56, "b"}), montage.Options{Speed: 16, SkipStill: true}, 0,
			"a@0+0.1 a@1.6+0.1 a@35.125+0 b@50+0.4 stale@55+0.5 b@56+0.1",
		},
		"a blink before an absence is shown once": {
			[]beat{{0, "a"}, {5, "blink"}, {6, "blink"}, {20, "blink"}, {30, "gap"}}, montage.Options{Speed: 16, SkipStill: true}, 0, "a@0+0.4 a@6.4+0.9 a@29.999+0.1",
		},
		"a span ends at its time":      {[]beat{{0, "a"}, {1, "b"}, {9, "c"}}, montage.Options{Speed: 1}, 1.5, "a@0+1 b@1+0.5 b@1.5+0.1"},
		"a span may end in an absence": {[]beat{{0, "a"}, {1, "takeover"}, {9, "c"}}, montage.Options{Speed: 1}, 5, "a@0+1 takeover@1+1"},
		"a live screen lasts as far as it is recorded": {
			[]beat{{0, "a"}, {59, "so far"}}, montage.Options{Speed: 16}, 0, "a@0+1 a@16+1 a@32+1 a@48+0.7 a@59+0.1",
		},
		"nothing but a gap is shown as one": {[]beat{{0, "gap"}}, montage.Options{Speed: 1}, 0, "gap@0+0.5"},
	} {
		synctest.Test(t, func(t *testing.T) {
			if got, err := tell(t, story{beats: c.beats}, c.Options, c.until); got != c.want || !errors.Is(err, io.EOF) {
				t.Errorf("%s:\n got %s, %v\nwant %s", name, got, err, c.want)
			}
		})
	}
}

func TestAFailureIsNoEnd(t *testing.T) {
	failure := errors.New("unreadable")
	if got, err := tell(t, story{beats: []beat{{0, "a"}}, end: failure}, montage.Options{Speed: 1}, 0); !errors.Is(err, failure) {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestAFullStudioRefusesUntilSomeoneLeaves(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		studio := montage.NewStudio(1, "videos")
		leave, _ := studio.Enter(t.Context())
		if _, err := studio.Enter(t.Context()); !errors.Is(err, montage.ErrBusy) {
			t.Fatalf("got %v", err)
		}
		time.AfterFunc(time.Second, leave)
		if _, err := studio.Enter(t.Context()); err != nil {
			t.Error(err)
		}
	})
}
