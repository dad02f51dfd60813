package recording

import (
	"context"
	"io"
	"time"

	"github.com/screenrelay/screenrelay/internal/codec/fbs"
)

// Copy saves a recording as it is being made, in whole blocks, and returns how long it lasts.
// Reading must fail once ctx ends, which is the one end that is no error.
func Copy(ctx context.Context, out io.Writer, live io.Reader) (time.Duration, error) {
	blocks, err := fbs.NewReader(live)
	if err != nil {
		return 0, err
	}
	file := fbs.NewWriter(out)
	for arrived := time.Now(); ; arrived = time.Now() {
		data, at, err := blocks.ReadBlock()
		if err != nil && ctx.Err() != nil {
			at += time.Since(arrived)
			return at, file.WriteBlock(stillness, at)
		}
		if err == nil {
			err = file.WriteBlock(data, at)
		}
		if err != nil {
			return at, err
		}
	}
}
