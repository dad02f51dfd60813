package playback

import (
	"context"
	"errors"
	"slices"
	"time"

	"golang.org/x/sync/semaphore"
)

const (
	// sweepEvery is how soon the index follows files that have come, ended or gone.
	sweepEvery = 15 * time.Second
	// retryAfter is the pause after a failure, such as a full disk.
	retryAfter = 5 * time.Minute
	// minIndexed is the size under which a packed file is read as quickly as an outline of it.
	minIndexed = 32 << 10
)

// indexers lets one screen at a time work in the background.
var indexers = semaphore.NewWeighted(1)

// Run keeps the index until ctx ends. Without it every answer is as right, and some are slower.
func (l *Library) Run(ctx context.Context) {
	var failedAt time.Time
	for sweeps := time.Tick(sweepEvery); ; {
		tapes, err := l.list()
		if err == nil {
			err = l.index.keepOnly(tapes)
		}
		if time.Since(failedAt) >= retryAfter {
			if err = errors.Join(err, l.sweep(ctx, tapes)); err != nil && ctx.Err() == nil {
				if failedAt.IsZero() {
					l.log.Warn("cannot index the recordings, so finding a moment in them may be slow", "err", err)
				}
				failedAt = time.Now()
			}
		}
		select {
		case <-ctx.Done():
			return
		case <-sweeps:
		case <-l.news:
		}
	}
}

// sweep goes from the newest file to the oldest. All get outlines, which is quick, before any gets a survey.
func (l *Library) sweep(ctx context.Context, tapes []*tape) (err error) {
	if len(tapes) > 0 {
		_, _, err = l.takeovers.list() // so that the first request need not read the logs
	}
	for _, surveying := range []bool{false, true} {
		for _, t := range slices.Backward(tapes) {
			if err := ctx.Err(); err != nil {
				return err
			}
			if failure := t.catchUp(ctx, surveying); err == nil {
				err = failure // and the others are still tried
			}
		}
	}
	return err
}

// catchUp gives the index what it lacks of the file.
func (t *tape) catchUp(ctx context.Context, surveying bool) error {
	t.mu.Lock()
	done := t.indexed == *t.listed.Load()
	t.mu.Unlock()
	if done {
		return nil
	}
	o, err := t.look(ctx)
	if err != nil {
		return err
	}
	if surveying && o.wantsSurvey() {
		o, err = t.surveyInTurn(ctx, o)
	}
	now := o.Source.Version
	if time.Since(time.Unix(0, now.Modified)).Abs() < sweepEvery/3 && o.Packed {
		return err // it is still being written, and its outline is in memory
	}
	if stored := t.library.index.loadOutline(t.name); (now.Size >= minIndexed || o.Survey.Until+o.Survey.bytes() > 0) && !o.sameAs(stored) {
		err = errors.Join(err, t.library.index.storeOutline(t.name, o))
	}
	if err == nil && !o.wantsSurvey() {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.indexed = now
	}
	return err
}

// surveyInTurn returns the outline with as much of a survey as was made, also beside an error.
func (t *tape) surveyInTurn(ctx context.Context, o *outline) (*outline, error) {
	if err := indexers.Acquire(ctx, 1); err != nil {
		return o, err
	}
	defer indexers.Release(1)
	file, err := t.open()
	if err != nil {
		return o, nil //nolint:nilerr // it has been deleted; or else the next look says what is wrong
	}
	defer file.Close()
	err = t.survey(ctx, file, o)
	if surveyed, cached := t.library.outlines.Get(t); cached {
		o = surveyed
	}
	return o, err
}

func (o *outline) wantsSurvey() bool {
	return !o.Packed && len(o.Marks) > 0 && o.Survey.Until < o.End.Offset
}

func (o *outline) sameAs(other *outline) bool {
	return other != nil && o.Source == other.Source && o.Survey.Until == other.Survey.Until && slices.Equal(o.Survey.Snapshots, other.Survey.Snapshots)
}
