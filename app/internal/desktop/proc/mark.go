package proc

import "golang.org/x/sys/unix"

// A process's mark is its soft RLIMIT_LOCKS, which Linux has not enforced since 2.4.25. Unlike a variable, a session
// or a parent, it is passed on through env -i, setsid and daemonizing, and unlike a cgroup it needs no privilege.

// Join makes this process, and all that it starts from now on, members of the family.
func (f Family) Join() {
	var limit unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_LOCKS, &limit) == nil {
		limit.Cur = f.Mark
		_ = unix.Setrlimit(unix.RLIMIT_LOCKS, &limit) // under a hard limit, descent from Root must do
	}
}

// markOf returns 0 for a process without a mark, or another user's.
func markOf(pid int) uint64 {
	var limit unix.Rlimit
	if unix.Prlimit(pid, unix.RLIMIT_LOCKS, nil, &limit) != nil || limit.Cur>>markBits != 1 {
		return 0
	}
	return limit.Cur
}
