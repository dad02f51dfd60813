package host

import (
	"context"

	"github.com/screenrelay/screenrelay/app/internal/desktop/packages"
)

// gateway is local on the relay's own machine, which is also where jails are made.
type gateway struct{ local }

func (g gateway) Inspect(ctx context.Context) (Report, error) {
	return g.look(ctx).onThisMachine(packages.CheckGateway()), nil
}

func (gateway) Install(_ context.Context, streams Streams) error {
	return install(packages.CheckGateway(), streams)
}

func (g gateway) Memory() int64 { return g.session().Memory() }
