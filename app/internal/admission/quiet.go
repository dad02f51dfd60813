package admission

import (
	"time"

	"golang.org/x/sys/unix"
)

// quietFor is how long no data has passed on a TCP socket, its time in the listener's backlog included.
func quietFor(fd int) (quiet time.Duration, known bool) {
	info, err := unix.GetsockoptTCPInfo(fd, unix.IPPROTO_TCP, unix.TCP_INFO)
	if err != nil {
		return 0, false
	}
	return time.Duration(min(info.Last_data_recv, info.Last_data_sent)) * time.Millisecond, true
}
