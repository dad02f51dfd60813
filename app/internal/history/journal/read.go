package journal

import (
	"bytes"
	"encoding/json"
	"errors"
	"iter"
	"os"
	"slices"
	"time"

	"github.com/screenrelay/screenrelay/client"
)

// A Query chooses events. A zero field sets no bound.
type Query struct {
	After, Before uint64
	Since, Until  time.Time // both included
	Types         []client.EventType
	Backward      bool // newest first
}

func (q Query) matches(m Mark) bool {
	return m.Seq > q.After && (q.Before == 0 || m.Seq < q.Before) &&
		!m.Time.Before(q.Since) && (q.Until.IsZero() || !m.Time.After(q.Until)) &&
		(len(q.Types) == 0 || slices.Contains(q.Types, m.Type))
}

// After yields the events that are numbered above seq.
func (j *Journal) After(seq uint64) iter.Seq2[client.Event, error] { return j.Find(Query{After: seq}) }

// Find yields the events that match, in order, as far as they are kept. An error is the last thing yielded.
func (j *Journal) Find(q Query) iter.Seq2[client.Event, error] {
	return func(yield func(client.Event, error) bool) {
		err := j.search(q, func(found entry) bool {
			var e client.Event
			return json.Unmarshal(found.line, &e) != nil || yield(e, nil) // a damaged line is skipped
		})
		if err != nil {
			yield(client.Event{}, err)
		}
	}
}

// Marks is Find for a caller that walks many events, and needs only when each was and of what type.
func (j *Journal) Marks(q Query) iter.Seq2[Mark, error] {
	return func(yield func(Mark, error) bool) {
		if err := j.search(q, func(found entry) bool { return yield(found.Mark, nil) }); err != nil {
			yield(Mark{}, err)
		}
	}
}

// Extent returns the times of the first and the last event that can be read, which are zero if there is none.
func (j *Journal) Extent() (first, last time.Time) {
	_ = j.search(Query{}, func(e entry) bool { first = e.Time; return false })
	_ = j.search(Query{Backward: true}, func(e entry) bool { last = e.Time; return false })
	return first, last
}

// A source returns some entries, oldest first, in a buffer that it may fill.
type source func(*bytes.Buffer) (iter.Seq[entry], error)

// search holds one file in memory at a time. It returns no error once visit has returned false.
func (j *Journal) search(q Query, visit func(entry) bool) error {
	sources, release, err := j.sourcesFor(&q)
	defer release()
	if q.Backward {
		slices.Reverse(sources)
	}
	var buffer bytes.Buffer
	var matching []entry
	for _, read := range sources {
		entries, readErr := read(&buffer)
		err, matching = errors.Join(err, readErr), matching[:0]
		for e := range entries {
			if q.matches(e.Mark) {
				matching = append(matching, e)
			}
		}
		if q.Backward {
			slices.Reverse(matching)
		}
		for _, e := range matching {
			if !visit(e) {
				return nil
			}
		}
	}
	return err
}

// sourcesFor returns where a query's events are now, oldest first, and narrows it to those that are not too old.
func (j *Journal) sourcesFor(q *Query) (sources []source, release func(), err error) {
	j.disk.Lock()
	defer j.disk.Unlock()
	j.catchUpLocked()
	if horizon := j.store.horizon(); q.Since.Before(horizon) {
		q.Since = horizon
	}
	release = func() {}
	held := j.tail[countUpTo(j.tail, q.After):]
	if q.After < j.diskOnly {
		sources, release, err = j.store.sourcesFor(*q)
		held = nil
	}
	written := max(q.After, j.store.last) // a write that failed may have stored a part
	j.mu.Lock()
	defer j.mu.Unlock()
	waiting := j.waiting[:countUpTo(j.waiting, j.offered)]
	held = slices.Concat(held, waiting[countUpTo(waiting, written):])
	return append(sources, func(*bytes.Buffer) (iter.Seq[entry], error) { return slices.Values(held), nil }), release, err
}

// sourcesFor opens the growing file at once, before it can be moved.
func (s *store) sourcesFor(q Query) (sources []source, release func(), err error) {
	err, release = s.survey(), func() {}
	for _, finished := range s.finished {
		if !finished.mayMatch(q) {
			continue
		}
		sources = append(sources, func(buffer *bytes.Buffer) (iter.Seq[entry], error) {
			file, err := os.Open(s.pathOf(finished))
			if err != nil {
				return entriesIn(nil), unlessMissing(err) // it has been erased since
			}
			defer file.Close()
			return finished.read(file, buffer)
		})
	}
	if growing := s.growing; growing.mayMatch(q) {
		file, openErr := os.Open(s.growingPath())
		if openErr != nil {
			return sources, release, errors.Join(err, unlessMissing(openErr))
		}
		release = func() { file.Close() }
		sources = append(sources, func(buffer *bytes.Buffer) (iter.Seq[entry], error) { return growing.read(file, buffer) })
	}
	return sources, release, err
}

// read leaves out what the file has gained since the summary was taken, and any number that does not rise.
func (s segment) read(file *os.File, buffer *bytes.Buffer) (iter.Seq[entry], error) {
	buffer.Reset()
	buffer.Grow(int(min(s.bytes, 2*maxSegment)) + bytes.MinRead)
	_, err := buffer.ReadFrom(file)
	return func(yield func(entry) bool) {
		var last uint64
		for e := range entriesIn(buffer.Bytes()) {
			if e.Seq <= last || e.Seq > s.last {
				continue
			}
			if last = e.Seq; !yield(e) {
				return
			}
		}
	}, err
}
