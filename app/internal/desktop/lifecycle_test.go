package desktop

import (
	"context"
	"errors"
	"testing"

	"github.com/screenrelay/screenrelay/app/internal/config"
	"github.com/screenrelay/screenrelay/app/internal/statedir"
	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/relay"
)

// heldAt is a takeover with that epoch.
type heldAt uint64

func (h heldAt) Lease() relay.Lease { return relay.Lease{Human: true, Epoch: uint64(h)} }

func (heldAt) EndTakeover(context.Context, relay.Handback) (relay.Lease, error) {
	return relay.Lease{}, nil
}

func TestAForcedStopOverridesOnlyTheTakeoverThatItNames(t *testing.T) {
	d, err := New(statedir.Dir(t.TempDir()), config.Screen{Name: "desk"})
	rig.Check(t, err)
	by := relay.Handback{Force: true, Epoch: new(uint64(1))}
	if err := d.Stop(t.Context(), heldAt(2), by); !errors.Is(err, ErrHeld) {
		t.Errorf("under a later takeover, it got %v", err)
	}
	rig.Check(t, d.Stop(t.Context(), heldAt(1), by))
}
