package journal

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

const counterPrefix = "last-seq."

// A counter remembers the last number given, for when that event has expired, or was torn or never written.
// It is the name of an empty file, since even a full disk can rename one.
type counter struct {
	dir   string
	value uint64
}

func openCounter(dir string) counter {
	c := counter{dir: dir}
	files, _ := os.ReadDir(dir) // without it, the events themselves tell
	for _, file := range files {
		if digits, found := strings.CutPrefix(file.Name(), counterPrefix); found {
			if value, err := strconv.ParseUint(digits, 10, 62); err == nil {
				c.value = max(c.value, value)
			}
		}
	}
	return c
}

func (c *counter) path(value uint64) string {
	return filepath.Join(c.dir, counterPrefix+strconv.FormatUint(value, 10))
}

// raise reports no error: what stops it stops the events too, and that is reported.
func (c *counter) raise(value uint64) {
	if value <= c.value {
		return
	}
	err := os.Rename(c.path(c.value), c.path(value))
	if os.IsNotExist(err) {
		err = os.WriteFile(c.path(value), nil, 0o600)
	}
	if err == nil {
		c.value = value
	}
}
