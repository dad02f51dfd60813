package journal

import (
	"bytes"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
	"unicode/utf8"

	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/rig"
)

const megabyte = 1_000_000

var (
	click    = client.Event{Type: client.ActionDone, Action: "left_click"}
	longPage = client.Event{Type: client.Navigation, Title: strings.Repeat("x", 1000)}
	takeover = client.Event{Type: client.ControlTaken, Name: "Ada"}
)

func open(dir string) *Journal { return Open(dir, "desk", slog.New(slog.DiscardHandler)) }

// note adds events as the bot does, and waits until the disk has been offered them.
func note(j *Journal, count int, e client.Event) {
	for i := range count {
		if j.Note(e); i%1000 == 0 {
			j.catchUp()
		}
	}
	j.catchUp()
}

func found(t *testing.T, j *Journal, q Query) (numbers []uint64) {
	t.Helper()
	for e, err := range j.Find(q) {
		rig.Check(t, err)
		numbers = append(numbers, e.Seq)
	}
	return numbers
}

func run(first, last uint64) (numbers []uint64) {
	for n := first; n <= last; n++ {
		numbers = append(numbers, n)
	}
	return numbers
}

func want(t *testing.T, j *Journal, q Query, numbers ...uint64) {
	t.Helper()
	if got := found(t, j, q); !slices.Equal(got, numbers) {
		t.Fatalf("%+v: got %d events, beginning %v; want %d, beginning %v", q, len(got), got[:min(len(got), 9)], len(numbers), numbers[:min(len(numbers), 9)])
	}
}

func bytesIn(t *testing.T, dir string) (total int64) {
	rig.Check(t, filepath.Walk(dir, func(_ string, file fs.FileInfo, err error) error {
		if err == nil && !file.IsDir() {
			total += file.Size()
		}
		return err
	}))
	return total
}

func TestASearchFindsJustItsEventsAndOpensJustTheirFiles(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir, began := t.TempDir(), time.Now()
		j := open(dir)
		j.Bound(0, megabyte)
		for range 6 { // an hour has a takeover and 99 pages, which is over a file
			j.Add(takeover)
			note(j, 99, longPage)
			time.Sleep(time.Hour)
		}
		takeovers, hour := []client.EventType{client.ControlTaken}, func(n int) time.Time { return began.Add(time.Duration(n) * time.Hour) }
		for _, j := range []*Journal{j, open(dir)} {
			want(t, j, Query{}, run(1, 600)...)
			for after := uint64(340); after < 350; after++ { // where memory ends
				want(t, j, Query{After: after}, run(after+1, 600)...)
			}
			want(t, j, Query{After: 97, Before: 103, Backward: true}, 102, 101, 100, 99, 98)
			want(t, j, Query{Since: hour(2), Until: hour(3)}, run(201, 400)...)
			want(t, j, Query{Types: takeovers, Until: hour(4), Backward: true}, 401, 301, 201, 101, 1)
			if first, last := j.Extent(); !first.Equal(began) || !last.Equal(hour(5)) || len(j.Recent()) != 6 {
				t.Errorf("the journal runs from %v to %v, and has %d recent events", first, last, len(j.Recent()))
			}
		}
		for _, q := range []Query{{Since: hour(5)}, {Until: hour(0)}, {Before: 50}, {After: 590}, {Types: []client.EventType{client.HelpEnded}}} {
			sources, release, err := j.store.sourcesFor(q)
			if release(); err != nil || len(sources) > 2 {
				t.Errorf("%+v reads %d files: %v", q, len(sources), err)
			}
		}
	})
}

func TestNoTypeSharesItsBitWithActions(t *testing.T) {
	for _, other := range client.EventTypes() {
		if !Routine(other) && bitOf(other)&(bitOf(client.ActionDone)|bitOf(client.Navigation)|bitOf(client.Download)) != 0 {
			t.Errorf("a search for %s would read every file", other)
		}
	}
}

func TestEventsAreFoundThoughTheClockWasSetBack(t *testing.T) {
	dir, now := t.TempDir(), time.Now()
	files := store{dir: dir}
	for i, offset := range []time.Duration{0, -time.Hour, time.Hour, time.Minute} {
		rig.Check(t, files.append([]entry{entryOf(client.Event{Seq: uint64(i + 1), Time: client.TimeOf(now.Add(offset)), Type: client.ScreenLive})}))
	}
	rig.Check(t, files.finish())
	want(t, open(dir), Query{Until: now.Add(-time.Minute)}, 2)
	want(t, open(dir), Query{Since: now.Add(2 * time.Minute)}, 3)
}

func TestTheOldestEventsGoAtTheLimit(t *testing.T) {
	dir := t.TempDir()
	j := open(dir)
	j.Bound(0, megabyte)
	for i := range 30 {
		note(j, 70, longPage)
		if size := bytesIn(t, dir); size > megabyte || i > 20 && size < megabyte*8/10 {
			t.Fatalf("the journal has %d bytes", size)
		}
	}
	kept := found(t, j, Query{})
	want(t, open(dir), Query{}, run(kept[0], 2100)...)
}

func TestOldEventsLeaveAnIdleScreenButNotTheirNumbers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		j := open(dir)
		j.Bound(time.Hour, 0)
		go j.Run(t.Context())
		j.Add(takeover)
		time.Sleep(2 * time.Minute)
		j.Add(click)
		time.Sleep(59 * time.Minute)
		want(t, j, Query{}, 2)
		time.Sleep(2 * time.Minute)
		if want(t, j, Query{}); bytesIn(t, dir) > 0 {
			t.Error("forgotten events are still on the disk")
		}
		if e := open(dir).Add(click); e.Seq != 3 {
			t.Errorf("after a restart the next event is number %d", e.Seq)
		}
	})
}

func TestATornLastEntryLosesNoOther(t *testing.T) {
	var whole []byte
	for _, seq := range run(1, 3) {
		whole = append(whole, entryOf(client.Event{Seq: seq, Time: client.TimeOf(time.Now()), Type: client.HelpRequested, Reason: "é}"}).line...)
	}
	for cut := len(whole) * 2 / 3; cut < len(whole); cut++ {
		for _, rest := range [][]byte{nil, make([]byte, 5000)} {
			dir := t.TempDir()
			rig.Check(t, os.WriteFile(filepath.Join(dir, "journal.jsonl"), slices.Concat(whole[:cut], rest), 0o600))
			rig.Check(t, os.WriteFile(filepath.Join(dir, counterPrefix+"3"), nil, 0o600))
			open(dir).Add(click)
			if bytes.Equal(whole[cut:], []byte("\n")) {
				want(t, open(dir), Query{}, 1, 2, 3, 4)
			} else {
				want(t, open(dir), Query{}, 1, 2, 4)
			}
		}
	}
}

func TestEventsWaitForADiskThatIsFull(t *testing.T) {
	disk := rig.NewDisk(t, 4<<20)
	j := open(disk.Path)
	j.Bound(0, 2*megabyte)
	for j.store.growing.bytes < 2*megabyte/segmentShare { // so that the next write begins a file
		j.Add(longPage)
	}
	stored := j.Last()
	makeRoom := disk.Fill()
	j.Add(takeover)
	note(j, maxWaiting+100, click)
	last := j.Last()
	all := slices.Concat(run(1, stored+1), run(last-maxWaiting+2, last))
	want(t, j, Query{}, all...)

	crashed := open(disk.Path)
	if want(t, crashed, Query{}, run(1, stored)...); crashed.Last() != last {
		t.Errorf("after a crash the numbers would go on from %d, not %d", crashed.Last(), last)
	}
	makeRoom()
	j.tend()
	want(t, j, Query{}, all...)
	want(t, open(disk.Path), Query{}, all...)
}

func TestOldEventsLeaveADiskThatIsFull(t *testing.T) {
	disk := rig.NewDisk(t, 1<<20)
	j := open(disk.Path)
	note(j, 100, longPage)
	makeRoom := disk.Fill()
	j.Bound(time.Nanosecond, 0)
	j.tend()
	if makeRoom(); bytesIn(t, disk.Path) > 0 || open(disk.Path).Last() != 100 {
		t.Errorf("%d bytes are left, and the numbers go on from %d", bytesIn(t, disk.Path), open(disk.Path).Last())
	}
}

func TestTheJournalLeavesRoomForTheLease(t *testing.T) {
	disk := rig.NewDisk(t, 1<<20)
	j := open(disk.Path)
	note(j, 1200, longPage)
	want(t, j, Query{}, run(1, 1200)...)
	rig.Check(t, os.WriteFile(filepath.Join(disk.Path, "lease"), make([]byte, diskReserve*9/10), 0o600))
	if kept := len(found(t, open(disk.Path), Query{})); kept < 600 {
		t.Errorf("only %d events are stored", kept)
	}
}

func TestEventsWaitForADiskThatRefuses(t *testing.T) {
	disk := rig.NewDisk(t, 1<<20)
	j := open(disk.Path)
	j.Add(takeover)
	undo := disk.Protect()
	j.Add(click)
	want(t, j, Query{}, 1, 2)
	undo()
	j.Add(click)
	want(t, open(disk.Path), Query{}, 1, 2, 3)
}

func TestAnActionDoesNotWaitForTheDisk(t *testing.T) {
	dir := t.TempDir()
	j := open(dir)
	added, noted := j.Added(), make(chan struct{})
	j.disk.Lock() // as a write that hangs does
	go func() { j.Note(click); j.Note(click); close(noted) }()
	select {
	case <-noted:
	case <-time.After(rig.Patience):
		t.Error("the action waits")
	}
	j.disk.Unlock()
	<-added
	j.Close()
	j.Note(click)
	want(t, j, Query{}, 1, 2)
	want(t, open(dir), Query{}, 1, 2)
}

func TestAReaderMissesNothingWhileFilesAreFinished(t *testing.T) {
	j := open(t.TempDir())
	j.Bound(0, 4*megabyte)
	var writers sync.WaitGroup
	defer writers.Wait()
	for range 3 {
		writers.Go(func() { note(j, 500, longPage); j.Add(takeover) })
	}
	for read := uint64(0); read < 1503; {
		added := j.Added()
		got := found(t, j, Query{After: read})
		if !slices.Equal(got, run(read+1, read+uint64(len(got)))) {
			t.Fatalf("after %d came %v", read, got)
		}
		if read += uint64(len(got)); len(got) == 0 {
			<-added
		}
	}
}

func TestEveryTextIsBoundedAndValid(t *testing.T) {
	long := "\xff" + strings.Repeat("é", maxText)
	e := open(t.TempDir()).Add(client.Event{Title: long, Error: long, Answer: client.Answer{Note: long}})
	for _, text := range []string{e.Title, e.Error, e.Note} {
		if len(text) != maxText-2 || !utf8.ValidString(text) {
			t.Errorf("a text has %d bytes", len(text))
		}
	}
}
