package packages

import (
	"cmp"
	"errors"
	"os"
	"regexp"
	"runtime"
)

var (
	osRelease = "/etc/os-release"

	likeUbuntu = regexp.MustCompile(`(?m)^ID(_LIKE)?=.*\bubuntu\b`)
	linuxMint  = regexp.MustCompile(`(?m)^ID="?linuxmint\b`) // which builds a chromium package of its own
)

// FindBrowser returns the path of the browser, or says how to get one.
func FindBrowser() (string, error) {
	if path := Browser.Path(); path != "" {
		return path, nil
	}
	return "", errors.New(cmp.Or(browserAdvice(), "no Chromium is installed, and a snap or Flatpak will not do; run `screenrelay screen install`"))
}

// browserAdvice is empty where the distribution's chromium package will do. Chrome is left for a person to install,
// since it comes with Google's terms and adds Google's repository to the machine.
func browserAdvice() string {
	release, _ := os.ReadFile(osRelease)
	if !likeUbuntu.Match(release) || linuxMint.Match(release) {
		return ""
	}
	deb := "google-chrome-stable_current_" + runtime.GOARCH + ".deb"
	return "there is no browser: Ubuntu's Chromium is a snap, which cannot open a screen's profile; install Chrome with " +
		"`wget https://dl.google.com/linux/direct/" + deb + " && " + sudo() + "apt-get install -y ./" + deb + "`"
}
