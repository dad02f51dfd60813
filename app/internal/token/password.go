package token

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"math/big"
	"time"
)

const (
	// passwordLength is all that VNC Authentication uses.
	passwordLength = 8
	// passwordLetters leaves out 0, O, o, 1, I and l. Eight of these 56 hold 46 bits.
	passwordLetters = "23456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnpqrstuvwxyz"
)

// ErrNoPassword is why a password is refused.
var ErrNoPassword = errors.New("the password is wrong, expired or voided; make one with `screenrelay token --vnc`")

// IssuePassword is IssueListed for a VNC client, which can send only eight characters.
func (a *Authority) IssuePassword(ctx context.Context, g Grant, ttl time.Duration) (Credential, error) {
	key, added, err := a.add(ctx, listedPassword, g, ttl)
	if err != nil {
		return Credential{}, err
	}
	return added.password(key), nil
}

// FindPassword returns the grant of a password that matches, or ErrNoPassword. It may have expired, which Recheck tells.
func (a *Authority) FindPassword(matches func(Credential) bool) (Grant, error) {
	key, err := a.dir.Key()
	if err != nil {
		return Grant{}, err
	}
	entries, err := a.store.all(listedPassword)
	current := a.keyID(key)
	for _, e := range entries {
		if p := e.password(key); e.KeyID == current && matches(p) {
			return p.Grant, nil
		}
	}
	return Grant{}, cmp.Or(err, ErrNoPassword)
}

func (e entry) password(key string) Credential {
	number := new(big.Int).SetBytes(derive(key, "vnc password "+e.ID))
	base, digit, text := big.NewInt(int64(len(passwordLetters))), new(big.Int), make([]byte, passwordLength)
	for i := range text {
		number.DivMod(number, base, digit)
		text[i] = passwordLetters[digit.Int64()]
	}
	return Credential{e.grant(key), string(text)}
}

// keyID includes the instance, since under another one the list no longer decides whether a token is good.
func (a *Authority) keyID(key string) string {
	return hex.EncodeToString(derive(key, "key id "+a.instance)[:8])
}

// derive cannot sign a token, since its purposes have a space and a JWT has none.
func derive(key, purpose string) []byte {
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write([]byte(purpose))
	return mac.Sum(nil)
}
