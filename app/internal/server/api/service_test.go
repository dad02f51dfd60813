package api_test

import (
	"sync"
	"testing"
	"time"

	"github.com/screenrelay/screenrelay/app/internal/config"
	"github.com/screenrelay/screenrelay/app/internal/token"
	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/rig"
)

func TestACallThatADeletionCutsShortSaysSo(t *testing.T) {
	f := start(t, func(c *config.Config) {
		shared, _ := c.Template(config.DefaultTemplate)
		shared.Source, shared.Isolate = c.Screens[0].Source, false
		c.Templates = []config.Template{shared}
	})
	_, err := f.admin().CreateScreen(t.Context(), client.NewScreen{Name: "acme"})
	rig.Check(t, err)
	const acme = "/api/v1/screens/acme"
	bot := f.token(token.Agent)
	f.x.Pause()
	defer f.x.Resume()
	var calling sync.WaitGroup
	defer calling.Wait()
	calling.Go(func() {
		if got := outcome(f.open("GET "+acme+"/capture", bot, nil)); got != "503 screen_unreachable" && got != "404 no_such_screen" {
			t.Errorf("got %s", got)
		}
	})
	time.Sleep(200 * time.Millisecond) // a capture that comes later still passes, with 404
	rig.Check(t, f.admin().Screen("acme").Delete(t.Context(), client.Deletion{}))
}
