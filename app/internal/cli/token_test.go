package cli

import (
	"errors"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/screenrelay/screenrelay/app/internal/statedir"
	"github.com/screenrelay/screenrelay/app/internal/token"
	"github.com/screenrelay/screenrelay/internal/rig"
)

func TestTokensAreListedAndVoidedWithoutARelay(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	// says returns the pattern's last group.
	says := func(code int, pattern, line string) string {
		t.Helper()
		var said strings.Builder
		got := Run(t.Context(), "test", append([]string{"token", "--state-dir", dir}, strings.Fields(line)...), &said, &said)
		found := regexp.MustCompile(pattern).FindStringSubmatch(said.String())
		if got != code || found == nil {
			t.Fatalf("%s: exit code %d, and %q; want %d and %s", line, got, &said, code, pattern)
		}
		return found[len(found)-1]
	}
	const none = `^ID +KIND +ROLE +SCREEN +CREATED +EXPIRES +NAME\n$`
	says(exitDone, none, "--list")
	says(exitDone, `^eyJ`, "--role admin")
	link := says(exitDone, `^http\S+`, "--role control --screen a --name Zoë --link")
	password := says(exitDone, `^\w{8}`, "--role watch --screen a --vnc")
	says(exitDone, `NAME\n\w+ +token +control +a +\S+Z +\S+Z +Zoë\n\w+ +vnc +watch +a .*\n$`, "--list --screen a")
	admin := says(exitDone, `NAME\n(\w+) +token +admin +\* `, "--list")

	says(exitUsage, "--revoke does not go with --screen", "--screen a --revoke "+admin)
	says(exitUsage, "--list does not go with --rotate", "--list --rotate")
	says(exitUsage, "not a screen name", "--list --screen=")
	says(exitUsage, "takes no arguments", "--revoke "+admin+" "+link)
	says(exitUsage, "cannot be limited", "--role admin --screen a")
	says(exitUsage, "needs the role watch or control", "--role admin --link")
	says(exitFailed, "no such token", "--revoke=")
	says(exitDone, "^The token "+admin+" is void.\n$", "--revoke "+admin)
	says(exitFailed, `^(The token \w+ is void.\n){2}screenrelay: --revoke number 1: no such token`, "--revoke "+admin+" --revoke "+link+" --revoke "+password)
	says(exitDone, none, "--list")
}

func TestATokenThatCannotBeListedIsStillMade(t *testing.T) {
	t.Parallel()
	dir := statedir.Dir(t.TempDir())
	// A file in the folder's place stops root too, as a full or read-only disk does.
	rig.Check(t, errors.Join(os.WriteFile(dir.Tokens(), nil, 0o600), os.MkdirAll(dir.Screen("job"), 0o700), os.WriteFile(dir.Creation("job"), nil, 0o600)))
	run := func(args ...string) (code int, out, advice string) {
		var stdout, stderr strings.Builder
		code = Run(t.Context(), "test", append([]string{"token", "--state-dir", string(dir), "--ttl", "1h"}, args...), &stdout, &stderr)
		return code, strings.TrimSpace(stdout.String()), stderr.String()
	}
	if code, out, _ := run("--role", "watch", "--screen", "job"); code != exitFailed || out != "" {
		t.Errorf("for a created screen, which would refuse it: exit code %d, and %q", code, out)
	}
	code, text, advice := run("--role", "admin")
	if code != exitDone || !strings.Contains(advice, "is not listed") {
		t.Fatalf("exit code %d, and %q", code, advice)
	}
	rig.Check(t, os.Remove(dir.Tokens()))
	authority, err := token.NewAuthority(dir)
	rig.Check(t, err)
	if g, err := authority.Verify(text); err != nil || g.Role != token.Admin || time.Until(g.Expires).Round(time.Minute) != time.Hour {
		t.Errorf("it says %+v, %v", g, err)
	}
}
