package chromium

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
)

const disableFlag = "--disable-features="

// WithoutSandbox is for where Chromium cannot have its own. The second flag hides the bar that warns of the first.
var WithoutSandbox = []string{"--no-sandbox", "--test-type"}

// unwantedFeatures keep renderers waiting that no site needs. A Chromium passes over the names that it does not know.
var unwantedFeatures = []string{
	"WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "WebUIOmniboxFullPopup", // the address bar then draws its list itself
	"SpareRendererForSitePerProcess", // each site still gets a process of its own, when it is opened
}

// arguments returns the browser's arguments for this profile, with more at their end.
func (p Profile) arguments(more []string) []string {
	args := []string{
		profileFlag + string(p), "--ozone-platform=x11", "--start-maximized",
		"--no-first-run", "--no-default-browser-check", "--hide-crash-restore-bubble",
		"--noerrdialogs",         // as for each database that a newer Chromium has written, which it then does without
		"--restore-last-session", // which also keeps session cookies, and so logins
		"--password-store=basic", // a keyring would prompt
		"--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-breakpad",
		"--disable-gpu", "--disable-dev-shm-usage",
	}
	if os.Geteuid() == 0 {
		args = append(args, WithoutSandbox...)
	}
	disabled, rest := slices.Clone(unwantedFeatures), []string(nil)
	for _, arg := range more {
		if features, found := strings.CutPrefix(arg, disableFlag); found {
			disabled = append(disabled, features) // Chromium reads only the last such flag
		} else {
			rest = append(rest, arg)
		}
	}
	return slices.Concat(args, []string{disableFlag + strings.Join(disabled, ",")}, rest)
}

var flagForm = regexp.MustCompile(`^--([[:alnum:]][\w.-]*)(=|$)`)

var refusedFlags = []struct {
	names *regexp.Regexp
	why   string
}{
	{regexp.MustCompile(`^remote-debugging-`), "let the bot reach the browser while a human holds control; connect to the screen's /cdp instead"},
	{regexp.MustCompile(`^(user-data-dir|profile-directory|temp-profile)$`), "move the profile, which the screen keeps and erases; use a saved profile instead"},
	{regexp.MustCompile(`^(headless|no-startup-window|display|ozone-platform|type)$`), "take the browser off the screen; leave it out"},
}

// CheckFlags says why the browser cannot be given these flags, if it cannot. It repeats no value, which may hold a password.
func CheckFlags(flags []string) error {
	for i, flag := range flags {
		form := flagForm.FindStringSubmatch(flag)
		if form == nil || strings.ContainsRune(flag, 0) {
			return fmt.Errorf("word %d is not a flag; write each as --name or --name=value", i+1)
		}
		for _, refused := range refusedFlags {
			if refused.names.MatchString(form[1]) {
				return fmt.Errorf("--%s would %s", form[1], refused.why)
			}
		}
	}
	return nil
}
