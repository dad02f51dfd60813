package main

import (
	"cmp"
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	api "github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/rig/longplay"
)

const (
	takeLength = time.Minute
	seeks      = 40
)

// A take is a short recording of a bot's browsing.
type take struct {
	name string
	file []byte
}

// seeking repeats a minute of real browsing for hours, and asks a new relay for moments of that.
func seeking(b *bench) (rows []row) {
	studio := *b
	studio.Scope = rig.NewScope(b)
	takes := sideBySide(&studio, recordTakes)
	studio.Close()
	for _, formats := range takes {
		for _, t := range formats {
			hour, night := b.seekIn(t, time.Hour), b.seekIn(t, 8*time.Hour)
			rows = append(rows,
				compare("Eight hours of "+t.name, 0, night.bytes, size),
				compare("… the slowest `S/frame` while the index is first made", 0, slices.Max(night.unindexed), wholeMilliseconds))
			rows = append(append(rows, frameTimeRows(night.times)...),
				compare("… all the relay's CPU, for each", 0, night.cpu/seeks, wholeMilliseconds),
				compare("… the relay's peak memory", 0, night.memory, size),
				compare("… and with one hour", 0, hour.memory, size))
		}
	}
	return rows
}

// recordTakes returns the same browsing as the archive has it, and as S/recording streams it and older archives had it.
func recordTakes(s *surfing) []take {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	streamer := s.watch
	streamer.HTTP = &http.Client{Transport: s.watch.HTTP.Transport} // with no time limit
	stream, err := streamer.Screen(screenName).Record(ctx, recordRate)
	rig.Check(s, err)
	defer stream.Close()
	streamed := make(chan []byte)
	go func() {
		file, _ := io.ReadAll(stream) // it ends only by being cancelled
		streamed <- file
	}()
	s.browse(takeLength, func() {})
	cancel()
	archived, err := s.watch.Screen(screenName).Recordings(context.Background())
	rig.Check(s, err)
	largest := slices.MaxFunc(archived, func(a, b api.Recording) int { return cmp.Compare(a.Bytes, b.Bytes) }) // a stall begins a new file
	packed, err := os.ReadFile(filepath.Join(s.recordingsDir(), largest.Name))
	rig.Check(s, err)
	return []take{{s.name + " pages, packed", packed}, {s.name + " pages, Tight", <-streamed}}
}

type sought struct {
	unindexed, times []time.Duration // before the relay had made its index, and after
	cpu              time.Duration
	bytes, memory    int64
}

func (b *bench) seekIn(t take, length time.Duration) sought {
	s := rig.NewScope(b)
	defer s.Close()
	state, start := rig.Dir(s), time.Now().Add(-length-time.Hour)
	dir := filepath.Join(state, "screens", screenName, "recordings")
	_, err := longplay.Write(dir, t.file, start, start.Add(length), time.Hour)
	rig.Check(s, err)
	hours, random := int(length/time.Hour), rand.New(rand.NewPCG(b.seed, 0))
	askNewRelay := func() (r *rig.Relay, times []time.Duration) {
		evict(s, dir)
		r = rig.StartRelayIn(s, state, "--screen", screenName+"=unix:"+filepath.Join(state, "off.sock"))
		watch := r.Client(r.Token("watch"))
		for range seeks {
			// A file has no picture before its first, or after its last heartbeat.
			at := start.Add(time.Duration(random.IntN(hours))*time.Hour + 10*time.Second + time.Duration(random.Int64N(int64(time.Hour-20*time.Second))))
			_, took, err := frameAt(watch, at)
			rig.Check(s, err)
			b.logf("%s, %v: %v took %s", t.name, length, at.Sub(start).Round(time.Second), wholeMilliseconds(took))
			times = append(times, took)
		}
		return r, times
	}
	indexer, unindexed := askNewRelay()
	rig.Eventually(s, "the index", func() bool {
		outlines, _ := filepath.Glob(dir + ".index/*.outline*") // a valid pattern
		return len(outlines) == hours
	})
	indexerMemory := indexer.PeakMemory(s)
	indexer.Stop()
	r, times := askNewRelay()
	return sought{unindexed, times, r.CPU(s), bytesUnder(dir), max(indexerMemory, r.PeakMemory(s))}
}

// evict drops a folder's files from the page cache, where last night's would no longer be.
func evict(tb rig.TB, dir string) {
	entries, err := os.ReadDir(dir)
	rig.Check(tb, err)
	for _, entry := range entries {
		file, err := os.Open(filepath.Join(dir, entry.Name()))
		rig.Check(tb, err)
		rig.Check(tb, errors.Join(file.Sync(), unix.Fadvise(int(file.Fd()), 0, 0, unix.FADV_DONTNEED), file.Close()))
	}
}
