package config

import (
	"fmt"
	"image"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"

	"github.com/screenrelay/screenrelay/app/internal/desktop/chromium"
	"github.com/screenrelay/screenrelay/app/internal/typed"
)

// Desktop is the settings of the desktop that a screen without a source has.
type Desktop struct {
	Geometry        image.Point   `json:"geometry"`
	AutoStart       bool          `json:"auto_start,omitempty"`
	MinFreeMemoryMB int           `json:"min_free_memory_mb,omitempty"`
	IdleStop        time.Duration `json:"idle_stop_ns,omitempty"`
	Placement       string        `json:"placement"`
	Backend         string        `json:"backend"`
	Sandbox         []string      `json:"sandbox,omitempty"` // the backend's arguments

	Isolate       bool     `json:"isolate"`
	ReadOnlyPaths []string `json:"read_only_paths,omitempty"` // what an isolated desktop sees beside the system's files
	Pod           string   `json:"pod,omitempty"`             // the file with the manifest of its Kubernetes pod
	BrowserFlags  []string `json:"browser_flags,omitempty"`
	Run           []string `json:"run,omitempty"` // a program that starts with the desktop

	Profile SavedProfile `json:"-"` // no setting: a created screen is asked for with one
}

// A SavedProfile is a browser profile that outlives its screens. The zero value is none.
type SavedProfile struct {
	Name string
	Dir  string // holds it, if the desktop runs on this machine
}

var defaultDesktop = Desktop{Geometry: image.Pt(1440, 900), MinFreeMemoryMB: 1536, IdleStop: 30 * time.Minute, Placement: "auto", Backend: "local"}

func (d *Desktop) settings() []setting {
	return []setting{
		{"geometry", "a desktop's `WIDTHxHEIGHT` (default 1440x900)", one(&d.Geometry, geometry)},
		{"auto_start", "let the agent's first call start a desktop", toggle(&d.AutoStart)},
		{"min_free_memory_mb", "start no desktop with under `MB` free; 0 for no check (default 1536)", one(&d.MinFreeMemoryMB, megabytes)},
		{"idle_stop_minutes", "stop a desktop unused for `MINUTES`; 0 for never (default 30)", one(&d.IdleStop, minutes)},
		{"placement", "`WHERE` a desktop runs: auto, gateway (this host) or terminal (the sandbox) (default auto)", one(&d.Placement, placement)},
		{"backend", "`KIND` of the bot's sandbox: local, docker, ssh, singularity or command (default local)", one(&d.Backend, backend)},
		{"sandbox", "the backend's `ARGUMENTS`: a container, an ssh destination, an instance or a command", words(&d.Sandbox)},
	}
}

// ownSettings lists what only one screen or one template can set.
func (d *Desktop) ownSettings() []setting {
	return []setting{
		{key: "isolate", value: toggle(&d.Isolate)},
		{key: "read_only_paths", value: paths(&d.ReadOnlyPaths)},
		{key: "pod", value: one(&d.Pod, optional(absolute))},
		{key: "browser_flags", value: browserFlags(&d.BrowserFlags)},
		{key: "run", value: words(&d.Run)},
	}
}

// Screen returns the settings of the screen of that name, listed or not.
func (c Config) Screen(name string) Screen {
	if i := slices.IndexFunc(c.Screens, func(s Screen) bool { return s.Name == name }); i >= 0 {
		return c.Screens[i]
	}
	screen := c.Shared
	screen.Name = name
	return screen
}

const minSide, maxSide = 200, 8192

var geometryForm = regexp.MustCompile(`^(\d+) *[xX] *(\d+)$`)

func geometry(text, _ string) (size image.Point, err error) {
	plain := strings.ReplaceAll(typed.Plain(text), "×", "x")
	if sides := geometryForm.FindStringSubmatch(plain); sides != nil {
		size.X, _ = strconv.Atoi(sides[1]) // too many digits give the largest int
		size.Y, _ = strconv.Atoi(sides[2])
	}
	if min(size.X, size.Y) < minSide || max(size.X, size.Y) > maxSide {
		return size, isNot(plain, fmt.Sprintf("WIDTHxHEIGHT, such as 1440x900, with each from %d to %d", minSide, maxSide))
	}
	return size, nil
}

func placement(text, _ string) (string, error) {
	if word := strings.ToLower(text); word == "auto" || word == "gateway" || word == "terminal" {
		return word, nil
	}
	return "", isNot(text, "auto, gateway or terminal")
}

// backend takes any name: one that cannot host a display is still good with placement gateway.
func backend(text, _ string) (string, error) {
	if name := strings.ToLower(text); screenName.MatchString(name) {
		return name, nil
	}
	return "", isNot(text, "a backend such as local, docker, ssh, singularity or command")
}

// words takes a list, or one line that it splits as a shell would.
func words(field *[]string) value {
	return value{form: single, set: func(values []string, _ string) (err error) {
		if err := typed.CheckWords(strings.Join(values, " ")); err != nil {
			return err
		}
		if len(values) == 1 {
			values, err = splitLine(values[0])
		}
		*field = append([]string(nil), values...)
		return err
	}}
}

func browserFlags(field *[]string) value {
	return value{form: single, set: func(values []string, base string) error {
		if err := words(field).set(values, base); err != nil {
			return err
		}
		return chromium.CheckFlags(*field)
	}}
}

func splitLine(line string) ([]string, error) {
	// A program's path may have spaces, and a variable has lost the quotes around it.
	if _, err := exec.LookPath(line); err == nil {
		return []string{line}, nil
	}
	words, err := shellquote.Split(line)
	if err != nil {
		return nil, fmt.Errorf("%w; close the quote, or give the arguments as a list", err)
	}
	return words, nil
}
