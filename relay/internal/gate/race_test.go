package gate_test

import (
	"errors"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/relay"
)

// begun is ample time for a call to get as far as it can.
const begun = 300 * time.Millisecond

func (p *person) awaitHandBack() {
	p.desk.t.Helper()
	rig.Eventually(p.desk.t, "the hand-back to begin", func() bool { return errors.Is(p.Send(relay.Pointer{}), relay.ErrNotHolder) })
}

func TestTakeoverDuringOwnHandBackWins(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	ada := d.join("ada").takeOver()
	var calls sync.WaitGroup
	d.Pause()
	calls.Go(func() { _ = ada.handBack(false) })
	ada.awaitHandBack()
	calls.Go(func() { _, _ = d.screen.TakeOver(t.Context(), relay.Takeover{ViewerID: "ada"}) })
	time.Sleep(begun)
	d.Resume()
	calls.Wait()
	if lease := d.screen.Lease(); !lease.HeldBy("ada") {
		t.Errorf("the lease is %+v", lease)
	}
}

func TestForcedHandBackThatWaitedSparesALaterTakeover(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	ada, bob := d.join("ada").takeOver(), d.join("bob")
	lock := flock.New(filepath.Join(d.config.LeaseDir, "lease.lock"))
	rig.Check(t, lock.Lock())
	var calls sync.WaitGroup
	for range 2 { // one waits for the lock, and the other for the first
		calls.Go(func() { _ = bob.handBack(true) })
	}
	ada.awaitHandBack()
	time.Sleep(begun)
	d.writeLease(`{"holder": "human", "viewer_id": "carol", "since": 1798200000.25, "epoch": 2}`)
	rig.Check(t, lock.Unlock())
	calls.Wait()
	if lease := d.screen.Lease(); !lease.HeldBy("carol") {
		t.Errorf("the lease is %+v", lease)
	}
}

func TestReconnectReleasesWhatTheDeadConnectionHolds(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	sink := d.StartKeySink()
	d.join("ada").takeOver().do(down(control))
	d.join("ada").do(down('a'), up('a'))
	sink.Expect("a")
}
