package desktop

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/screenrelay/screenrelay/client"
)

// Streams are a program's standard streams. In may be nil.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
}

// Exec runs a program on the desktop, which counts as in use meanwhile. A program that fails gives an *exec.ExitError.
// It is for a process that does nothing else: stopping the desktop ends the caller too.
func (d *Desktop) Exec(ctx context.Context, argv []string, streams Streams) error {
	if d.Refresh(ctx).State != client.DesktopRunning {
		if err := d.StartForUse(ctx); err != nil {
			return err
		}
	}
	p, err := d.place()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		for ; ctx.Err() == nil; time.Sleep(time.Second) {
			_ = d.touchForAll() // at worst it is stopped as idle
		}
	}()
	return errors.Join(d.touchForAll(), d.hostAt(p).exec(ctx, argv, streams))
}
