package desktop

import (
	"cmp"
	"context"
	"errors"
	"net"
	"os"
	"path/filepath"
	"strings"

	"github.com/screenrelay/screenrelay/app/internal/config"
	"github.com/screenrelay/screenrelay/app/internal/desktop/chromium"
	"github.com/screenrelay/screenrelay/app/internal/desktop/folder"
	"github.com/screenrelay/screenrelay/app/internal/desktop/host"
	"github.com/screenrelay/screenrelay/app/internal/typed"
	"github.com/screenrelay/screenrelay/relay"
	"github.com/screenrelay/screenrelay/transports"
)

// ErrNoBrowser says that the relay knows of no browser on a screen.
var ErrNoBrowser = errors.New("this screen has no browser that the relay knows of; set its browser_profile and display, or use a screen without a source")

// External is the desktop behind a screen's source. Something else starts and stops it.
type External struct {
	config.Screen
	// BrowserPort says that another program reaches the browser through its DevTools port.
	BrowserPort bool
	// BrowserProgram, if set, returns the browser to start, or "" for the one on the PATH.
	BrowserProgram func() string
	// OnUse, if set, hears of each of the bot's calls, with a context that ends when the call does.
	OnUse func(context.Context)
	// Files is the folder to which a browser that the relay starts downloads.
	Files string
}

// Use has nothing to start.
func (e External) Use(ctx context.Context) error {
	if e.OnUse != nil {
		e.OnUse(ctx)
	}
	return nil
}

// Touch adds nothing to Use, whose context tells how long a call lasts.
func (External) Touch() {}

// OutOfReach is false: the browser is on this machine.
func (External) OutOfReach() bool { return false }

// HasBrowser reports whether the settings name one.
func (e External) HasBrowser() bool { return e.BrowserProfile != "" }

// DialHub connects to the hub of a browser that runs.
func (e External) DialHub(ctx context.Context) (net.Conn, error) {
	return chromium.Profile(e.BrowserProfile).DialHub(ctx)
}

// AwaitHub is DialHub that waits for someone to start the browser.
func (e External) AwaitHub(ctx context.Context) (net.Conn, error) {
	return chromium.Profile(e.BrowserProfile).AwaitHub(ctx, e.HasBrowser)
}

// DialDevTools connects to the hub of the browser, which it starts if need be.
func (e External) DialDevTools(ctx context.Context) (net.Conn, error) {
	if !e.HasBrowser() {
		return nil, ErrNoBrowser
	}
	env, err := e.environment()
	if err != nil {
		return nil, host.AsRefusal(err, host.CodeBrowserFailed)
	}
	if env["DISPLAY"] == "" {
		return nil, ErrNoBrowser
	}
	options := chromium.Options{Env: []string{folder.Variable + "=" + e.Files}, WithPort: e.BrowserPort}
	for name, value := range env {
		options.Env = append(options.Env, name+"="+value)
	}
	if e.BrowserProgram != nil {
		options.Program = e.BrowserProgram()
	}
	conn, err := chromium.Profile(e.BrowserProfile).DialOn(ctx, options)
	if err != nil {
		return nil, cmp.Or(context.Cause(ctx), error(host.AsRefusal(err, host.CodeBrowserFailed)))
	}
	return conn, nil
}

// DialDisplay connects to the X server.
func (e External) DialDisplay(ctx context.Context) (relay.Display, error) {
	env, err := e.environment()
	if err != nil {
		return relay.Display{}, err
	}
	if env["DISPLAY"] == "" {
		return relay.Display{}, relay.ErrNoDisplay
	}
	return transports.DialDisplay(ctx, env["DISPLAY"], env["XAUTHORITY"])
}

// environment returns the KEY=value lines of the file env beside a unix: socket, with the display of the settings
// in place of the file's. It reads the file each time, since a desktop that restarts may get another display.
func (e External) environment() (map[string]string, error) {
	var file typed.EnvFile
	if socket, local := strings.CutPrefix(e.Source, "unix:"); local {
		var err error
		if file, err = typed.ReadEnvFile(filepath.Join(filepath.Dir(socket), "env")); err != nil && e.Display == "" {
			return nil, err
		}
	}
	env := map[string]string{}
	for _, a := range file.Assignments {
		env[a.Name] = a.Value
		// Programs write this file without quotes, so what looks like a comment may be part of a path.
		if _, err := os.Lstat(a.Raw); err == nil {
			env[a.Name] = a.Raw
		}
	}
	for _, v := range []struct {
		name, setting string
		check         func(string) error
	}{
		{"DISPLAY", e.Display, checkDisplay},
		{"XAUTHORITY", e.XAuthority, func(path string) error { return typed.CheckPath(path, "") }},
	} {
		if env[v.name] = cmp.Or(v.setting, env[v.name]); v.setting != "" {
			continue
		}
		if err := file.Fault(v.name, func() error { return v.check(env[v.name]) }); err != nil {
			return nil, err
		}
	}
	return env, nil
}

func checkDisplay(text string) error {
	if text == "" || config.IsDisplay(text) {
		return nil
	}
	return cmp.Or(typed.Check(text), errors.New("it is not an X display; write only a name such as :20"))
}
