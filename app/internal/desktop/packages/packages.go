// Package packages knows which programs and fonts a desktop needs, and how each distribution installs them.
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
	Xvnc       = Program{"Xvnc", "Xtigervnc"}
	Browser    = Program{"chromium", "chromium-browser", "google-chrome", "google-chrome-stable"}
	Bubblewrap = Program{"bwrap"}

	// xfsettingsd is not run. It stands for its package, which has the browser's icon and opens the terminal's links.
	desktop = []Program{Xvnc, {"dbus-daemon"}, {"xfsettingsd"}, {"xfwm4"}, {"xfce4-panel"}, {"xfce4-terminal"}}
)

// The portal's file chooser takes the place of Chromium's own, in which Enter and a double click cancel.
const chooserPackage = "xdg-desktop-portal-gtk"

var chooserFile = "/usr/share/xdg-desktop-portal/portals/gtk.portal"

// manager is a package manager, with its packages for the desktop and for the web's scripts. No list has the xfce4
// metapackage: its screensaver, power manager and polkit agent would lock the screen or prompt.
type manager struct {
	program        string
	steps          []string // the last takes the packages
	desktop, fonts string
}

var managers = []manager{
	{"apt-get", []string{"apt-get update", "env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends"},
		"tigervnc-standalone-server xfce4-panel xfwm4 xfce4-settings xfce4-terminal dbus-x11 x11-xkb-utils librsvg2-common",
		// fonts-noto-core would become the whole machine's default font.
		"fontconfig fonts-dejavu-core fonts-noto-cjk fonts-noto-color-emoji fonts-noto-ui-core fonts-sil-abyssinica"},
	{"dnf", []string{"dnf install -y --setopt=install_weak_deps=False"},
		"tigervnc-x11-server xfce4-panel xfwm4 xfce4-settings xfce4-terminal dbus-daemon",
		"fontconfig dejavu-sans-fonts dejavu-sans-mono-fonts default-fonts-cjk-sans default-fonts-core-emoji default-fonts-other-sans"},
	{"pacman", []string{"pacman -S --needed --noconfirm"},
		"tigervnc xfce4-panel xfwm4 xfce4-settings xfce4-terminal",
		"fontconfig ttf-dejavu noto-fonts noto-fonts-cjk noto-fonts-emoji"},
}

// Needs is what a machine lacks.
type Needs struct {
	Missing      []string `json:"missing,omitempty"` // programs
	Scripts      []string `json:"scripts,omitempty"` // for which there is no font
	NoChooser    bool     `json:"no_chooser,omitempty"`
	NoBubblewrap bool     `json:"no_bubblewrap,omitempty"`
	// Line is a shell command that installs all that it can. It is empty if that is nothing.
	Line string `json:"line,omitempty"`
	// BrowserAdvice says why Line leaves out the missing browser, and how to get one.
	BrowserAdvice string `json:"browser_advice,omitempty"`
}

// Check returns what this machine lacks for a desktop.
func Check() Needs { return check(false) }

// CheckGateway is Check for the relay's own machine, which also isolates desktops.
func CheckGateway() Needs { return check(Bubblewrap.Path() == "") }

func check(noBubblewrap bool) Needs {
	_, err := os.Stat(chooserFile)
	needs := Needs{Scripts: scriptsWithoutFont(), NoChooser: err != nil, NoBubblewrap: noBubblewrap}
	for _, program := range desktop {
		if program.Path() == "" {
			needs.Missing = append(needs.Missing, program[0])
		}
	}
	noBrowser := Browser.Path() == ""
	if noBrowser {
		needs.Missing, needs.BrowserAdvice = append(needs.Missing, Browser[0]), browserAdvice()
	}
	i := slices.IndexFunc(managers, func(m manager) bool { return Program{m.program}.Path() != "" })
	if i < 0 {
		return needs
	}
	var wanted []string
	if needs.BlockStart() {
		wanted = append(wanted, managers[i].desktop)
	}
	if needs.BlockStart() || len(needs.Scripts) > 0 { // the desktop's own settings name DejaVu
		wanted = append(wanted, managers[i].fonts)
	}
	if needs.NoChooser {
		wanted = append(wanted, chooserPackage)
	}
	if noBubblewrap {
		wanted = append(wanted, "bubblewrap")
	}
	if noBrowser && needs.BrowserAdvice == "" {
		wanted = append(wanted, "chromium")
	}
	if len(wanted) > 0 {
		needs.Line = sudo() + strings.Join(managers[i].steps, " && "+sudo()) + " " + strings.Join(wanted, " ")
	}
	return needs
}

// BlockStart reports whether more is missing than the browser, its file chooser, fonts and bubblewrap, without which a desktop still works.
func (n Needs) BlockStart() bool {
	return slices.ContainsFunc(n.Missing, func(name string) bool { return name != Browser[0] })
}

// Packaged names, for a person, what is lacking and is a package manager's to install. It is empty if nothing is.
func (n Needs) Packaged() string {
	names := slices.DeleteFunc(slices.Clone(n.Missing), func(name string) bool { return name == Browser[0] && n.BrowserAdvice != "" })
	if len(n.Scripts) > 0 {
		names = append(names, "fonts ("+strings.Join(n.Scripts, ", ")+")")
	}
	if n.NoChooser {
		names = append(names, "a file chooser ("+chooserPackage+")")
	}
	if n.NoBubblewrap {
		names = append(names, "bubblewrap (to isolate screens)")
	}
	return strings.Join(names, ", ")
}

func sudo() string {
	if os.Geteuid() == 0 {
		return ""
	}
	return "sudo "
}

// Unattended reports whether a Line would run without asking for a password. It asks sudo once, which logs each try.
var Unattended = sync.OnceValue(func() bool {
	return os.Geteuid() == 0 || exec.Command("sudo", "-k", "-n", "true").Run() == nil
})
