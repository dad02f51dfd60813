// Package token issues, checks and voids the relay's credentials, as docs/tokens.md describes: signed tokens, VNC
// passwords, and the single-use tickets that stand in for a token in a URL.
package token

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// Role says what a token's bearer may do.
type Role string

// The roles.
const (
	Watch   Role = "watch"
	Control Role = "control"
	Agent   Role = "agent"
	Metrics Role = "metrics"
	// Admin manages screens, tokens and saved profiles. It neither takes over nor acts.
	Admin Role = "admin"
	// Guest is the role of the tokens that the relay issues for one errand: a request for help, or one takeover.
	Guest Role = "guest"
)

// OpensViewer reports whether a token of the role can be given out as a link or a VNC password.
func (r Role) OpensViewer() bool { return r == Watch || r == Control }

const maxName = 200 // bytes, as much as a lease holds

// Grant is what a token says.
type Grant struct {
	ID      string // tells this token from all others; Issue picks one if empty
	Role    Role
	Screen  string // the one screen it is for, or empty for all
	Name    string // who bears it, as shown to other viewers
	Expires time.Time
	// Takeover limits a guest to the takeover that began then, in Unix milliseconds. A help link has 0.
	Takeover int64

	key      string // that signed it
	listedAs kind   // empty unless this state directory lists it
	// unlistedFor is the one screen that an unlisted token names, unless it is a guest's. A ticket narrows only Screen.
	unlistedFor string
}

// Check returns an error if the grant is not one to issue.
func (g Grant) Check() error {
	switch {
	case g.Role == Guest:
		return errors.New("only the relay makes guests' tokens, for help links; choose watch or control, with a screen and a short ttl")
	case !slices.Contains([]Role{Watch, Control, Agent, Metrics, Admin}, g.Role):
		return fmt.Errorf("%.40q is not a role; choose watch, control, agent, metrics or admin", g.Role)
	case g.Role == Metrics && g.Screen != "":
		return errors.New("metrics span all screens, so their token cannot be limited to one")
	case g.Role == Admin && g.Screen != "":
		return errors.New("an admin can make tokens for any screen, so its own cannot be limited to one")
	case !utf8.ValidString(g.Name) || strings.ContainsFunc(g.Name, unicode.IsControl):
		return errors.New("the name must be one line of UTF-8, without control characters")
	case len(g.Name) > maxName:
		return fmt.Errorf("the name is longer than %d bytes", maxName)
	}
	return nil
}

// Covers reports whether the grant extends to the named screen.
func (g Grant) Covers(screen string) bool {
	return g.Screen == "" || g.Screen == screen
}

// ViewerID is the identity of the bearer's viewer of that name, such as one
// browser tab. It survives reconnects and restarts, and no other token's
// bearer can arrive at it.
func (g Grant) ViewerID(viewer string) string {
	seed := g.ID + "\x00" + viewer
	// A holder is known by a short hash, which others could match by trying names offline. A controller gains nothing
	// by that, and keeps the ID that stored leases have, as does the token with which one resumes.
	if viewer != "" && g.Role != Control && g.Takeover == 0 {
		seed = g.key + seed
	}
	sum := sha256.Sum256([]byte(seed))
	return hex.EncodeToString(sum[:16])
}
