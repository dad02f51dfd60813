// Package server runs a relay: its screens, its listeners and its shutdown.
package server

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/sync/errgroup"

	"github.com/screenrelay/screenrelay/app/internal/admission"
	"github.com/screenrelay/screenrelay/app/internal/config"
	"github.com/screenrelay/screenrelay/app/internal/history/notify"
	"github.com/screenrelay/screenrelay/app/internal/screens"
	"github.com/screenrelay/screenrelay/app/internal/series"
	"github.com/screenrelay/screenrelay/app/internal/server/api"
	"github.com/screenrelay/screenrelay/app/internal/statedir"
	"github.com/screenrelay/screenrelay/app/internal/token"
	"github.com/screenrelay/screenrelay/internal/rawsock"
	"github.com/screenrelay/screenrelay/internal/unixsock"
	"github.com/screenrelay/screenrelay/metrics"
)

// Run serves until ctx ends, and returns once every connection is closed. No
// lease changes hands because of that. It calls ready with the relay's URL as
// soon as it answers there.
func Run(ctx context.Context, cfg config.Config, log *slog.Logger, ready func(url string)) error {
	dir, err := statedir.Open(cfg.StateDir)
	if err != nil {
		return err
	}
	lock, err := dir.Lock()
	if err != nil {
		return err
	}
	defer lock.Close()

	tokens, err := token.NewAuthority(dir)
	if err != nil {
		return err
	}
	webhooks, err := notify.Webhooks(cfg.Notify, dir)
	if err != nil {
		return err
	}
	paceCollector()
	registry, collector := prometheus.NewRegistry(), metrics.NewCollector()
	set := screens.NewSet(screens.Options{
		Dir: dir, MaxViewers: cfg.MaxViewers, Recording: cfg.Shared.Recording, History: cfg.Shared.History, Tokens: tokens,
		HelpLinkTTL: cfg.HelpLinkTTL, RemindAfter: cfg.RemindAfter, Webhooks: webhooks, Metrics: collector, Log: log,
	})
	defer set.Close()
	s := &server{cfg: cfg, Options: api.Options{
		Version: cfg.Version, PublicURL: cfg.PublicURL, Screens: set, Tokens: tokens, Monitoring: monitoring(registry, collector, cfg.Pprof), Log: log,
	}}
	s.series = series.Set{Registerer: prometheus.WrapRegistererWithPrefix("screenrelay_", registry)}
	s.Health = func() error { return s.health(lock) }
	if s.Instance, err = dir.Instance(); err != nil {
		return err
	}
	return s.run(ctx, ready)
}

type server struct {
	api.Options
	cfg    config.Config
	series series.Set      // of the whole relay
	ctx    context.Context // of the tasks
	tasks  *errgroup.Group
}

func (s *server) run(ctx context.Context, ready func(url string)) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	s.tasks, s.ctx = errgroup.WithContext(ctx)
	url, err := s.start()
	defer s.WebRTC.Close()
	if err != nil {
		stop()
		return errors.Join(err, s.tasks.Wait())
	}
	ready(url)
	return s.tasks.Wait()
}

func (s *server) start() (url string, err error) {
	s.background(s.Tokens.Watch)
	s.background(s.logHealth)
	secure, err := s.openTLS()
	if err != nil {
		return "", err
	}
	web, err := s.listen(s.cfg.Listen, "--listen")
	if err != nil {
		return "", err
	}
	addr := web.Addr()
	url = urlOf(addr.String(), secure != nil)
	s.Screens.BaseURL = cmp.Or(s.cfg.PublicURL, url)
	if err := s.addScreens(); err != nil {
		web.Close()
		return "", err
	}
	if err := s.openWebRTC(addr.(*net.TCPAddr).AddrPort()); err != nil {
		web.Close()
		return "", err
	}
	routes := api.New(s.Options)
	s.serve(web, secure, api.Guard(routes, s.cfg, addr))
	local, err := unixsock.Listen(s.Screens.Dir.APISocket())
	if err != nil {
		return "", err
	}
	s.serve(local, nil, routes)
	if s.cfg.MetricsListen != "" {
		l, err := s.listen(s.cfg.MetricsListen, "--metrics-listen")
		if err != nil {
			return "", err
		}
		s.serve(l, nil, api.Guard(s.Monitoring, s.cfg, l.Addr()))
		s.Log.Info("serving metrics", "url", urlOf(l.Addr().String(), false))
	}
	vncAddress, err := s.openVNC(secure)
	if err != nil {
		return "", err
	}
	if secure == nil && !api.IsLoopback(addr) {
		s.Log.Warn("other machines can connect without TLS, so tokens, pixels and keys are readable on the way; set --tls-cert and --tls-key, or let only a TLS proxy reach this port")
	}
	if room := s.Screens.Door.Room(admission.Watcher); room < s.cfg.MaxViewers {
		s.Log.Warn("the limit of open files leaves room for fewer viewers than max_viewers; raise `ulimit -n`", "room", room)
	}
	s.announce(addr, secure != nil, vncAddress)
	return url, nil
}

func (s *server) listen(address, flag string) (net.Listener, error) {
	l, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%w; choose another address with %s", err, flag)
	}
	return l, nil
}

// serve speaks TLS unless secure is nil.
func (s *server) serve(l net.Listener, secure *tls.Config, handler http.Handler) {
	if secure != nil {
		l = tls.NewListener(stallListener{s.Screens.Door.Listen(rawsock.Listener{Listener: l}, nil)}, secure)
	} else {
		l = stallListener{s.Screens.Door.Listen(rawsock.Listener{Listener: l}, api.Farewell())}
	}
	sparing := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if s.Screens.Door.Crowded() {
			w.Header().Set("Connection", "close")
		}
		handler.ServeHTTP(w, r)
	})
	s.tasks.Go(func() error { return serveHTTP(s.ctx, l, sparing, s.Log) })
}

func (s *server) background(task func(context.Context)) {
	s.tasks.Go(func() error {
		task(s.ctx)
		return nil
	})
}
