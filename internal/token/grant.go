// Package token issues and checks the relay's credentials: signed tokens, and
// the single-use tickets that stand in for them in a URL.
package token

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"time"
)

// Role says what a token's bearer may do.
type Role string

// The roles.
const (
	Watch   Role = "watch"
	Control Role = "control"
	Agent   Role = "agent"
	Metrics Role = "metrics"
)

// ParseRole returns the role of that name.
func ParseRole(name string) (Role, error) {
	switch role := Role(name); role {
	case Watch, Control, Agent, Metrics:
		return role, nil
	}
	return "", fmt.Errorf("%q is not a role; choose watch, control, agent or metrics", name)
}

// Grant is what a token says.
type Grant struct {
	ID      string // tells this token from all others; Issue picks one if empty
	Role    Role
	Screen  string // the one screen it is for, or empty for all
	Name    string // who bears it, as shown to other viewers
	Expires time.Time

	key string // that signed it
}

// Covers reports whether the grant extends to the named screen.
func (g Grant) Covers(screen string) bool {
	return g.Screen == "" || g.Screen == screen
}

// ViewerID is the identity of the bearer's viewer of that name, such as one
// browser tab. It survives reconnects and restarts, and no other token's
// bearer can arrive at it.
func (g Grant) ViewerID(viewer string) string {
	sum := sha256.Sum256([]byte(g.ID + "\x00" + viewer))
	return hex.EncodeToString(sum[:16])
}
