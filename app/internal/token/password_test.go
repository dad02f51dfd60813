package token

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/screenrelay/screenrelay/internal/rig"
)

func grantOfPassword(a *Authority, text string) (Grant, error) {
	return a.FindPassword(func(p Credential) bool { return p.Text == text })
}

func TestPasswordsIssuedAtOnceEachStandForTheirGrant(t *testing.T) {
	a := newAuthority(t)
	var issuers sync.WaitGroup
	passwords := make([]string, 8)
	for i := range passwords {
		issuers.Go(func() {
			g := hourLong()
			g.Name = strconv.Itoa(i)
			passwords[i] = must(must(NewAuthority(a.dir)).IssuePassword(t.Context(), g, time.Hour)).Text
		})
	}
	issuers.Wait()
	stored, ids := everythingIn(a), map[string]bool{}
	for i, text := range passwords {
		g := must(grantOfPassword(a, text))
		if g.Name != strconv.Itoa(i) || g.Role != Control || g.Screen != "desk" || ids[g.ID] || a.Recheck(g) != nil {
			t.Errorf("password %d stands for %+v", i, g)
		}
		ids[g.ID] = true
		if !regexp.MustCompile(`^[2-9A-HJ-NP-Za-km-np-z]{8}$`).MatchString(text) || strings.Contains(stored, text) {
			t.Errorf("%q is hard to type, or stored", text)
		}
	}
}

func TestNeitherARotationNorATokenLeavesAPasswordToGuess(t *testing.T) {
	a := newAuthority(t)
	must(a.IssuePassword(t.Context(), hourLong(), time.Hour))
	rig.Check(t, a.dir.RotateKey())
	listed(t, a, "desk")
	if g, err := a.FindPassword(func(Credential) bool { return true }); !errors.Is(err, ErrNoPassword) {
		t.Errorf("found %+v, %v", g, err)
	}
}
