package host

import (
	"context"
	"errors"
	"io"
	"net"
	"path/filepath"
	"slices"
	"strings"

	"github.com/screenrelay/screenrelay/app/internal/config"
	"github.com/screenrelay/screenrelay/app/internal/desktop/chromium"
	"github.com/screenrelay/screenrelay/app/internal/desktop/folder"
	"github.com/screenrelay/screenrelay/app/internal/desktop/jail"
	"github.com/screenrelay/screenrelay/app/internal/desktop/memory"
	"github.com/screenrelay/screenrelay/app/internal/desktop/packages"
	"github.com/screenrelay/screenrelay/app/internal/desktop/session"
)

// The arguments with which a program is run in a jail, to call ResideInJail and AnswerInJail.
const JailCommand, VisitCommand = "desktop-jail", "desktop-visit"

var jailKind = kind{
	host: func(p Place, at Site) Host {
		j := jail.Jail{Dir: filepath.Join(at.Dir, "isolated"), State: at.State, Profile: at.Profile.Dir, ReadOnly: p.ReadOnly}
		return jailed{Resident{Name: "the isolated desktop", Connect: j.Dial}, j}
	},
	vet: func(ctx context.Context, p Place, s config.Desktop) error {
		if _, err := probe(ctx, jail.Jail{ReadOnly: p.ReadOnly}); err != nil {
			return err
		}
		return localKind.vet(ctx, p, s)
	},
	eraseProfile: func(ctx context.Context, _ Place, s config.Desktop) error { return jail.Remove(ctx, s.Profile.Dir) },
}

func probe(ctx context.Context, j jail.Jail) (jail.Abilities, error) {
	abilities, err := j.Probe(ctx)
	if err != nil {
		err = cannotIsolate("%v", err)
	}
	return abilities, err
}

func cannotIsolate(format string, args ...any) error {
	return Refuse(CodeCannotIsolate, "cannot keep the screen apart from others: "+format+"; or set `isolate: false` to do without", args...)
}

// jailed is a desktop on this machine under bubblewrap. Its jail, whose first process is a resident helper, lasts from a start to a stop.
type jailed struct {
	Resident
	jail jail.Jail
}

// Inspect believes the inside about nothing but the desktop.
func (j jailed) Inspect(ctx context.Context) (Report, error) {
	answer, err := closed(j.open(ctx, "look"))
	if err != nil && j.absent(ctx) {
		err = nil
	}
	return answer.Report.onThisMachine(packages.CheckGateway()), err
}

func (j jailed) absent(ctx context.Context) bool {
	conn, err := j.jail.Dial(ctx)
	if err == nil {
		conn.Close()
	}
	return errors.Is(err, jail.ErrAbsent)
}

func (j jailed) Start(ctx context.Context, spec session.Spec) error {
	if r, _ := j.Inspect(ctx); r.Running {
		return nil
	}
	abilities, err := probe(ctx, j.jail)
	if err != nil {
		return err
	}
	if !abilities.Nesting { // where Chromium would refuse to start
		spec.BrowserFlags = slices.Concat(spec.BrowserFlags, chromium.WithoutSandbox)
	}
	if spec.Apart = true; spec.Profile != "" {
		spec.Profile = jail.Profile
	}
	if err = j.jail.Start(ctx, JailCommand); err == nil {
		err = j.Resident.Start(ctx, spec)
	}
	if err == nil {
		return nil
	}
	return errors.Join(j.explain(ctx, err), j.jail.Stop())
}

// explain looks for a failed start's cause in the jail itself.
func (j jailed) explain(ctx context.Context, err error) error {
	if inside, _ := j.Resident.Inspect(ctx); inside.Needs.BlockStart() {
		return cannotIsolate("%s would not be found inside; add the folder of each to `read_only_paths`", strings.Join(inside.Needs.Missing, ", "))
	}
	if said := j.jail.LastWords(); said != "" {
		return cannotIsolate("%s", printable(said))
	}
	return err
}

func (j jailed) Stop(context.Context) error { return j.jail.Stop() }

func (j jailed) Erase(ctx context.Context) error { return j.jail.Erase(ctx) }

func (jailed) Install(ctx context.Context, streams Streams) error {
	return gateway{}.Install(ctx, streams)
}

func (j jailed) Dial(ctx context.Context, port string) (net.Conn, []byte, error) {
	conn, greeting, err := j.dialDirect(ctx, port)
	if err != nil && port == PortDevTools {
		if browser := j.unseenBrowser(ctx); browser != "" {
			err = Refuse(CodeBrowserFailed, "the isolated desktop cannot see the browser %s; add its folder to `read_only_paths`", browser)
		}
	}
	return conn, greeting, err
}

// unseenBrowser returns this machine's browser, if the inside has none.
func (j jailed) unseenBrowser(ctx context.Context) string {
	if inside, _ := j.Resident.Inspect(ctx); slices.Contains(inside.Needs.Missing, packages.Browser[0]) {
		return packages.Browser.Path()
	}
	return ""
}

// Files works from inside even while the desktop is off, where the folder's links and locks can do no harm.
func (j jailed) Files(ctx context.Context, request folder.Request, content io.Reader) (folder.Answer, error) {
	j.Connect = func(ctx context.Context) (net.Conn, error) {
		if conn, err := j.jail.Dial(ctx); !errors.Is(err, jail.ErrAbsent) {
			return conn, err
		}
		if _, err := probe(ctx, jail.Jail{}); err != nil {
			return nil, err
		}
		return j.jail.Visit(ctx, VisitCommand)
	}
	return j.Resident.Files(ctx, request, content)
}

func (j jailed) Memory() (bytes int64) {
	for _, id := range j.jail.Processes() {
		bytes += memory.Share(id.PID)
	}
	return bytes
}

// ResideInJail is the first process of a desktop's jail.
func ResideInJail(ctx context.Context) error {
	socket, err := jail.Enter()
	if err != nil {
		return err
	}
	listener, err := net.FileListener(socket)
	if err := errors.Join(err, socket.Close()); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		defer cancel()
		jail.AwaitRemoval(ctx)
	}()
	return Reside(ctx, jail.Desktop, listener)
}

// AnswerInJail is the only process of a jail that is made for one request.
func AnswerInJail(ctx context.Context) error {
	socket, err := jail.Enter()
	if err != nil {
		return err
	}
	conn, err := net.FileConn(socket)
	if err := errors.Join(err, socket.Close()); err != nil {
		return err
	}
	ServeRequest(ctx, jail.Desktop, conn)
	return nil
}
