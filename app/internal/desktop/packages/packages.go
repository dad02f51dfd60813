// Package packages knows which programs a desktop needs, and how each distribution installs them.
package packages

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
)

// Programs go by different names; the first that is on the PATH counts.
var (
	Xvnc    = Program{"Xvnc", "Xtigervnc"}
	Browser = Program{"chromium", "chromium-browser", "google-chrome", "google-chrome-stable"}

	desktop = []Program{Xvnc, {"dbus-daemon"}, {"xfsettingsd"}, {"xfwm4"}, {"xfdesktop"}, {"xfce4-panel"}, {"xfce4-terminal"}}
)

// Program is the names of one program.
type Program []string

// Path returns where the program is, or "".
func (p Program) Path() string {
	for _, name := range p {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	return ""
}

// manager is a package manager. No list has the xfce4 metapackage: its screensaver, power manager and polkit
// agent would lock the screen or prompt.
type manager struct {
	program  string
	steps    []string // the last takes the packages
	packages string
}

var managers = []manager{
	{"apt-get", []string{"apt-get update", "env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends"},
		"tigervnc-standalone-server xfce4-panel xfwm4 xfdesktop4 xfce4-settings xfce4-terminal dbus-x11 x11-xkb-utils librsvg2-common fonts-dejavu-core"},
	{"dnf", []string{"dnf install -y --setopt=install_weak_deps=False"},
		"tigervnc-x11-server xfce4-panel xfwm4 xfdesktop xfce4-settings xfce4-terminal dbus-daemon dejavu-sans-fonts dejavu-sans-mono-fonts"},
	{"pacman", []string{"pacman -S --needed --noconfirm"},
		"tigervnc xfce4-panel xfwm4 xfdesktop xfce4-settings xfce4-terminal ttf-dejavu"},
}

// Needs is what a machine lacks.
type Needs struct {
	Missing []string `json:"missing,omitempty"` // programs
	// Line is a shell command that installs them. It is empty if none are missing or no manager is known.
	Line string `json:"line,omitempty"`
}

// Check returns what this machine lacks.
func Check() Needs {
	var needs Needs
	for _, program := range append(slices.Clip(desktop), Browser) {
		if program.Path() == "" {
			needs.Missing = append(needs.Missing, program[0])
		}
	}
	i := slices.IndexFunc(managers, func(m manager) bool { return Program{m.program}.Path() != "" })
	if i >= 0 && len(needs.Missing) > 0 {
		needs.Line = managers[i].line(os.Geteuid() == 0)
	}
	return needs
}

// BlockStart reports whether more is missing than the browser, without which a desktop still works.
func (n Needs) BlockStart() bool {
	return slices.ContainsFunc(n.Missing, func(name string) bool { return name != Browser[0] })
}

func (m manager) line(root bool) string {
	prefix := "sudo "
	if root {
		prefix = ""
	}
	return prefix + strings.Join(m.steps, " && "+prefix) + " " + m.packages + " chromium"
}

// Unattended reports whether a Line would run without asking for a password. It asks sudo once, which logs each try.
var Unattended = sync.OnceValue(func() bool {
	return os.Geteuid() == 0 || exec.Command("sudo", "-k", "-n", "true").Run() == nil
})
