package upstream

import "time"

// A demand is how often the viewers want the screen's changes.
type demand struct {
	interval  time.Duration // the least time between two changes; 0 for all of them
	changedAt time.Time     // when the last was read
}

// watched reports whether heartbeats alone would bring changes too seldom.
func (d demand) watched() bool { return d.interval < Heartbeat }

// Watch says how often changes are wanted: at most once in each interval, or with 0 all of them. The first change after
// a rest comes at once. At first the interval is Heartbeat, which is also the longest.
func (c *Conn) Watch(interval time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.demand.interval = interval
	c.nudge()
}

// eagerLocked reports whether changes are read as fast as they come. Only a local server with fences can be held to an interval:
// any other would add its round trip or its naps, and changes would come late.
func (c *Conn) eagerLocked() bool {
	return c.demand.watched() && (c.demand.interval == 0 || c.config.Remote || !c.hasFences)
}

// untilWantedLocked returns how long the next request for changes should wait.
func (c *Conn) untilWantedLocked(now time.Time) time.Duration {
	if c.eagerLocked() || !c.demand.watched() {
		return 0
	}
	return c.demand.changedAt.Add(c.demand.interval).Sub(now)
}
