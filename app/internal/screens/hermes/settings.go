package hermes

import (
	"cmp"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/screenrelay/screenrelay/app/internal/desktop/packages"
)

// settings are the variables by which Hermes chooses a profile's browser.
type settings struct {
	home             string // the profile's
	profile, program string
}

var (
	// assignment matches a line of a .env, whose value is in double quotes, in single ones, or bare up to a comment.
	assignment = regexp.MustCompile(`(?m)^[ \t]*(?:export[ \t]+)?(\w+)[ \t]*=[ \t]*(?:"((?:\\.|[^"\\])*)"|'([^']*)'|(.*?)(?:[ \t]+#.*)?$)`)
	reference  = regexp.MustCompile(`\$\{([^}:]*)(?::-([^}]*))?\}`)
	unescape   = strings.NewReplacer(`\"`, `"`, `\\`, `\`)
)

// readSettings lets the profile's .env override the environment, as Hermes does. The file also holds its keys,
// so nothing else of it is kept or shown.
func readSettings(home string) settings {
	text, _ := os.ReadFile(filepath.Join(home, ".env")) // often there is none
	assigned := map[string]string{}
	lookUp := func(name string) string {
		if value, found := assigned[name]; found {
			return value
		}
		return os.Getenv(name)
	}
	for _, line := range assignment.FindAllStringSubmatch(strings.TrimPrefix(string(text), "\ufeff"), -1) {
		value := strings.TrimSpace(unescape.Replace(line[2]) + line[3] + line[4])
		assigned[line[1]] = reference.ReplaceAllStringFunc(value, func(whole string) string {
			parts := reference.FindStringSubmatch(whole)
			return cmp.Or(lookUp(parts[1]), parts[2])
		})
	}
	return settings{home, strings.TrimSpace(lookUp("AGENT_BROWSER_PROFILE")), strings.TrimSpace(lookUp("AGENT_BROWSER_EXECUTABLE_PATH"))}
}

// browserProfile returns the browser's user data directory.
func (s settings) browserProfile() string {
	path := expandTilde(cmp.Or(s.profile, filepath.Join(desktopDir, "browser-profile")))
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(s.home, path)
}

// expandTilde replaces a leading ~ or ~USER, if it names a home.
func expandTilde(path string) string {
	first, rest, _ := strings.Cut(path, "/")
	name, tilde := strings.CutPrefix(first, "~")
	if !tilde {
		return path
	}
	if home, err := os.UserHomeDir(); name == "" && err == nil {
		return filepath.Join(home, rest)
	}
	account, err := user.Lookup(name)
	if name == "" {
		account, err = user.Current()
	}
	if err != nil {
		return path
	}
	return filepath.Join(account.HomeDir, rest)
}

// browserProgram returns the browser that Hermes' dock would start, unless that is one which Hermes has downloaded.
// Like Hermes it passes over a headless shell, which its container image names and which has no window.
func (s settings) browserProgram() string {
	headless := strings.Contains(strings.ToLower(filepath.Base(s.program)), "headless") || strings.Contains(s.program, "headless_shell")
	if _, err := exec.LookPath(s.program); err == nil && filepath.IsAbs(s.program) && !headless {
		return s.program
	}
	return packages.Program{"google-chrome", "google-chrome-stable", "chromium", "chromium-browser"}.Path()
}
