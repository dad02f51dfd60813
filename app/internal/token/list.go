package token

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"time"
)

const (
	// DefaultTTL is how long a token lasts unless its maker says otherwise.
	DefaultTTL = 30 * 24 * time.Hour

	maxTokens = 10_000
	// maxPasswords bounds a guess's chance, since it is tried against them all.
	maxPasswords = 1000
	pruneEvery   = time.Minute
)

// Why a token is not made, renewed or voided.
var (
	ErrTooMany      = errors.New("the limit is reached; void some, or wait for them to expire")
	ErrDiskFull     = errors.New("the state directory's disk is full")
	ErrUnknown      = errors.New("no such token is in force; it may have expired, or been voided already")
	ErrNotRenewable = errors.New("a VNC password cannot be renewed; make a new one with `screenrelay token --vnc`")
)

var limits = map[kind]struct {
	most int
	of   string
}{listedToken: {maxTokens, "tokens"}, listedPassword: {maxPasswords, "VNC passwords"}}

// A Credential is a grant with the text that proves it: a token, or a VNC password.
type Credential struct {
	Grant
	Text string
}

// A Listing describes a token or a VNC password, without its secret.
type Listing struct {
	Grant
	Created time.Time
	VNC     bool
}

// IssueListed returns a token for g's role, screen and name, which is good until it expires or leaves the list.
func (a *Authority) IssueListed(ctx context.Context, g Grant, ttl time.Duration) (Credential, error) {
	key, added, err := a.add(ctx, listedToken, g, ttl)
	if err != nil {
		return Credential{}, err
	}
	return a.sign(added.grant(key))
}

func (a *Authority) add(ctx context.Context, k kind, g Grant, ttl time.Duration) (key string, added entry, err error) {
	if err = a.store.create(); err == nil {
		err = a.change(ctx, func(current string) error {
			if err := a.makeRoom(current, k); err != nil {
				return err
			}
			key, added = current, entry{
				ID: rand.Text(), Role: g.Role, Screen: g.Screen, Name: g.Name,
				Created: time.Now().UTC(), Expires: k.expiryIn(ttl), TTL: ttl, KeyID: a.keyID(current), kind: k,
			}
			return a.store.put(added)
		})
	}
	if err != nil && !errors.Is(err, ErrTooMany) {
		err = fmt.Errorf("cannot store the token: %w", err)
	}
	return key, added, err
}

// change is the store's, with the key that is current once the turn has come.
func (a *Authority) change(ctx context.Context, work func(key string) error) error {
	return a.store.change(ctx, func() error {
		key, err := a.dir.Key()
		if err != nil {
			return err
		}
		return work(key)
	})
}

// makeRoom drops the entries that have ended. That reads them all, so it is put off while there is room.
func (a *Authority) makeRoom(key string, k kind) error {
	limit := limits[k]
	paths, err := a.store.files(k)
	if err != nil || len(paths) < limit.most && time.Since(a.pruned) < pruneEvery {
		return err
	}
	if err := a.store.sweep(a.ended(key)); err != nil {
		return err
	}
	a.pruned = time.Now()
	if paths, err = a.store.files(k); len(paths) >= limit.most {
		return fmt.Errorf("there are %d %s in force: %w", limit.most, limit.of, ErrTooMany)
	}
	return err
}

// ended returns a test of whether an entry no longer matters.
func (a *Authority) ended(key string) func(entry) bool {
	current, now := a.keyID(key), time.Now()
	return func(e entry) bool { return !now.Before(e.Expires) || e.kind != voidedToken && e.KeyID != current }
}

// Renew returns another token with the ID and the identity of a listed one, which stays good. A ttl of 0 stands for its first.
func (a *Authority) Renew(ctx context.Context, id string, ttl time.Duration) (renewed Credential, err error) {
	err = a.changeListed(ctx, id, func(key string, e entry) error {
		if e.kind == listedPassword {
			return ErrNotRenewable
		}
		g := e.grant(key)
		if g.Expires = e.kind.expiryIn(cmp.Or(ttl, e.TTL)); g.Expires.After(e.Expires) {
			e.Expires = g.Expires
			if err := a.store.put(e); err != nil {
				return fmt.Errorf("cannot store the renewal: %w", err)
			}
		}
		renewed, err = a.sign(g)
		return err
	})
	return renewed, err
}

// changeListed runs work on the token or password in force that has the ID, or returns ErrUnknown.
func (a *Authority) changeListed(ctx context.Context, id string, work func(key string, e entry) error) error {
	if err := a.store.create(); err != nil {
		return err
	}
	return a.change(ctx, func(key string) error {
		found, err := readEntries(a.store.file(id, listedToken), a.store.file(id, listedPassword))
		if found = slices.DeleteFunc(found, a.ended(key)); len(found) == 0 {
			return cmp.Or(err, ErrUnknown)
		}
		return work(key, found[0])
	})
}

// List returns the tokens and passwords in force that were made in this state directory, oldest first.
// Given a screen, it returns only those that are limited to it.
func (a *Authority) List(screen string) ([]Listing, error) {
	key, err := a.dir.Key()
	if err != nil {
		return nil, err
	}
	entries, err := a.store.all(listedToken, listedPassword)
	var all []Listing
	for _, e := range slices.DeleteFunc(entries, a.ended(key)) {
		if screen == "" || e.Screen == screen {
			all = append(all, Listing{e.grant(key), e.Created, e.kind == listedPassword})
		}
	}
	slices.SortFunc(all, func(a, b Listing) int { return a.Created.Compare(b.Created) })
	return all, err
}

func (e entry) grant(key string) Grant {
	return Grant{ID: e.ID, Role: e.Role, Screen: e.Screen, Name: e.Name, Expires: e.Expires, key: key, listedAs: e.kind}
}

// expiryIn is for a token the very time that its text will say.
func (k kind) expiryIn(ttl time.Duration) time.Time {
	expires := time.Now().Add(ttl).UTC()
	if k == listedToken {
		return wholeSecond(expires)
	}
	return expires
}
