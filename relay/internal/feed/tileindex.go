package feed

import (
	"image"
	"slices"
	"sync"
	"time"

	"github.com/screenrelay/screenrelay/internal/picture"
	"github.com/screenrelay/screenrelay/relay/internal/frame"
)

// A tileIndex records what is in each slot of a viewer's tile cache. The relay assigns the slots as a ring, so no hash is ever
// sent. An index outlives a connection, and belongs to the viewer's newest feed.
type tileIndex struct {
	mu     sync.Mutex
	owner  *Feed
	leftAt time.Time // when the owner left; zero while there is one

	slots   []content         // grows to picture.CacheSlots
	latest  map[uint32]uint32 // by a content's key, the count of tiles kept before it
	kept    uint32
	unacked []batch // not yet acknowledged
}

type content struct {
	hash frame.Hash
	w, h uint8
}

// key is short because each viewer has a map of them. Two contents that share one cost a miss, and no more.
func (c content) key() uint32 { return uint32(c.hash.Lo) }

// A batch is the range of tiles that one message tells the viewer to keep.
type batch struct{ message, from, to uint32 }

func contentOf(tile *frame.Tile, cell image.Rectangle) content {
	return content{tile.Hash(), uint8(cell.Dx()), uint8(cell.Dy())}
}

// setOwner forgets the tiles that the last connection may not have delivered.
func (s *tileIndex) setOwner(owner *Feed) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, k := range s.unacked {
		for n := k.from; n != k.to; n++ {
			s.vacateLocked(n)
		}
	}
	s.owner, s.leftAt, s.unacked = owner, time.Time{}, nil
}

func (s *tileIndex) release(owner *Feed) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.owner == owner {
		s.owner, s.leftAt = nil, time.Now()
	}
}

// abandoned is how long nobody has owned the index.
func (s *tileIndex) abandoned(now time.Time) time.Duration {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.leftAt.IsZero() {
		return 0
	}
	return now.Sub(s.leftAt)
}

func (s *tileIndex) vacateLocked(n uint32) {
	if old := s.slots[n%picture.CacheSlots].key(); s.latest[old] == n {
		delete(s.latest, old)
	}
}

func (s *tileIndex) findLocked(c content) (n uint32, found bool) {
	n, found = s.latest[c.key()]
	return n, found && s.slots[n%picture.CacheSlots] == c
}

// keepLocked gives content a slot, unless it has one that is far from being reused.
func (s *tileIndex) keepLocked(c content) (slot int, kept bool) {
	if n, found := s.findLocked(c); found && s.kept-n < picture.CacheSlots*3/4 {
		return 0, false
	}
	slot = int(s.kept % picture.CacheSlots)
	if slot == len(s.slots) {
		s.slots = append(s.slots, c)
	} else {
		s.vacateLocked(s.kept - picture.CacheSlots)
		s.slots[slot] = c
	}
	s.latest[c.key()] = s.kept
	s.kept++
	return slot, true
}

func (s *tileIndex) acknowledge(owner *Feed, message uint32) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for i, k := range s.unacked {
		if s.owner == owner && k.message == message {
			s.unacked = slices.Delete(s.unacked, i, i+1)
			return
		}
	}
}

const (
	// An index waits this long for its viewer to reconnect, and at most this many wait.
	indexPatience = 30 * time.Minute
	maxAbandoned  = 64
)

type indexKey struct{ viewer, cache string }

type tileIndexes struct {
	mu  sync.Mutex
	all map[indexKey]*tileIndex
}

func (ss *tileIndexes) claim(key indexKey, owner *Feed) *tileIndex {
	ss.mu.Lock()
	defer ss.mu.Unlock()
	s := ss.all[key]
	if s == nil {
		s = &tileIndex{latest: map[uint32]uint32{}}
		ss.all[key] = s
	}
	s.setOwner(owner)
	return s
}

func (ss *tileIndexes) trim(now time.Time) {
	ss.mu.Lock()
	defer ss.mu.Unlock()
	waiting := 0
	for key, s := range ss.all {
		abandoned := s.abandoned(now)
		if abandoned > 0 {
			waiting++
		}
		if abandoned > indexPatience || abandoned > 0 && waiting > maxAbandoned {
			delete(ss.all, key)
		}
	}
}

func (ss *tileIndexes) bytes() (total int) {
	const perSlot = 24 + 20 // in the ring and in the map
	ss.mu.Lock()
	defer ss.mu.Unlock()
	for _, s := range ss.all {
		s.mu.Lock()
		total += len(s.slots) * perSlot
		s.mu.Unlock()
	}
	return total
}
