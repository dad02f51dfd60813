package proc

import (
	"os"
	"os/signal"
	"runtime"

	"golang.org/x/sys/unix"
)

// The first process of a pid namespace inherits its orphans, on its first thread. With that thread kept for the main
// goroutine, ReapUntil can wait for them without taking the children that os/exec is waiting for on other threads.
func init() {
	if os.Getpid() == 1 {
		runtime.LockOSThread()
	}
}

// ReapUntil returns what comes on done. Meanwhile, on the main goroutine of a namespace's first process, it clears
// away the orphans that end.
func ReapUntil(done <-chan error) error {
	ended := make(chan os.Signal, 1)
	if os.Getpid() == 1 {
		signal.Notify(ended, unix.SIGCHLD)
		defer signal.Stop(ended)
	}
	for {
		select {
		case err := <-done:
			return err
		case <-ended:
			for pid := 1; pid > 0; {
				pid, _ = unix.Wait4(-1, nil, unix.WNOHANG|unix.WNOTHREAD, nil)
			}
		}
	}
}
