package service

import (
	"context"
	"errors"
	"image"
	"log/slog"
	"os"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/screenrelay/screenrelay/app/internal/config"
	"github.com/screenrelay/screenrelay/app/internal/desktop/host"
	"github.com/screenrelay/screenrelay/app/internal/history/notify"
	"github.com/screenrelay/screenrelay/app/internal/screens"
	"github.com/screenrelay/screenrelay/app/internal/series"
	"github.com/screenrelay/screenrelay/app/internal/statedir"
	"github.com/screenrelay/screenrelay/app/internal/token"
	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/metrics"
	"github.com/screenrelay/screenrelay/relay"
)

// A fixture is a service whose default template has an Xvnc as its source, so that no desktop is started. Tests sweep it themselves.
type fixture struct {
	*testing.T
	*Service
	dir  statedir.Dir
	cfg  config.Config
	stop func()
}

func start(t *testing.T, adjust ...func(*config.Config)) *fixture {
	t.Parallel()
	f := &fixture{T: t, dir: statedir.Dir(rig.Dir(t)), cfg: config.Default()}
	shared, _ := f.cfg.Template(config.DefaultTemplate)
	shared.Source, shared.Isolate = rig.StartXvnc(t, rig.XvncOptions{Size: image.Pt(200, 200)}).Source(), false
	f.cfg.Templates = []config.Template{shared}
	for _, change := range adjust {
		change(&f.cfg)
	}
	f.open()
	t.Cleanup(func() { f.stop() })
	return f
}

func (f *fixture) open() {
	tokens, err := token.NewAuthority(f.dir)
	rig.Check(f, err)
	webhooks, err := notify.Webhooks(f.cfg.Notify, f.dir)
	rig.Check(f, err)
	set := screens.NewSet(screens.Options{
		Dir: f.dir, MaxViewers: 10, Tokens: tokens, Webhooks: webhooks, Metrics: metrics.NewCollector(), Log: slog.New(slog.NewTextHandler(f.Output(), nil)),
	})
	life, end := context.WithCancel(context.Background())
	f.Service = Open(life, f.cfg, set, series.Set{Registerer: prometheus.NewRegistry()})
	f.stop = func() { end(); f.Service.Run(); set.Close() }
}

func (f *fixture) restart() {
	f.stop()
	f.open()
	f.working.Wait()
}

func (f *fixture) create(request client.NewScreen) *screens.Screen {
	f.Helper()
	screen, err := f.Create(f.Context(), request)
	rig.Check(f, err)
	return screen
}

func (f *fixture) sweepIn(d time.Duration) {
	f.sweep(time.Now().Add(d))
	f.working.Wait()
}

func (f *fixture) takeOver(name string) {
	f.Helper()
	_, err := f.set.Get(name).Relay.TakeOver(f.Context(), relay.Takeover{ViewerID: "ada"})
	rig.Check(f, err)
}

// wantOnly checks that exactly these screens are served, are counted and have files.
func (f *fixture) wantOnly(names ...string) {
	f.Helper()
	folders, _ := os.ReadDir(f.dir.Screen(""))
	if len(folders) != len(names) || len(f.set.All()) != len(names) || len(f.tenants) != len(names) {
		f.Fatalf("want %q, got the folders %v, %d served and %d counted", names, folders, len(f.set.All()), len(f.tenants))
	}
	for _, name := range names {
		if f.set.Get(name) == nil || !f.dir.IsCreated(name) {
			f.Fatalf("%s is gone", name)
		}
	}
}

func codeOf(err error) string {
	if refusal, ok := errors.AsType[*host.Refusal](err); ok {
		return refusal.Code
	}
	return rig.Refusal(err).Code
}

func (f *fixture) wantRefused(code string, request client.NewScreen) {
	f.Helper()
	if _, err := f.Create(f.Context(), request); codeOf(err) != code {
		f.Errorf("%+v: got %v, want %s", request, err, code)
	}
}
