package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	api "github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/rig"
)

// provider is a relay that creates screens, and deletes those that are left when it closes.
type provider struct {
	*rig.Scope
	admin, agent api.Client
	screens      sync.Map // by name
}

// startProvider's caller must stay in its network for as long as it uses the provider.
func startProvider(tb rig.TB) *provider {
	p := &provider{Scope: rig.NewScope(tb)}
	settings := filepath.Join(rig.Dir(p), "settings.yaml")
	rig.Check(p, os.WriteFile(settings, []byte("templates: {open: {isolate: false}}\n"), 0o600))
	relay := rig.StartRelay(p, "--config", settings)
	p.admin, p.agent = relay.Client(relay.Token("admin")), relay.Client(relay.Token("agent"))
	p.Cleanup(func() {
		for name := range p.screens.Range {
			p.delete(name.(string))
		}
	})
	return p
}

// create returns the time from the request to the first capture that shows all that was asked for.
func (p *provider) create(name, template string, browser bool) (time.Duration, error) {
	ctx, began := context.Background(), time.Now()
	if _, err := p.admin.CreateScreen(ctx, api.NewScreen{Name: name, Template: template, Browser: &browser}); err != nil {
		return 0, err
	}
	p.screens.Store(name, nil)
	for created := time.Now(); time.Since(created) < rig.Patience; {
		capture, err := p.agent.Screen(name).Capture(ctx, api.View{})
		took := time.Since(began)
		if err != nil {
			return 0, err
		}
		if picture := rig.DecodePNG(p, capture.PNG); showsDock(picture) && (!browser || showsTabs(picture)) {
			return took, nil
		}
		p.Logf("a capture of %s was not yet drawn", name)
		time.Sleep(50 * time.Millisecond)
	}
	return 0, fmt.Errorf("%s is never drawn", name)
}

func (p *provider) delete(name string) time.Duration {
	p.screens.Delete(name)
	began := time.Now()
	rig.Check(p, p.admin.Screen(name).Delete(context.Background(), api.Deletion{}))
	return time.Since(began)
}
