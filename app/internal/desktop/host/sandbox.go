package host

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"runtime"
	"strings"
	"sync"

	"github.com/zeebo/xxh3"

	"github.com/screenrelay/screenrelay/app/internal/desktop/memory"
	"github.com/screenrelay/screenrelay/app/internal/desktop/session"
)

// sandbox is a host that is reached by running commands in it. There, a copy of this program does the work.
type sandbox struct {
	Place
	folder string // tells this desktop from others there
}

// ownProgram works even after the file has been replaced or removed, as `go run` does.
const ownProgram = "/proc/self/exe"

var ownHash = sync.OnceValues(func() (string, error) {
	program, err := os.Open(ownProgram)
	if err != nil {
		return "", err
	}
	defer program.Close()
	hash := xxh3.New()
	_, err = io.Copy(hash, program)
	return fmt.Sprintf("%x", hash.Sum128().Bytes()), err
})

// unames are what `uname -sm` prints where this program runs.
var unames = map[string]string{"amd64": "Linux x86_64", "arm64": "Linux aarch64"}

// quote writes words for sh, byte for byte. shellquote.Join would let a # begin a comment.
func quote(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return strings.Join(quoted, " ")
}

// shell runs a script in which $d is the desktop's directory, and `reply JSON` answers.
func (s sandbox) shell(ctx context.Context, script string, stderr io.Writer) (*shellChannel, reply, error) {
	const prelude = `reply() { printf '\n%%s%%s\n' '%s' "$1"; }; d="${XDG_STATE_HOME:-$HOME/.local/state}"/screenrelay/hosted/%s; %s`
	return openShell(ctx, s.Place, fmt.Sprintf(prelude, replyMark, quote(s.folder), script), stderr)
}

func (s sandbox) open(ctx context.Context, stderr io.Writer, words ...string) (*shellChannel, reply, error) {
	const script = `if [ -x "$d/helper" ]; then exec "$d/helper" %s "$d" %s; fi; reply '{"absent":true}'`
	return s.shell(ctx, fmt.Sprintf(script, HelperCommand, quote(words...)), stderr)
}

// Prepare copies this program in, unless it is there. A sandbox of another architecture must have its own.
func (s sandbox) Prepare(ctx context.Context) error {
	hash, err := ownHash()
	if err != nil {
		return err
	}
	const check = `if [ -x "$d/helper" ] && [ "$(cat "$d/helper.hash")" = %s ]; then reply {}; else reply "{\"absent\":true,\"machine\":\"$(uname -sm)\"}"; fi`
	r, err := closed(s.shell(ctx, fmt.Sprintf(check, hash), nil))
	if err != nil || !r.Absent {
		return err
	}
	copyErr := fmt.Errorf("it is %s, and this program is for %s", r.Machine, runtime.GOARCH)
	if r.Machine == unames[runtime.GOARCH] {
		if copyErr = s.upload(ctx, hash); copyErr == nil {
			return nil
		}
		if errors.Is(copyErr, errSilent) { // it may well run there
			return Refuse(CodeSandboxFailed, "the %s sandbox did not take a copy of screenrelay: %v", s.Backend, copyErr)
		}
	}
	const link = `p=$(command -v screenrelay) && mkdir -p -m 700 "$d" && ln -sf "$p" "$d/helper" && reply {}`
	if _, err := closed(s.shell(ctx, link, nil)); err != nil {
		return Refuse(CodeSandboxFailed, "cannot run a copy of screenrelay in the %s sandbox (%v); put a screenrelay that runs there on its PATH", s.Backend, copyErr)
	}
	return nil
}

func (s sandbox) upload(ctx context.Context, hash string) error {
	program, err := os.Open(ownProgram)
	if err != nil {
		return err
	}
	defer program.Close()
	// Each upload has a draft of its own, since two calls may both find the helper absent.
	const script = `mkdir -p -m 700 "$d" && cd "$d" && n=helper.$$.new && trap 'rm -f $n' EXIT && reply {} && ` +
		`cat >$n && chmod 700 $n && ./$n version && mv -f $n helper && echo %s >helper.hash`
	c, _, err := s.shell(ctx, fmt.Sprintf(script, hash), nil)
	if err != nil {
		return err
	}
	c.allowSilence(workSilence)
	if err := c.finish(ctx, program, io.Discard); err != nil {
		return c.explain(err)
	}
	return nil
}

func (s sandbox) Inspect(ctx context.Context) (Report, error) {
	r, err := closed(s.open(ctx, nil, "inspect"))
	if r.Absent {
		r.Report.Free = memory.Unknown
	}
	return r.Report, err
}

func (s sandbox) Start(ctx context.Context, spec session.Spec) error {
	_, err := closed(s.open(ctx, nil, "start", inJSON(spec)))
	return err
}

func (s sandbox) Stop(ctx context.Context) error {
	_, err := closed(s.open(ctx, nil, "stop"))
	return err
}

// Erase removes the desktop's folder, with the helper in it. A program there may have made parts of it read-only.
func (s sandbox) Erase(ctx context.Context) error {
	if err := s.Stop(ctx); err != nil {
		return err
	}
	c, _, err := s.shell(ctx, `reply {}; rm -rf "$d" 2>/dev/null || { chmod -R u+rwx "$d"; rm -rf "$d"; }`, nil)
	if err != nil {
		return err
	}
	if err := c.finish(ctx, nil, io.Discard); err != nil {
		return c.failed(err)
	}
	return nil
}

func (s sandbox) Install(ctx context.Context, streams Streams) error {
	c, _, err := s.stream(ctx, streams.Err, "install")
	if err != nil {
		return err
	}
	c.allowSilence(workSilence)
	return c.finish(ctx, nil, withoutPulses{streams.Out})
}

func (s sandbox) Exec(ctx context.Context, argv []string, streams Streams) error {
	c, _, err := s.stream(ctx, streams.Err, append([]string{"exec"}, argv...)...)
	if err != nil {
		return err
	}
	return c.finish(ctx, streams.In, streams.Out)
}

var errNoHelper = errors.New("the desktop is not running in the sandbox")

// stream opens a channel to a helper that must be there.
func (s sandbox) stream(ctx context.Context, stderr io.Writer, words ...string) (*shellChannel, reply, error) {
	c, r, err := s.open(ctx, stderr, words...)
	if err == nil && r.Absent {
		c.Close()
		return nil, r, errNoHelper
	}
	return c, r, err
}

func (s sandbox) Dial(ctx context.Context, port string) (net.Conn, []byte, error) {
	c, r, err := s.stream(ctx, nil, "dial", port)
	if err != nil {
		return nil, nil, err
	}
	return c, r.Greeting, nil
}
