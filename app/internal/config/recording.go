package config

import (
	"fmt"
	"math"

	"github.com/dustin/go-humanize"

	"github.com/screenrelay/screenrelay/app/internal/history/recording"
)

// Recording says whether a screen is recorded all the time, and how.
type Recording struct {
	On    bool
	Limit int64 // bytes
	FPS   int
}

var defaultRecording = Recording{Limit: humanize.GByte, FPS: recording.DefaultRate}

func recordLimit(text, _ string) (int64, error) {
	bytes, err := humanize.ParseBytes(text)
	if err != nil || bytes < humanize.MByte || bytes > math.MaxInt64 {
		return 0, fmt.Errorf("%q is not a size of at least 1MB, such as 500MB or 2GiB", text)
	}
	return int64(bytes), nil
}

func recordFPS(text, _ string) (int, error) { return recording.ParseRate(text) }
