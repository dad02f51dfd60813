package server

import (
	"context"
	"time"

	"github.com/screenrelay/screenrelay/app/internal/config"
	"github.com/screenrelay/screenrelay/app/internal/desktop"
	"github.com/screenrelay/screenrelay/app/internal/screens"
	"github.com/screenrelay/screenrelay/internal/wait"
)

const scanEvery = 250 * time.Millisecond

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
