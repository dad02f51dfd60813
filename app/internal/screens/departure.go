package screens

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"slices"

	"github.com/gorilla/websocket"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/screenrelay/screenrelay/app/internal/token"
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

func newDepartures(series prometheus.Registerer) *prometheus.CounterVec {
	departures := promauto.With(series).NewCounterVec(
		prometheus.CounterOpts{Name: "disconnects_total", Help: "Viewers' connections that have ended, by reason."}, []string{"reason"})
	for _, reason := range []string{reasonClosed, reasonLost, reasonTimeout, reasonToken, reasonProtocol} {
		departures.WithLabelValues(reason)
	}
	return departures
}

// LogDeparture records why a viewer's connection ended.
func (s *Screen) LogDeparture(ctx context.Context, who relay.ViewerConfig, err error) {
	if cause := context.Cause(ctx); cause != nil {
		err = cause
	}
	reason, level := reasonFor(err), slog.LevelInfo
	if reason == reasonClosed {
		level = slog.LevelDebug
	}
	s.departures.WithLabelValues(reason).Inc()
	s.Log.Log(ctx, level, "viewer left", "name", who.Name, "cause", err)
}

func reasonFor(err error) string {
	isAny := func(causes ...error) bool {
		return slices.ContainsFunc(causes, func(cause error) bool { return errors.Is(err, cause) })
	}
	network, onNetwork := errors.AsType[net.Error](err)
	_, oddClose := errors.AsType[*websocket.CloseError](err)
	switch {
	case err == nil, isAny(context.Canceled, ErrRemoved, ErrShutdown, relay.ErrClosed):
		return reasonClosed
	case isAny(token.ErrExpired, token.ErrVoid):
		return reasonToken
	case onNetwork && network.Timeout():
		return reasonTimeout
	case onNetwork, oddClose, isAny(io.EOF, io.ErrUnexpectedEOF):
		return reasonLost
	}
	return reasonProtocol
}
