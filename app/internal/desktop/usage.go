package desktop

import (
	"os"
	"sync/atomic"
	"time"
)

// activityFile is empty. Its time is that of the last use by a command.
const activityFile = "activity"

// usage knows when a desktop was last used.
type usage struct {
	site    *site
	touched atomic.Pointer[time.Time] // set before the first call of idle
}

// touch notes a use, for this process alone. It is cheap.
func (u *usage) touch() { u.touched.Store(new(time.Now())) }

// touchForAll notes a use where the relay sees it. Truncating sets the file's time.
func (u *usage) touchForAll() error { return os.WriteFile(u.site.file(activityFile), nil, 0o600) }

// idle reports whether the desktop has gone unused for as long as the settings allow.
func (u *usage) idle() bool {
	limit := u.site.settings.IdleStop
	return limit > 0 && time.Since(*u.touched.Load()) > limit && time.Since(u.site.writtenAt(activityFile)) > limit
}
