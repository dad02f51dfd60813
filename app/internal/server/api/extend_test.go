package api_test

import (
	"strings"
	"testing"
	"time"

	"github.com/screenrelay/screenrelay/app/internal/token"
	"github.com/screenrelay/screenrelay/client"
)

func TestARenewalProlongsOnlyItsOwnViewersConnections(t *testing.T) {
	f := start(t)
	grant := token.Grant{ID: "ada", Role: token.Control, Expires: time.Now().Add(3 * time.Second)}
	short := f.issue(grant)
	mine, leaked := f.connect(desk+"/rfb?viewer=tab&token="+short), f.connect(desk+"/rfb?viewer=thief&token="+short)
	grant.Expires = time.Time{}
	renewed := f.issue(grant)
	if got := call[client.Extension](f, "POST "+desk+"/extend", renewed, `{"viewer": "tab"}`); got.ExpiresIn < 3000 || got.ExpiresIn > 3601 {
		t.Errorf("a token for an hour has %v s left", got.ExpiresIn)
	}
	// Neither an older token nor another's counts.
	f.open("POST "+desk+"/extend?viewer=tab", short, nil)
	f.expect("ok", "POST "+desk+"/extend", f.token(token.Control), `{"viewer": "thief"}`)
	f.expect("400 bad_request", "POST "+desk+"/extend", renewed, "")
	if ending := f.ending(leaked); !strings.Contains(ending, "expired") {
		t.Errorf("the other connection ended with %s", ending)
	}
	f.expect("ok", "DELETE /api/v1/tokens/"+renewed, f.token(token.Admin), "")
	if ending := f.ending(mine); !strings.Contains(ending, "voided") {
		t.Errorf("the prolonged connection ended with %s", ending)
	}
}

func TestOnlyTheNamedTakeoverPassesToAnotherToken(t *testing.T) {
	f := start(t)
	const route, body = "POST " + desk + "/extend", `{"viewer": "tab", "epoch": 1}`
	f.expect("ok", "POST "+desk+"/takeover", f.token(token.Control), `{"reason": "2FA", "private": true}`)
	f.expect("403 forbidden", route, f.token(token.Watch), body)
	next := f.token(token.Control)
	heir := call[client.Extension](f, route, next, body)
	f.expect("ok", route, next, body) // a retry
	f.expect("409 stale_epoch", route, f.token(token.Control), body)
	if l := f.state(token.Watch).Lease; string(l.ViewerHash) != heir.ViewerHash || l.Epoch != 2 || !l.Private || l.Reason != "2FA" {
		t.Errorf("the lease is %+v, want %s's at epoch 2", l, heir.ViewerHash)
	}
}
