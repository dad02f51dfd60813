// Package playback finds what a screen showed at any moment of its recordings.
package playback

import (
	"context"
	"log/slog"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/screenrelay/screenrelay/app/internal/history/journal"
	"github.com/screenrelay/screenrelay/app/internal/history/recording"
	"github.com/screenrelay/screenrelay/client"
)

// outlinesInMemory bounds the memory of a library. Others are read from its index.
const outlinesInMemory = 16

// A Library is one screen's recordings. It is safe for concurrent use.
type Library struct {
	folder    recording.Folder
	journal   *journal.Journal
	takeovers takeovers
	log       *slog.Logger
	index     index
	outlines  *lru.Cache[*tape, *outline]
	news      chan struct{} // for Run: the index lacks something

	mu    sync.Mutex
	tapes map[string]*tape
}

// Open reads nothing yet. auditPath is that of the screen's audit log.
func Open(folder recording.Folder, auditPath string, events *journal.Journal, log *slog.Logger) *Library {
	outlines, _ := lru.New[*tape, *outline](outlinesInMemory) // a valid size
	return &Library{
		folder: folder, index: index(folder + ".index"), journal: events, takeovers: takeovers{auditPath: auditPath, journal: events}, log: log,
		outlines: outlines, news: make(chan struct{}, 1),
	}
}

// list returns the files that there are now, oldest first.
func (l *Library) list() ([]*tape, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	files, err := l.folder.List()
	if err != nil {
		return nil, err
	}
	tapes, byName := make([]*tape, len(files)), make(map[string]*tape, len(files))
	for i, file := range files {
		name := file.Name()
		if tapes[i] = l.tapes[name]; tapes[i] == nil {
			tapes[i] = &tape{library: l, name: name, start: instantOf(recording.StartOf(name))}
		}
		byName[name] = tapes[i]
		tapes[i].listed.Store(new(versionOf(file)))
	}
	l.tapes = byName
	return tapes, nil
}

// Recordings describes the files, oldest first.
func (l *Library) Recordings(ctx context.Context) ([]client.Recording, error) {
	tapes, err := l.list()
	all := []client.Recording{}
	for _, t := range tapes {
		o, err := t.look(ctx)
		if err != nil {
			return nil, err
		}
		if o.Source.Version.Exists {
			all = append(all, client.Recording{Name: t.name, Start: t.start.json(), End: (t.start + o.End.At).json(), Bytes: o.Source.Version.Size})
		}
	}
	return all, err
}

func (t instant) json() client.Time { return client.TimeOf(t.time()) }
