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

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"

	"github.com/screenrelay/screenrelay/app/internal/desktop/folder"
	"github.com/screenrelay/screenrelay/app/internal/desktop/packages"
)

// skeleton is Xfce's settings. They must be on disk before xfconfd starts; the panel's also keep its first-run
// dialog away.
//
//go:embed skeleton
var skeleton embed.FS

// furnish writes the desktop's settings afresh, so that every start looks the same.
func (d Dir) furnish() error {
	files, _ := fs.Sub(skeleton, "skeleton") // the name is valid
	err := errors.Join(os.RemoveAll(d.file("xdg/config/xfce4")), d.writeBrowserScript())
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
		"XFSETTINGSD_NO_CLIPBOARD=1", // its clipboard manager would keep what a human copied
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

// startXfce returns once the backdrop and the dock are on the screen.
func (k *keeper) startXfce(ctx context.Context) error {
	bus := exec.Command("dbus-daemon", "--session", "--nofork", "--nopidfile", "--address="+os.Getenv("DBUS_SESSION_BUS_ADDRESS"))
	if err := k.readyFileChooser(bus); err != nil {
		return err
	}
	if err := k.spawnVital("dbus-daemon", bus); err != nil {
		return err
	}
	xgb.Logger.SetOutput(io.Discard)
	x, err := xgb.NewConn()
	if err != nil {
		return err
	}
	defer x.Close()
	for _, step := range []struct {
		awaited    string
		done       func() bool
		components [][]string
	}{
		{"D-Bus", func() bool { return exists(filepath.Join(k.record.Runtime, "bus")) },
			[][]string{{"xfsettingsd", "--sm-client-disable", "--disable-wm-check"}, {"xfwm4", "--sm-client-disable", "--compositor=off"}}},
		{"xfwm4", func() bool { return rootWindows(x, "_NET_SUPPORTING_WM_CHECK") > 0 },
			[][]string{{"xfdesktop", "--sm-client-disable", "--disable-wm-check"}, {"xfce4-panel", "--sm-client-disable", "--disable-wm-check"}}},
		{"the backdrop and the dock", func() bool { return rootWindows(x, "_NET_CLIENT_LIST") >= 2 }, nil},
	} {
		if err := k.await(ctx, step.awaited, step.done); err != nil {
			return err
		}
		for _, argv := range step.components {
			if err := k.spawnComponent(argv...); err != nil {
				return err
			}
		}
	}
	return nil
}

// rootWindows counts the windows that a property of the root window lists.
func rootWindows(x *xgb.Conn, property string) int {
	atom, err := xproto.InternAtom(x, false, uint16(len(property)), property).Reply()
	if err != nil {
		return 0
	}
	list, err := xproto.GetProperty(x, false, xproto.Setup(x).DefaultScreen(x).Root, atom.Atom, xproto.AtomWindow, 0, 16).Reply()
	if err != nil {
		return 0
	}
	return int(list.ValueLen)
}
