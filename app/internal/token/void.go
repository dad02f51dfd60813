package token

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
)

// tokenText finds a token, in a link too. A JWT begins with `{"` in base64.
var tokenText = regexp.MustCompile(`eyJ[\w-]*\.[\w-]+\.[\w-]+`)

// Revoke voids one token for good, with its renewals, and ends its connections. It takes an ID, a token, a link or a
// VNC password, and returns the ID. Of a token that is not listed here it needs the text, which says how long to remember it.
func (a *Authority) Revoke(ctx context.Context, which string) (id string, err error) {
	defer a.endVoided()
	g, err := a.identify(strings.TrimSpace(which))
	if err != nil {
		return "", err
	}
	if g.listedAs != "" {
		return g.ID, a.changeListed(ctx, g.ID, func(_ string, e entry) error { return a.store.remove(e) })
	}
	if err := a.store.create(); err != nil {
		return "", err
	}
	return g.ID, a.store.change(ctx, func() error {
		// An earlier void may have been of a renewal that lasts longer.
		earlier, err := readEntries(a.store.file(g.ID, voidedToken))
		if err != nil || len(earlier) > 0 && earlier[0].Expires.After(g.Expires) {
			return err
		}
		return a.store.put(entry{ID: g.ID, Expires: g.Expires, kind: voidedToken})
	})
}

func (a *Authority) identify(which string) (Grant, error) {
	if text := tokenText.FindString(which); text != "" {
		g, err := a.parse(text)
		if errors.Is(err, ErrExpired) && g.listedAs != "" {
			return g, nil // a renewal of it may be in force
		}
		if errors.Is(err, ErrExpired) || errors.Is(err, ErrVoid) || errors.Is(err, ErrMalformed) {
			cause, _, _ := strings.Cut(err.Error(), ";") // without the advice to make another
			return g, fmt.Errorf("%w: %s", ErrUnknown, cause)
		}
		return g, err
	}
	if len(which) == passwordLength {
		if g, err := a.FindPassword(func(p Credential) bool { return p.Text == which }); !errors.Is(err, ErrNoPassword) {
			return g, err
		}
	}
	return Grant{ID: which, listedAs: listedToken}, nil
}

// VoidScreen voids every listed token and password that is for that one screen, so that none opens a later screen of its
// name. Nothing of them is kept. The screen has admitted no others but guests, whom only its own help desk knows.
func (a *Authority) VoidScreen(ctx context.Context, screen string) error {
	if _, err := os.Stat(a.store.path); err != nil {
		return unlessMissing(err) // no token was ever listed
	}
	defer a.endVoided()
	return a.store.change(ctx, func() error { return a.store.sweep(func(e entry) bool { return e.Screen == screen }) })
}
