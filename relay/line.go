package relay

import (
	"context"

	"github.com/screenrelay/screenrelay/relay/internal/frame"
	"github.com/screenrelay/screenrelay/relay/internal/upstream"
	"github.com/screenrelay/screenrelay/rfb"
)

// line is a connection as the gate uses it.
type line struct {
	*rfb.Client
	*upstream.Conn
	screen *Screen
}

func (l line) Frame() *frame.Frame { return l.screen.publisher.Frame() }

func (l line) Refresh(ctx context.Context) error { return l.screen.confirm(ctx) }
