package feed

import (
	"runtime"
	"testing"

	"github.com/screenrelay/screenrelay/internal/picture"
	"github.com/screenrelay/screenrelay/relay/internal/frame"
)

func newIndexes() *tileIndexes { return &tileIndexes{all: map[indexKey]*tileIndex{}} }

func TestContentsThatShareAKeyAreNotConfused(t *testing.T) {
	s := newIndexes().claim(indexKey{}, nil)
	first, second := content{hash: frame.Hash{Hi: 1, Lo: 7}}, content{hash: frame.Hash{Hi: 2, Lo: 7}}
	s.keepLocked(first)
	if _, found := s.findLocked(second); found {
		t.Fatal("found a tile that was never kept")
	}
	slot, kept := s.keepLocked(second)
	if n, found := s.findLocked(second); !kept || !found || int(n) != slot {
		t.Errorf("kept %v in slot %d, and found %v in %d", kept, slot, found, n)
	}
}

func TestIndexesKnowTheirSizeAfterLongUse(t *testing.T) {
	heap := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc)
	}
	all, before := newIndexes(), heap()
	for viewer := range 10 {
		s := all.claim(indexKey{viewer: string(rune(viewer))}, nil)
		for n := range uint64(20 * picture.CacheSlots) {
			s.keepLocked(content{hash: frame.Hash{Lo: n}})
		}
	}
	if held, told := heap()-before, float64(all.bytes()); told < 0.8*held || told > 1.2*held {
		t.Errorf("the indexes hold %.0f bytes and report %.0f", held, told)
	}
}
