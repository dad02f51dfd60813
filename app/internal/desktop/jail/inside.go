package jail

import (
	"context"
	"errors"
	"os"
	"strconv"
	"time"

	"golang.org/x/sys/unix"

	"github.com/screenrelay/screenrelay/internal/wait"
)

// Enter is the first thing that the program in a jail does. It returns the socket that it was given.
func Enter() (socket *os.File, err error) {
	// Whoever started the relay may have left it a descriptor, which could lead anywhere.
	open, err := os.ReadDir("/proc/self/fd")
	if err != nil {
		return nil, err
	}
	for _, entry := range open {
		fd, _ := strconv.Atoi(entry.Name()) // each is a number
		unix.CloseOnExec(fd)
	}
	// The others inside have the same user, and could otherwise trace it and take its descriptors.
	if err := unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0); err != nil {
		return nil, err
	}
	if _, err := os.Stdin.Read(make([]byte, 1)); err != nil || os.Getpid() != 1 {
		return nil, errors.New("this command is for a relay to run")
	}
	return os.NewFile(3, "socket"), nil
}

// AwaitRemoval returns when the context has ended, or the jail's directory is gone, so that nobody could stop it any more.
func AwaitRemoval(ctx context.Context) {
	for range wait.Every(ctx, 2*time.Second) {
		var stat unix.Stat_t
		if unix.Stat(Desktop, &stat) == nil && stat.Nlink == 0 {
			return
		}
	}
}
