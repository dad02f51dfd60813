package api_test

import (
	"testing"

	"github.com/screenrelay/screenrelay/app/internal/screens"
	"github.com/screenrelay/screenrelay/app/internal/token"
	"github.com/screenrelay/screenrelay/internal/rig"
)

func (f *fixture) awaitViewers(n int) {
	f.Helper()
	f.await("the viewers", func(s state) bool { return s.Viewers == n })
}

func TestOfConnectionsOnOneTokenOnlyTheOneThatTookOverTypes(t *testing.T) {
	f := start(t)
	sink := f.x.StartKeySink()
	shared := f.token(token.Control)
	before, taker, after := f.stock(shared, ""), f.stock(shared, "&takeover=1"), f.stock(shared, "")
	before.types("x")
	after.types("y")
	taker.types("1")
	sink.Expect("1")

	f.expect("ok", "POST "+desk+"/takeover", shared, `{"private": true}`)
	f.x.Fill(f.x.Bounds(), secret)
	taker.awaitColour(secret)
	rig.Check(t, taker.conn.Close())
	f.awaitViewers(2)
	late := f.stock(shared, "")
	for _, watcher := range []*stock{before, after, late} {
		if watcher.types("z"); watcher.hasSeen(secret) {
			t.Error("a connection that did not take over sees behind the curtain")
		}
	}

	lingering := f.stock(shared, "&takeover=1")
	lingering.types("2")
	sink.Expect("12")
	resumed := f.stock(shared, "&takeover=1")
	lingering.types("z")
	resumed.types("3")
	sink.Expect("123")
	if lease := f.state(token.Watch).Lease; lease.Epoch != 2 {
		t.Errorf("reconnecting changed the lease to %+v", lease)
	}
	f.expect("ok", "POST "+desk+"/handback", shared, "")
}

func TestATakeoverByCommandGoesToOneClientOfTheSocket(t *testing.T) {
	f := start(t)
	sink := f.x.StartKeySink()
	connect := func() *stock { return f.stockAt("unix:" + f.dir.ViewerSocket("desk")) }
	older, newest := connect(), connect()
	f.expect("ok", "POST "+desk+"/takeover", f.issue(screens.SocketGrant), "")
	later := connect()
	older.types("x")
	later.types("y")
	newest.types("1")
	sink.Expect("1")

	rig.Check(t, newest.conn.Close())
	f.awaitViewers(2)
	later.types("y")
	lingering := connect()
	lingering.types("2")
	sink.Expect("12")

	f.x.SetSelection("clipboard", "copied")
	reconnected := connect()
	f.expect("ok", "POST "+desk+"/takeover", f.issue(screens.SocketGrant), "")
	lingering.types("z")
	reconnected.types("3")
	sink.Expect("123")
	if got := f.x.Selection("clipboard"); got != "" {
		t.Errorf("the next client found %q", got)
	}
}

func TestAHandBackEndsOnlyTheEpochThatItNames(t *testing.T) {
	f := start(t)
	ada := f.token(token.Control)
	for _, route := range []string{"takeover", "handback", "takeover"} {
		f.expect("ok", "POST "+desk+"/"+route, ada, "")
	}
	f.expect("409 stale_epoch", "POST "+desk+"/handback", ada, `{"epoch": 1}`)
	f.expect("409 stale_epoch", "POST "+desk+"/handback", f.token(token.Control), `{"epoch": 1, "force": true}`)
	f.expect("ok", "POST "+desk+"/handback", ada, `{"epoch": 3}`)
}
