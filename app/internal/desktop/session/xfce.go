package session

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/jezek/xgb"

	"github.com/screenrelay/screenrelay/app/internal/desktop/folder"
	"github.com/screenrelay/screenrelay/app/internal/desktop/packages"
)

// drawPatience is how long a window may take to be drawn. A desktop is of use even if, say, it lacks icons.
const drawPatience = 5 * time.Second

// skeleton is Xfce's settings. They must be on disk before xfconfd starts; the panel's also keep its first-run
// dialog away.
//
//go:embed skeleton
var skeleton embed.FS

// furnish writes the desktop's settings afresh, so that every start looks the same.
func (d Dir) furnish(browserFlags []string) error {
	files, _ := fs.Sub(skeleton, "skeleton") // the name is valid
	err := errors.Join(os.RemoveAll(d.file("xdg/config/xfce4")), d.writeBrowserScript(browserFlags))
	return errors.Join(err, fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, _ error) error {
		path := d.file(filepath.Join("xdg", name))
		if entry.IsDir() {
			return os.MkdirAll(path, 0o700)
		}
		text, err := fs.ReadFile(files, name)
		return errors.Join(err, os.WriteFile(path, text, 0o600))
	}))
}

// variables returns what puts a program on the desktop.
func (d Dir) variables(r Record) []string {
	return []string{
		dirVariable + "=" + string(d),
		folder.Variable + "=" + string(folder.In(string(d))),
		"DISPLAY=" + r.Display,
		"XAUTHORITY=" + d.file(cookieFile),
		"DBUS_SESSION_BUS_ADDRESS=unix:path=" + filepath.Join(r.Runtime, "bus"),
		"XDG_RUNTIME_DIR=" + r.Runtime,
		"XDG_CONFIG_HOME=" + d.file("xdg/config"),
		"XDG_CACHE_HOME=" + d.file("xdg/cache"),
		"XDG_DATA_HOME=" + d.file("xdg/data"),
		"XDG_CURRENT_DESKTOP=XFCE", "XDG_SESSION_TYPE=x11", "GDK_BACKEND=x11",
		"LANG=" + cmp.Or(os.Getenv("LANG"), "C.UTF-8"),
		"SHELL=" + shell(),
		"NO_AT_BRIDGE=1", "GIO_USE_VFS=local",
	}
}

// shell returns what terminals run. A service account's own shell would close them at once.
func shell() string {
	if own := os.Getenv("SHELL"); own != "" && filepath.Base(own) != "nologin" && filepath.Base(own) != "false" {
		return own
	}
	return packages.Program{"bash", "sh"}.Path()
}

// enterEnvironment puts all further children on the desktop, and tells other programs how to get there.
func (k *keeper) enterEnvironment() error {
	if home, err := os.UserHomeDir(); err == nil {
		_ = os.Chdir(home) // terminals open in / if there is none
	}
	variables := k.dir.variables(k.record)
	for _, pair := range variables {
		name, value, _ := strings.Cut(pair, "=")
		if err := os.Setenv(name, value); err != nil {
			return err
		}
	}
	return os.WriteFile(k.dir.file(envFile), []byte(strings.Join(variables, "\n")+"\n"), 0o600)
}

// startXfce returns once the backdrop and the dock are drawn.
func (k *keeper) startXfce(ctx context.Context) error {
	bus := exec.Command("dbus-daemon", "--session", "--nofork", "--nopidfile", "--address="+os.Getenv("DBUS_SESSION_BUS_ADDRESS"))
	if err := k.readyFileChooser(bus); err != nil {
		return err
	}
	if err := k.spawnVital("dbus-daemon", bus); err != nil {
		return err
	}
	xgb.Logger.SetOutput(io.Discard)
	conn, err := xgb.NewConn()
	if err != nil {
		return err
	}
	x := display{conn}
	k.wantsTerminal = x.watchTerminalChord()
	if err := x.decorate(); err != nil {
		return err
	}
	if err := k.await(ctx, "D-Bus", func() bool { return exists(filepath.Join(k.record.Runtime, "bus")) }); err != nil {
		return err
	}
	if err := errors.Join(
		k.spawnComponent("xfwm4", "--sm-client-disable", "--compositor=off", "--vblank=off"),
		k.spawnComponent("xfce4-panel", "--sm-client-disable", "--disable-wm-check")); err != nil {
		return err
	}
	if err := k.await(ctx, "xfwm4 and the dock", func() bool { return x.firstWindow() != 0 }); err != nil {
		return err
	}
	dock, shown := x.firstWindow(), time.Now()
	return k.await(ctx, "the dock's icons", func() bool { return x.showsLaunchers(dock) || time.Since(shown) > drawPatience })
}
