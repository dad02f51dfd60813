package token

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/screenrelay/screenrelay/app/internal/statedir"
)

// Why a token is refused, or a connection made with it ends.
var (
	ErrMalformed = errors.New("this is not a screenrelay token; check that it was copied whole")
	ErrVoid      = errors.New("the token was voided by a rotation, altered, or made for another state directory; make a new one with `screenrelay token`")
	ErrExpired   = errors.New("the token has expired; make a new one with `screenrelay token`")
	ErrRevoked   = errors.New("the token was voided, or its screen was deleted; ask for a new one")
	ErrUnlisted  = errors.New("the screen was created over HTTP, and this token for it was made by another relay or an older version; make a new one")
)

type claims struct {
	// Its issuer is the instance that lists the token, if any does.
	jwt.RegisteredClaims
	Role     Role   `json:"role"`
	Screen   string `json:"screen,omitempty"`
	Name     string `json:"name,omitempty"`
	Takeover int64  `json:"takeover,omitempty"`
}

// Authority issues, verifies and voids the tokens of one state directory. It keeps neither the key nor the list in
// memory, so what another process changes counts at once.
type Authority struct {
	dir      statedir.Dir
	instance string
	store    store
	pruned   time.Time // guarded by the store's turn
	uses     uses
}

// NewAuthority returns the authority of dir, making its key if there is none.
func NewAuthority(dir statedir.Dir) (*Authority, error) {
	if _, err := dir.Key(); err != nil {
		return nil, err
	}
	instance, err := dir.Instance()
	return &Authority{dir: dir, instance: instance, store: newStore(dir.Tokens()), uses: uses{all: map[*Grant]context.CancelCauseFunc{}}}, err
}

// Issue returns a token that says g, and stores nothing. It is for guests, and for commands that call the relay.
// One that is made from a verified grant is voided with that.
func (a *Authority) Issue(g Grant) (string, error) {
	if g.key == "" {
		var err error
		if g.key, err = a.dir.Key(); err != nil {
			return "", err
		}
	}
	g.ID = cmp.Or(g.ID, rand.Text())
	signed, err := a.sign(g)
	return signed.Text, err
}

// Unlisted is Issue for a state directory that cannot be written to, and may hold nothing but its key.
func Unlisted(dir statedir.Dir, g Grant) (string, error) { return (&Authority{dir: dir}).Issue(g) }

func (a *Authority) sign(g Grant) (Credential, error) {
	c := claims{Role: g.Role, Screen: g.Screen, Name: g.Name, Takeover: g.Takeover}
	c.ID, c.ExpiresAt = g.ID, jwt.NewNumericDate(wholeSecond(g.Expires))
	if g.listedAs != "" {
		c.Issuer = a.instance
	}
	text, err := jwt.NewWithClaims(jwt.SigningMethodHS256, c).SignedString([]byte(g.key))
	return Credential{g, text}, err
}

// wholeSecond rounds up, so that no token is born expired.
func wholeSecond(t time.Time) time.Time { return t.Add(time.Second - 1).Truncate(time.Second) }

// Verify returns what a token says, or ErrMalformed, or an error for which Ended is true.
// Any other error means that the state directory cannot be read.
func (a *Authority) Verify(token string) (Grant, error) {
	g, err := a.parse(token)
	if err == nil {
		err = a.standing(g, g.key)
	}
	if err != nil {
		return Grant{}, err
	}
	return g, nil
}

// parse checks the signature and the time. With ErrExpired, it still returns what the token says.
func (a *Authority) parse(token string) (Grant, error) {
	key, err := a.dir.Key()
	if err != nil {
		return Grant{}, err
	}
	var c claims
	_, err = jwt.ParseWithClaims(token, &c, func(*jwt.Token) (any, error) { return []byte(key), nil },
		jwt.WithValidMethods([]string{jwt.SigningMethodHS256.Name}), jwt.WithExpirationRequired(), jwt.WithStrictDecoding())
	switch {
	case errors.Is(err, jwt.ErrTokenExpired):
		err = ErrExpired
	case errors.Is(err, jwt.ErrTokenSignatureInvalid):
		return Grant{}, ErrVoid
	case err != nil:
		return Grant{}, ErrMalformed
	}
	g := Grant{ID: c.ID, Role: c.Role, Screen: c.Screen, Name: c.Name, Expires: c.ExpiresAt.Time, Takeover: c.Takeover, key: key}
	if c.Issuer == a.instance {
		g.listedAs = listedToken
	} else if g.Role != Guest {
		g.unlistedFor = g.Screen
	}
	return g, err
}

// Recheck returns why a grant has ended since it was verified, or nil.
func (a *Authority) Recheck(g Grant) error {
	key, err := a.dir.Key()
	if err != nil {
		return err
	}
	return a.standing(g, key)
}

// standing judges a grant, given the current key.
func (a *Authority) standing(g Grant, key string) error {
	switch {
	case g.key != key:
		return ErrVoid
	case !time.Now().Before(g.Expires):
		return ErrExpired
	case g.unlistedFor != "" && a.dir.IsCreated(g.unlistedFor):
		return ErrUnlisted // it could not be voided with the screen
	}
	found, err := a.store.has(g.ID, cmp.Or(g.listedAs, voidedToken))
	if listed := g.listedAs != ""; err == nil && found != listed {
		return ErrRevoked
	}
	return err
}
