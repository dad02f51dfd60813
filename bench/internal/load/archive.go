package load

import (
	"bytes"
	"fmt"
	"image"
	"io"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/zeebo/xxh3"
	"golang.org/x/sync/errgroup"

	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/rfb"
)

// Archive holds the updates that viewers received, each distinct one once. The zero value is empty.
type Archive struct {
	entries sync.Map // by hash
}

type entry struct{ message []byte }

func (a *Archive) add(message []byte) *entry {
	hash := xxh3.Hash128(message)
	known, ok := a.entries.Load(hash)
	if !ok {
		known, _ = a.entries.LoadOrStore(hash, &entry{bytes.Clone(message)})
	}
	return known.(*entry)
}

// Replay decodes what a recording viewer received, and returns the last picture.
// Unless visit is nil, it is called with the picture after each update.
func (v *Viewer) Replay(visit func(Update, *rfb.Picture)) (*image.RGBA, error) {
	updates := v.Updates(time.Time{})
	stream := []io.Reader{bytes.NewReader(v.handshake)}
	for _, update := range updates {
		stream = append(stream, bytes.NewReader(update.entry.message))
	}
	client, err := rfb.NewClient(struct {
		io.Reader
		io.Writer
	}{io.MultiReader(stream...), io.Discard}, rfb.ClientConfig{})
	if err != nil {
		return nil, err
	}
	picture := rfb.NewPicture(client.Size())
	for i, update := range updates {
		if _, err := client.Receive(picture); err != nil {
			return nil, fmt.Errorf("update %d: %w", i, err)
		}
		if visit != nil {
			visit(update, picture)
		}
	}
	return picture.Image(), nil
}

// CountExact returns how many of the recording viewers now show the picture, pixel for pixel.
func CountExact(viewers []*Viewer, want *image.RGBA) (int, error) {
	alike := map[string][]*Viewer{} // those that received the same bytes need one decoding
	for _, v := range viewers {
		var history []byte
		for _, update := range v.Updates(time.Time{}) {
			history = fmt.Appendf(history, "%p", update.entry)
		}
		alike[string(history)] = append(alike[string(history)], v)
	}
	var exact atomic.Int64
	var decoders errgroup.Group
	decoders.SetLimit(runtime.GOMAXPROCS(0))
	for _, group := range alike {
		decoders.Go(func() error {
			got, err := group[0].Replay(nil)
			if err == nil && rig.Compare(want, got) == nil {
				exact.Add(int64(len(group)))
			}
			return err
		})
	}
	err := decoders.Wait()
	return int(exact.Load()), err
}
