package token

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/screenrelay/screenrelay/app/internal/statedir"
	"github.com/screenrelay/screenrelay/internal/rig"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newAuthority(t *testing.T) *Authority {
	return must(NewAuthority(statedir.Dir(t.TempDir())))
}

func hourLong() Grant {
	return Grant{Role: Control, Screen: "desk", Name: "Zoë", Expires: time.Now().Add(time.Hour)}
}

func TestTokenSaysWhatWasGranted(t *testing.T) {
	a := newAuthority(t)
	text := must(a.Issue(hourLong()))
	g := must(a.Verify(text))
	if g.Role != Control || g.Name != "Zoë" || !g.Covers("desk") || g.Covers("other") {
		t.Errorf("got %+v", g)
	}
	again := must(must(NewAuthority(a.dir)).Verify(text))
	twin := must(a.Verify(must(a.Issue(hourLong()))))
	if id := g.ViewerID("tab"); id != again.ViewerID("tab") || id == g.ViewerID("") || id == twin.ViewerID("tab") {
		t.Error("a viewer's identity must be its token and its name, across restarts")
	}
}

func TestRefusalsNameTheirCause(t *testing.T) {
	a := newAuthority(t)
	good := must(a.Issue(hourLong()))
	unsigned := jwt.NewWithClaims(jwt.SigningMethodNone, jwt.MapClaims{"role": "control", "exp": time.Now().Add(time.Hour).Unix()})
	for name, c := range map[string]struct {
		token string
		want  error
	}{
		"garbage":         {"hello", ErrMalformed},
		"cut short":       {good[:40], ErrMalformed},
		"expired":         {must(a.Issue(Grant{Expires: time.Now().Add(-time.Minute)})), ErrExpired},
		"another relay's": {must(newAuthority(t).Issue(hourLong())), ErrVoid},
		"unsigned":        {must(unsigned.SignedString(jwt.UnsafeAllowNoneSignatureType)), ErrVoid},
	} {
		if _, err := a.Verify(c.token); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
	}
}

func TestGrantEndsByExpiryOrRotation(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := newAuthority(t)
		go a.Watch(t.Context())
		brief := must(a.Verify(must(a.Issue(Grant{Expires: time.Now().Add(time.Second)}))))
		long := must(a.Verify(must(a.Issue(hourLong()))))
		lasting, cancel := a.While(t.Context(), long)
		defer cancel()
		wantEnd := func(g Grant, want error) {
			t.Helper()
			ctx, cancel := a.While(t.Context(), g)
			defer cancel()
			<-ctx.Done()
			if !errors.Is(context.Cause(ctx), want) || !errors.Is(a.Recheck(g), want) {
				t.Errorf("ended with %v and %v, want %v", context.Cause(ctx), a.Recheck(g), want)
			}
		}
		wantEnd(brief, ErrExpired)
		if lasting.Err() != nil || a.Recheck(long) != nil {
			t.Fatal("the longer grant ended too")
		}
		if err := a.dir.RotateKey(); err != nil {
			t.Fatal(err)
		}
		<-lasting.Done()
		wantEnd(long, ErrVoid)
	})
}

func TestTicketsAreSingleUseBriefAndBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var tickets Tickets
		pass := Pass{Grant: Grant{ID: "a"}, Viewer: "tab"}
		prompt, late := must(tickets.Issue(pass)), must(tickets.Issue(pass))
		for range maxTicketsPerToken - 2 {
			must(tickets.Issue(pass))
		}
		if _, err := tickets.Issue(pass); !errors.Is(err, ErrTooManyTickets) {
			t.Errorf("past the limit: %v", err)
		}
		must(tickets.Issue(Pass{Grant: Grant{ID: "b"}}))

		time.Sleep(29 * time.Second)
		if got := must(tickets.Redeem(prompt)); got != pass {
			t.Errorf("got %+v", got)
		}
		if _, err := tickets.Redeem(prompt); !errors.Is(err, ErrTicket) {
			t.Errorf("second use: %v", err)
		}
		time.Sleep(2 * time.Second)
		if _, err := tickets.Redeem(late); !errors.Is(err, ErrTicket) {
			t.Errorf("late use: %v", err)
		}
		if len(tickets.unused)+len(tickets.byToken) != 0 {
			t.Error("expired tickets are still held")
		}
	})
}

func TestOnlyAControllerCanWorkOutItsViewersID(t *testing.T) {
	authority, err := NewAuthority(statedir.Dir(t.TempDir()))
	rig.Check(t, err)
	for _, role := range []Role{Watch, Guest, Control} {
		known := Grant{ID: "in the token", Role: role, Expires: time.Now().Add(time.Hour)}
		text, err := authority.Issue(known)
		rig.Check(t, err)
		verified, err := authority.Verify(text)
		if rig.Check(t, err); (verified.ViewerID("tab") == known.ViewerID("tab")) != (role == Control) {
			t.Errorf("%s: the ID is %s", role, verified.ViewerID("tab"))
		}
	}
}
