//go:build !linux

package proc

// Join does nothing: only Linux runs desktops.
func (Family) Join() {}

func markOf(int) uint64 { return 0 }
