package screens

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"slices"

	"github.com/gorilla/websocket"

	"github.com/screenrelay/screenrelay/app/internal/admission"
	"github.com/screenrelay/screenrelay/app/internal/help"
	"github.com/screenrelay/screenrelay/app/internal/series"
	"github.com/screenrelay/screenrelay/app/internal/token"
	"github.com/screenrelay/screenrelay/internal/wait"
	"github.com/screenrelay/screenrelay/relay"
)

// Why a viewer's connection ended.
const (
	reasonClosed   = "closed"
	reasonLost     = "lost"
	reasonTimeout  = "timeout"
	reasonToken    = "token"
	reasonProtocol = "protocol"
)

// Viewers admits a screen's viewers, and accounts for their leaving.
type Viewers struct {
	life           context.Context
	enter          func() (leave func(), err error)
	screen         *relay.Screen
	quota          *admission.Quota
	log            *slog.Logger
	countDeparture func(reason string)
	vnc            vncClients
}

func newViewers(s *Screen, quota *admission.Quota, metrics series.Set) *Viewers {
	count := metrics.Reasons("disconnects_total", "Viewers' connections that have ended, by reason.",
		reasonClosed, reasonLost, reasonTimeout, reasonToken, reasonProtocol)
	return &Viewers{life: s.life, enter: s.Enter, screen: s.Relay, quota: quota, log: s.Log, countDeparture: count}
}

// Admit counts a viewer against the relay's limits until leave is called.
func (v *Viewers) Admit(conn net.Conn, who relay.ViewerConfig) (leave func(), err error) {
	switch {
	case !who.MayControl:
		return v.quota.Take(conn, admission.Watcher)
	case v.screen.State().Lease.HeldBy(who.ID):
		return v.quota.Take(conn, admission.Holder)
	}
	return v.quota.Take(conn, admission.Controller)
}

// Serve runs a viewer's transport under a context that also ends when the screen is removed, and records why it ended.
func (v *Viewers) Serve(ctx context.Context, who relay.ViewerConfig, transport func(context.Context) error) {
	if leave, err := v.enter(); err == nil { // else its life is over, and the transport only says so
		defer leave()
	}
	ctx, cancel := wait.While(ctx, v.life)
	defer cancel()
	err := transport(ctx)
	err = cmp.Or(context.Cause(ctx), err)
	reason, level := reasonFor(err), slog.LevelInfo
	if reason == reasonClosed {
		level = slog.LevelDebug
	}
	v.countDeparture(reason)
	v.log.Log(ctx, level, "viewer left", "name", who.Name, "cause", err)
}

func reasonFor(err error) string {
	isAny := func(causes ...error) bool {
		return slices.ContainsFunc(causes, func(cause error) bool { return errors.Is(err, cause) })
	}
	network, onNetwork := errors.AsType[net.Error](err)
	_, oddClose := errors.AsType[*websocket.CloseError](err)
	_, errandOver := errors.AsType[help.Refusal](err)
	switch {
	case err == nil, isAny(context.Canceled, ErrRemoved, ErrShutdown, relay.ErrClosed):
		return reasonClosed
	case token.Ended(err), errandOver:
		return reasonToken
	case onNetwork && network.Timeout():
		return reasonTimeout
	case onNetwork, oddClose, isAny(io.EOF, io.ErrUnexpectedEOF):
		return reasonLost
	}
	return reasonProtocol
}
