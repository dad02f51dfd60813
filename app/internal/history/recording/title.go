package recording

import (
	"strings"
	"time"
)

// title names a recording's desktop. FBS has no other place for the time of day.
func title(screen string, began time.Time) string {
	return screen + " " + began.UTC().Format("2006-01-02T15:04:05.000Z07:00")
}

// Began returns when the recording with this title began, if this package made it.
func Began(title string) (began time.Time, known bool) {
	_, stamp, _ := strings.Cut(title, " ")
	began, err := time.Parse(time.RFC3339, stamp)
	return began, err == nil
}
