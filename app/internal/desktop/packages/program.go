package packages

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
)

// Program is the names of one program.
type Program []string

// Path returns where the program is, or "". It passes over snaps and Flatpaks, which are kept from a desktop's
// files: a snap may open no hidden folder of the home, such as ~/.local, and has a /tmp of its own.
func (p Program) Path() string {
	for _, name := range p {
		for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
			if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil && filepath.IsAbs(path) && !confined(path) {
				return path
			}
		}
	}
	return ""
}

// runsConfined matches a line of a script that starts a snap or a Flatpak, as Ubuntu's chromium-browser has.
var runsConfined = regexp.MustCompile(`(?m)^[^#\n]*(/snap/bin/[\w.-]|\b(snap|flatpak) run\b)`)

func confined(path string) bool {
	const longestScript = 16 << 10
	// Each command of a snap is a link to the program snap, which goes by the link's name.
	if target, _ := filepath.EvalSymlinks(path); filepath.Base(target) == "snap" {
		return true
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	text, _ := io.ReadAll(io.LimitReader(file, longestScript))
	return bytes.HasPrefix(text, []byte("#!")) && runsConfined.Match(text)
}
