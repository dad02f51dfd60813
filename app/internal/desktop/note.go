package desktop

import (
	"encoding/json"
	"image"
	"os"
	"path/filepath"
	"time"

	"github.com/screenrelay/screenrelay/app/internal/statedir"
)

const (
	noteFile     = "managed.json"
	activityFile = "activity" // empty; its time is the last use by a command
)

// note is how the desktop was last started. It is on this machine, wherever the desktop is.
type note struct {
	Place    place       `json:"place"`
	Geometry image.Point `json:"geometry"`
	Started  bool        `json:"started"` // and not stopped since
	Stopping bool        `json:"stopping"`
	Idle     bool        `json:"idle"` // stopped for want of use
}

func (d *Desktop) file(name string) string { return filepath.Join(d.dir, name) }

func (d *Desktop) note() (n note) {
	text, _ := os.ReadFile(d.file(noteFile))
	_ = json.Unmarshal(text, &n) // without one, it was never started
	return n
}

func (d *Desktop) saveNote(n note) error {
	text, _ := json.Marshal(n) // strings and numbers always encode
	return statedir.Replace(d.file(noteFile), string(text))
}

// Known returns the names of the screens that have ever had a desktop started.
func Known(dir statedir.Dir) (names []string) {
	folders, _ := os.ReadDir(dir.Screen("")) // at first there is none
	for _, folder := range folders {
		if _, err := os.Stat(filepath.Join(dir.Screen(folder.Name()), noteFile)); err == nil {
			names = append(names, folder.Name())
		}
	}
	return names
}

// MeantOff reports whether the desktop was never started, has been stopped, or is being stopped.
func (d *Desktop) MeantOff() bool {
	n := d.note()
	return !n.Started || n.Stopping
}

// NotedAt returns when any process last started or stopped the desktop.
func (d *Desktop) NotedAt() time.Time { return d.timeOf(noteFile) }

func (d *Desktop) timeOf(name string) time.Time {
	info, err := os.Stat(d.file(name))
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// Touch notes that the desktop is in use, for this process alone. It is cheap.
func (d *Desktop) Touch() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.touched = time.Now()
}

// touchForAll notes a use where the relay sees it. Truncating sets the file's time.
func (d *Desktop) touchForAll() error { return os.WriteFile(d.file(activityFile), nil, 0o600) }

// Idle reports whether the desktop has gone unused for as long as the settings allow.
func (d *Desktop) Idle() bool {
	d.mu.Lock()
	unused := time.Since(d.touched)
	d.mu.Unlock()
	limit := d.settings.IdleStop
	return limit > 0 && unused > limit && time.Since(d.timeOf(activityFile)) > limit
}
