package journal

import (
	"fmt"
	"hash/crc32"
	"slices"
	"time"

	"github.com/screenrelay/screenrelay/client"
)

// A segment is one file of events. A finished one has this summary as its name, so a search opens only those that can
// match, and there is no index to fall out of step.
type segment struct {
	first, last      uint64
	earliest, latest int64 // in Unix milliseconds; not those of first and last if the clock was set back
	types            uint64
	bytes            int64
}

const segmentName = "%012d-%012d.%d-%d.%x.jsonl"

func (s segment) name() string {
	return fmt.Sprintf(segmentName, s.first, s.last, s.earliest, s.latest, s.types)
}

func segmentNamed(name string) (s segment, ours bool) {
	_, err := fmt.Sscanf(name, segmentName, &s.first, &s.last, &s.earliest, &s.latest, &s.types)
	return s, err == nil && s.name() == name
}

// bitOf is a hash, so that a new type moves no other. Two types that share a bit only cost a search some time.
func bitOf(t client.EventType) uint64 { return 1 << (crc32.ChecksumIEEE([]byte(t)) >> 26) }

func (s *segment) include(m Mark) {
	at := m.Time.UnixMilli()
	if s.first == 0 {
		s.first, s.earliest = m.Seq, at
	}
	s.last, s.earliest, s.latest = max(s.last, m.Seq), min(s.earliest, at), max(s.latest, at)
	s.types |= bitOf(m.Type)
}

func (s segment) mayMatch(q Query) bool {
	return s.last > q.After && (q.Before == 0 || s.first < q.Before) &&
		!time.UnixMilli(s.latest).Before(q.Since) && (q.Until.IsZero() || !time.UnixMilli(s.earliest).After(q.Until)) &&
		(len(q.Types) == 0 || slices.ContainsFunc(q.Types, func(t client.EventType) bool { return s.types&bitOf(t) != 0 }))
}
