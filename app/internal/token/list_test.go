package token

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/screenrelay/screenrelay/app/internal/statedir"
	"github.com/screenrelay/screenrelay/internal/rig"
)

func listed(t *testing.T, a *Authority, screen string) Credential {
	return must(a.IssueListed(t.Context(), Grant{Role: Control, Screen: screen, Name: "Holder of " + screen}, time.Hour))
}

// everythingIn returns the names and the contents of all files in the state directory.
func everythingIn(a *Authority) (all string) {
	files := os.DirFS(string(a.dir))
	_ = fs.WalkDir(files, ".", func(path string, _ fs.DirEntry, _ error) error {
		content, _ := fs.ReadFile(files, path) // a folder has none
		all += path + string(content)
		return nil
	})
	return all
}

// replicaOf returns the authority of another state directory with the same key.
func replicaOf(t *testing.T, a *Authority) *Authority {
	dir := t.TempDir()
	rig.Check(t, os.WriteFile(filepath.Join(dir, "key"), []byte(must(a.dir.Key())), 0o600))
	return must(NewAuthority(statedir.Dir(dir)))
}

func wantVerdict(t *testing.T, a *Authority, want error, tokens ...string) {
	t.Helper()
	for i, text := range tokens {
		if _, err := a.Verify(text); !errors.Is(err, want) {
			t.Errorf("token %d: got %v, want %v", i, err, want)
		}
	}
}

func TestRevokingVoidsOneTokenAndAllThatCameOfIt(t *testing.T) {
	a := newAuthority(t)
	bystander := listed(t, a, "desk")
	for name, spell := range map[string]func(Credential) string{
		"id":    func(c Credential) string { return " " + c.ID + "\n" },
		"token": func(c Credential) string { return c.Text },
		"link":  func(c Credential) string { return "<https://relay.test/screens/desk/#token=" + c.Text + ">" },
	} {
		first := listed(t, a, "desk")
		resume := must(a.Verify(first.Text))
		resume.Role, resume.Takeover = Guest, 1
		family := []string{first.Text, must(a.Renew(t.Context(), first.ID, 0)).Text, must(a.Issue(resume))}
		wantVerdict(t, a, nil, family...)
		if id := must(a.Revoke(t.Context(), spell(first))); id != first.ID {
			t.Errorf("by %s: voided %s", name, id)
		}
		wantVerdict(t, must(NewAuthority(a.dir)), ErrRevoked, family...)
		_, again := a.Revoke(t.Context(), spell(first))
		if _, renewal := a.Renew(t.Context(), first.ID, 0); !errors.Is(again, ErrUnknown) || !errors.Is(renewal, ErrUnknown) {
			t.Errorf("by %s: a second void gets %v, and a renewal %v", name, again, renewal)
		}
	}
	for _, unknown := range []string{"", "../key", "abcdefgh", strings.Repeat("x", 5000), bystander.Text + "x", listed(t, newAuthority(t), "desk").Text} {
		if _, err := a.Revoke(t.Context(), unknown); !errors.Is(err, ErrUnknown) || strings.Contains(err.Error(), "eyJ") {
			t.Errorf("%.40q: got %v", unknown, err)
		}
	}
	password := must(a.IssuePassword(t.Context(), hourLong(), time.Hour))
	must(a.Revoke(t.Context(), password.Text))
	if _, err := grantOfPassword(a, password.Text); !errors.Is(err, ErrNoPassword) {
		t.Errorf("a voided password: %v", err)
	}
	wantVerdict(t, a, nil, bystander.Text)
	if all := must(a.List("")); len(all) != 1 || all[0].ID != bystander.ID {
		t.Errorf("the list is %+v", all)
	}
}

func TestARenewalIsTheSameViewerAndOutlastsTheFirst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := newAuthority(t)
		first := listed(t, a, "desk")
		time.Sleep(30 * time.Minute)
		renewed := must(a.Renew(t.Context(), first.ID, 0))
		brief := must(a.Renew(t.Context(), first.ID, time.Minute))
		was, is := must(a.Verify(first.Text)), must(a.Verify(renewed.Text))
		if was.Expires = is.Expires; was != is || time.Until(is.Expires) != time.Hour || !must(a.List("desk"))[0].Expires.Equal(is.Expires) {
			t.Errorf("%+v became %+v", was, is)
		}
		time.Sleep(45 * time.Minute)
		listed(t, a, "prunes")
		wantVerdict(t, a, ErrExpired, first.Text, brief.Text)
		wantVerdict(t, a, nil, renewed.Text)
		must(a.Revoke(t.Context(), first.Text))
		wantVerdict(t, a, ErrRevoked, renewed.Text)

		late := listed(t, a, "desk")
		time.Sleep(time.Hour)
		if _, err := a.Renew(t.Context(), late.ID, 0); !errors.Is(err, ErrUnknown) {
			t.Errorf("renewing an expired token: %v", err)
		}
	})
}

func TestNoRenewalBringsBackAVoidedToken(t *testing.T) {
	relay := newAuthority(t)
	for range 10 {
		first := listed(t, relay, "desk")
		var both sync.WaitGroup
		both.Go(func() { _, _ = relay.Renew(t.Context(), first.ID, 2*time.Hour) }) // either may come first
		both.Go(func() { must(must(NewAuthority(relay.dir)).Revoke(t.Context(), first.ID)) })
		both.Wait()
		wantVerdict(t, relay, ErrRevoked, first.Text)
	}
}

func TestUnlistedTokensWorkUntilVoidedByTheirText(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := newAuthority(t)
		replica := replicaOf(t, a)
		released, foreign := must(a.Issue(hourLong())), listed(t, replica, "desk")
		wantVerdict(t, a, nil, released, foreign.Text)
		if _, err := a.Revoke(t.Context(), foreign.ID); !errors.Is(err, ErrUnknown) {
			t.Errorf("by its ID: %v", err)
		}
		longer := must(replica.Renew(t.Context(), foreign.ID, 2*time.Hour)).Text
		for _, text := range []string{released, longer, foreign.Text} {
			must(a.Revoke(t.Context(), text))
		}
		wantVerdict(t, must(NewAuthority(a.dir)), ErrRevoked, released, foreign.Text)
		for _, remembered := range []int{1, 0} {
			time.Sleep(time.Hour)
			listed(t, a, "prunes")
			if marks := must(a.store.files(voidedToken)); len(marks) != remembered {
				t.Errorf("%d voids are remembered, want %d", len(marks), remembered)
			}
		}
	})
}

func TestACreatedScreenTakesOnlyTokensThatGoWithIt(t *testing.T) {
	a := newAuthority(t)
	ahead, neighbour, forAll := listed(t, a, "acme"), listed(t, a, "acme2"), listed(t, a, "")
	rig.Check(t, os.MkdirAll(a.dir.Screen("acme"), 0o700))
	rig.Check(t, os.WriteFile(a.dir.Creation("acme"), nil, 0o600))
	unlisted := func(role Role, screen string) string {
		return must(a.Issue(Grant{Role: role, Screen: screen, Expires: time.Now().Add(time.Hour)}))
	}
	wantVerdict(t, a, nil, ahead.Text, unlisted(Control, ""), unlisted(Guest, "acme"))
	wantVerdict(t, a, ErrUnlisted, unlisted(Control, "acme"), listed(t, replicaOf(t, a), "acme").Text)
	ticket := must(a.Verify(unlisted(Watch, "")))
	ticket.Screen = "acme"
	rig.Check(t, a.Recheck(ticket))

	password := must(a.IssuePassword(t.Context(), Grant{Role: Watch, Screen: "acme"}, time.Hour))
	rig.Check(t, os.WriteFile(a.store.file("cut short", draft), []byte(`{"screen":"acme"`), 0o600))
	inUse, cancel := a.While(t.Context(), password.Grant)
	defer cancel()
	rig.Check(t, a.VoidScreen(t.Context(), "acme"))
	rig.Check(t, a.dir.Discard(a.dir.Screen("acme")))
	wantVerdict(t, a, ErrRevoked, ahead.Text)
	wantVerdict(t, a, nil, neighbour.Text, forAll.Text)
	if _, err := grantOfPassword(a, password.Text); !errors.Is(err, ErrNoPassword) || !errors.Is(context.Cause(inUse), ErrRevoked) {
		t.Errorf("its password gets %v, and that one's connection %v", err, context.Cause(inUse))
	}
	if left := strings.ReplaceAll(everythingIn(a), "acme2", ""); strings.Contains(left, "acme") {
		t.Errorf("the state directory still has %s", left)
	}
}

func TestTheRelaySeesWhatACommandVoids(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		relay := newAuthority(t)
		go relay.Watch(t.Context())
		command := must(NewAuthority(relay.dir))
		bystander, cancel := relay.While(t.Context(), listed(t, command, "desk").Grant)
		defer cancel()
		// The first two changes leave the folder's time as it is, and the last comes to a folder long at rest.
		for _, rest := range []time.Duration{0, 0, time.Minute} {
			text, changed := listed(t, command, "desk").Text, time.Now()
			g := must(relay.Verify(text))
			ctx, cancel := relay.While(t.Context(), g)
			defer cancel()
			rig.Check(t, os.Chtimes(relay.store.path, changed, changed))
			time.Sleep(rest + pollEvery + time.Millisecond)
			must(command.Revoke(t.Context(), text))
			rig.Check(t, os.Chtimes(relay.store.path, changed, changed.Add(rest)))
			time.Sleep(pollEvery)
			late, cancel := relay.While(t.Context(), g)
			defer cancel()
			if !errors.Is(context.Cause(ctx), ErrRevoked) || !errors.Is(context.Cause(late), ErrRevoked) || bystander.Err() != nil {
				t.Errorf("after %v: ended with %v and %v, and a bystander with %v", rest, context.Cause(ctx), context.Cause(late), bystander.Err())
			}
		}
	})
}

func TestChecksDoNotWaitForWriters(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		relay := newAuthority(t)
		text := listed(t, relay, "desk").Text
		rig.Check(t, must(NewAuthority(relay.dir)).store.change(t.Context(), func() error {
			wantVerdict(t, relay, nil, text)
			if _, err := relay.Revoke(t.Context(), text); err == nil || !strings.Contains(err.Error(), "cannot lock") {
				t.Errorf("a second writer got %v", err)
			}
			return nil
		}))
	})
}

func TestTheListIsLimitedAndPruned(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := newAuthority(t)
		issue := func() error { _, err := a.IssuePassword(t.Context(), hourLong(), time.Hour); return err }
		rig.Check(t, issue())
		first := must(a.store.files(listedPassword))[0]
		for i := range maxPasswords - 2 {
			rig.Check(t, os.Link(first, a.store.file(strconv.Itoa(i), listedPassword)))
		}
		rig.Check(t, issue())
		if err := issue(); !errors.Is(err, ErrTooMany) {
			t.Errorf("beyond the limit: %v", err)
		}
		listed(t, a, "desk") // tokens have a limit of their own
		time.Sleep(time.Hour)
		rig.Check(t, issue())
		if left := must(os.ReadDir(a.store.path)); len(left) != 1 {
			t.Errorf("%d files are left", len(left))
		}
	})
}

func TestADamagedEntryIsNamedAndKept(t *testing.T) {
	a := newAuthority(t)
	good, path := listed(t, a, "desk"), a.store.file("damaged", listedToken)
	rig.Check(t, os.WriteFile(path, []byte("[{"), 0o600))
	_, listing := a.List("")
	for _, err := range []error{a.VoidScreen(t.Context(), "other"), listing} {
		if err == nil || !strings.Contains(err.Error(), path+" is damaged") {
			t.Errorf("got %v", err)
		}
	}
	must(a.Revoke(t.Context(), good.ID))
}

func TestWhatRootStoresIsTheOwners(t *testing.T) {
	a, owner := newAuthority(t), os.Geteuid()
	if owner == 0 {
		owner = 4321
		rig.Check(t, os.Chown(string(a.dir), owner, -1))
	}
	for _, path := range []string{a.store.file(listed(t, a, "desk").ID, listedToken), a.store.path} {
		if info := must(os.Stat(path)); int(info.Sys().(*syscall.Stat_t).Uid) != owner || info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s: %+v", path, info.Sys())
		}
	}
}
