package playback

import (
	"context"
	"errors"
	"hash/crc32"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"slices"
	"sort"
	"sync"
	"sync/atomic"

	"github.com/screenrelay/screenrelay/internal/codec/fbs"
	"github.com/screenrelay/screenrelay/internal/wait"
)

// A tape is one file of the archive.
type tape struct {
	library *Library
	name    string
	start   instant
	listed  atomic.Pointer[version] // by the last list

	mu      sync.Mutex // held while its outline is replaced
	indexed version    // of the file for which the index lacks nothing
}

// A version tells a file from what it was before a write.
type version struct {
	Exists         bool
	Size, Modified int64
}

func versionOf(info fs.FileInfo) version {
	return version{true, info.Size(), info.ModTime().UnixNano()}
}

// A source is the file from which an outline was made.
type source struct {
	Version version
	Ends    uint32 // a checksum of its first and last bytes
	Lineage uint64 // the same for all outlines of a file that only grows
}

func checksumOfEnds(file io.ReaderAt, size int64) uint32 {
	ends := make([]byte, 2*min(size, 4<<10))
	half := int64(len(ends) / 2)
	_, _ = file.ReadAt(ends[:half], 0) // what cannot be read will not match
	_, _ = file.ReadAt(ends[half:], size-half)
	return crc32.ChecksumIEEE(ends)
}

func (t *tape) open() (*os.File, error) { return t.library.folder.Open(t.name) }

// look returns the outline of the file as it is now, which is empty if that has been deleted.
func (t *tape) look(ctx context.Context) (*outline, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	file, err := t.open()
	if errors.Is(err, fs.ErrNotExist) {
		return &outline{}, nil
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	now := versionOf(info)
	o := t.knownLocked(file, now)
	if o.Source.Version != now {
		if o, err = o.extended(ctx, file, now.Size); err != nil {
			return nil, err
		}
		o.Source.Version, o.Source.Ends = now, checksumOfEnds(file, now.Size)
	}
	t.library.outlines.Add(t, o)
	return o, nil
}

// knownLocked returns the outline of the file, or of its beginning if it has grown, or else an empty one.
func (t *tape) knownLocked(file io.ReaderAt, now version) *outline {
	o, cached := t.library.outlines.Get(t)
	if !cached {
		o = t.library.index.loadOutline(t.name)
	}
	if o != nil {
		was := o.Source.Version
		if (was == now || was.Size < now.Size) && checksumOfEnds(file, was.Size) == o.Source.Ends {
			return o
		}
	}
	if now.Size >= minIndexed {
		t.reindexLocked()
	}
	return &outline{Source: source{Lineage: rand.Uint64()}}
}

func (t *tape) reindexLocked() {
	t.indexed = version{}
	wait.Nudge(t.library.news)
}

// publish gives the tape a survey that was made with o, unless the file has been replaced since.
func (t *tape) publish(o *outline, s survey) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if newest, cached := t.library.outlines.Get(t); cached && newest.Source.Lineage != o.Source.Lineage {
		return
	} else if cached {
		o = newest
	}
	amended := *o
	s.Snapshots, s.Notices = slices.Clip(s.Snapshots), slices.Clone(s.Notices) // the surveyor goes on with its own
	amended.Survey = s
	t.library.outlines.Add(t, &amended)
}

// snapshotBefore returns the last snapshot at or before a time, and its place. Without one, the place is that of the first picture.
func (t *tape) snapshotBefore(o *outline, at instant) (mark, *fbs.Snapshot) {
	all := o.Survey.Snapshots
	if i := sort.Search(len(all), func(i int) bool { return all[i].Mark.At > at }) - 1; i >= 0 {
		if s := t.library.index.loadSnapshot(t.name, all[i]); s != nil {
			return all[i].Mark, s
		}
		t.publish(o, survey{})
		t.mu.Lock()
		defer t.mu.Unlock()
		t.reindexLocked()
	}
	return o.Marks[0], nil
}
