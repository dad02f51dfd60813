package server

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/screenrelay/screenrelay/app/internal/statedir"
	"github.com/screenrelay/screenrelay/internal/wait"
)

const healthEvery = time.Second

// health says why the relay has lost its files, if it has. Anyone may ask, so it names no path and no screen.
func (s *server) health(claim *statedir.Claim) error {
	if err := claim.Check(); err != nil {
		return err
	}
	for _, screen := range s.Screens.All() {
		_, err := os.Stat(s.Screens.Dir.ViewerSocket(screen.Name))
		if errors.Is(err, fs.ErrNotExist) && s.Screens.Get(screen.Name) == screen {
			return errors.New("a screen's folder in the state directory, or its viewer.sock, was deleted; restart the relay")
		}
	}
	return nil
}

// logHealth logs each change, whether or not anyone asks.
func (s *server) logHealth(ctx context.Context) {
	var last error
	for range wait.Every(ctx, healthEvery) {
		err := s.Health()
		switch {
		case fmt.Sprint(err) == fmt.Sprint(last):
		case err != nil:
			s.Log.Error("the relay is unhealthy", "cause", err, "state_dir", s.Screens.Dir)
		default:
			s.Log.Info("the relay is healthy again")
		}
		last = err
	}
}
