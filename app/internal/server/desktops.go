package server

import (
	"context"
	"time"

	"github.com/screenrelay/screenrelay/app/internal/config"
	"github.com/screenrelay/screenrelay/app/internal/desktop"
	"github.com/screenrelay/screenrelay/app/internal/desktop/kube"
	"github.com/screenrelay/screenrelay/app/internal/screens"
	"github.com/screenrelay/screenrelay/app/internal/screens/hermes"
	"github.com/screenrelay/screenrelay/app/internal/service"
	"github.com/screenrelay/screenrelay/internal/wait"
)

const scanEvery = 250 * time.Millisecond

// addScreens serves those that are named, those of Hermes, those that were created, and any other desktop.
func (s *server) addScreens() error {
	dir := s.Screens.Dir
	for _, screen := range s.cfg.Screens {
		if err := s.Screens.Add(screens.Spec{Screen: screen}); err != nil {
			return err
		}
	}
	if s.cfg.Hermes != "" {
		profiles, err := hermes.Open(s.cfg.Hermes, s.Screens)
		if err != nil {
			return err
		}
		s.background(profiles.Follow)
	} else if len(s.cfg.Screens)+len(s.cfg.Templates)+len(desktop.Known(dir)) == 0 && !dir.IsCreated(config.DefaultScreen) {
		if err := s.Screens.Add(screens.Spec{Screen: s.cfg.Screen(config.DefaultScreen), Unlisted: true}); err != nil {
			return err
		}
	}
	s.followDesktops()
	s.background(func(ctx context.Context) { kube.Collect(ctx, dir, s.cfg, s.Log) })
	s.Service = service.Open(s.ctx, s.cfg, s.Screens, s.series)
	s.background(func(context.Context) { s.Service.Run() })
	return nil
}

// followDesktops serves the screens that `screenrelay screen start` has made, now and later.
func (s *server) followDesktops() {
	tried := map[string]bool{}
	scan := func() {
		for _, name := range desktop.Known(s.Screens.Dir) {
			if tried[name] || s.Screens.Get(name) != nil || config.CheckScreenName(name) != nil {
				continue
			}
			tried[name] = true
			if err := s.Screens.Add(screens.Spec{Screen: s.cfg.Screen(name), Unlisted: true}); err != nil {
				s.Log.Warn("cannot serve a desktop", "err", err)
			}
		}
	}
	scan()
	s.background(func(ctx context.Context) {
		for range wait.Every(ctx, scanEvery) {
			scan()
		}
	})
}
