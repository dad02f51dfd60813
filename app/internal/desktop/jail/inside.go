package jail

import (
	"context"
	"errors"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"github.com/screenrelay/screenrelay/internal/wait"
)

// Enter is the first thing that the program in a jail does. It returns the socket that it was given, which the caller
// closes before it starts any other.
func Enter() (socket *os.File, err error) {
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
