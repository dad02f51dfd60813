package desktop

import (
	"errors"
	"testing"

	"github.com/screenrelay/screenrelay/app/internal/config"
	"github.com/screenrelay/screenrelay/app/internal/statedir"
	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/lease"
	"github.com/screenrelay/screenrelay/internal/rig"
)

func TestAForcedStopOverridesOnlyTheTakeoverThatItNames(t *testing.T) {
	dir := statedir.Dir(t.TempDir())
	d, err := New(dir, config.Screen{Name: "desk"}, false)
	rig.Check(t, err)
	store := lease.NewStore(dir.Screen("desk"))
	for _, viewer := range []string{"ada", "bo"} {
		_, err = store.TakeOver(t.Context(), lease.Takeover{ViewerID: viewer})
		rig.Check(t, err)
	}
	by := Stopper{Name: "Cy", Override: client.Override{Force: true, Epoch: new(uint64(1))}}
	if err := d.Stop(t.Context(), by); !errors.Is(err, ErrHeld) {
		t.Errorf("under a later takeover, it got %v", err)
	}
	*by.Epoch = 2
	rig.Check(t, d.Stop(t.Context(), by))
	if now := store.Read(); now.Human || now.HandBack != (lease.HandBack{Epoch: 2, From: lease.Hash("bo"), ByName: "Cy", DesktopStopped: true}) {
		t.Errorf("afterwards the lease is %+v", now)
	}
}
