package files

import (
	"context"
	"io"
	"log/slog"
	"os"
	"testing"

	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/relay"
)

func offlineScreen(t *testing.T, dir string) *relay.Screen {
	offline := func(context.Context) (io.ReadWriteCloser, error) { return nil, os.ErrNotExist }
	screen, err := relay.Open(relay.Config{Dial: offline, LeaseDir: dir, Logger: slog.New(slog.DiscardHandler)})
	rig.Check(t, err)
	t.Cleanup(func() { screen.Close() })
	return screen
}

func TestACallCountsAsUseWhileItLasts(t *testing.T) {
	var use context.Context
	dir := t.TempDir()
	store := Open(Options{Screen: offlineScreen(t, dir), Folder: Here(dir), Dir: dir, OnUse: func(call context.Context) { use = call }})
	rig.Check(t, store.AsBot(t.Context(), func(*Access) error {
		if use == nil || use.Err() != nil {
			t.Fatal("the call is not in use as it runs")
		}
		return nil
	}))
	if use.Err() == nil {
		t.Error("the use outlasts the call")
	}
}
