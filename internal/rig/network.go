package rig

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"runtime"
	"strings"

	"golang.org/x/sys/unix"
)

const threadNetwork = "/proc/thread-self/ns/net"

// Network is a network namespace, at first with loopback alone. Making one takes root.
type Network struct {
	tb        TB
	namespace *os.File
}

// NewNetwork makes a network that lasts until the test ends.
func NewNetwork(tb TB) *Network {
	tb.Helper()
	NeedsPrograms(tb)
	n := &Network{tb: tb}
	err := visit(func() error { return unix.Unshare(unix.CLONE_NEWNET) }, func() {
		var err error
		n.namespace, err = os.Open(threadNetwork)
		Check(tb, err)
	})
	if err != nil {
		tb.Fatalf("making a network namespace takes root: %v", err)
	}
	tb.Cleanup(func() { _ = n.namespace.Close() })
	n.IP("link set lo up")
	return n
}

// Do calls f inside the network. The sockets that f opens and the programs that it starts
// stay there; goroutines that it starts are outside. X servers belong outside, where they
// can see which displays are taken.
func (n *Network) Do(f func()) {
	n.tb.Helper()
	Check(n.tb, visit(func() error { return enter(n.namespace) }, f))
}

// Dial connects from inside the network to an IP address, for any goroutine.
func (n *Network) Dial(_ context.Context, network, addr string) (conn net.Conn, err error) {
	moveErr := visit(func() error { return enter(n.namespace) }, func() { conn, err = net.Dial(network, addr) })
	return conn, cmp.Or(moveErr, err)
}

// IP runs commands of ip(8) inside the network.
func (n *Network) IP(commands ...string) {
	n.tb.Helper()
	cmd := exec.Command("ip", "-batch", "-")
	cmd.Stdin = strings.NewReader(strings.Join(commands, "\n") + "\n")
	n.Do(func() { Output(n.tb, cmd) })
}

// Wrap makes a command enter the network by itself, for one that another goroutine will start.
func (n *Network) Wrap(cmd *exec.Cmd) {
	namespace := fmt.Sprintf("--net=/proc/%d/fd/%d", os.Getpid(), n.namespace.Fd())
	cmd.Args = append([]string{"nsenter", namespace, cmd.Path}, cmd.Args[1:]...)
	cmd.Path, cmd.Err = exec.LookPath("nsenter")
}

func enter(namespace *os.File) error { return unix.Setns(int(namespace.Fd()), unix.CLONE_NEWNET) }

// visit moves this thread to another network for the length of f.
func visit(move func() error, f func()) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	home, err := os.Open(threadNetwork)
	if err != nil {
		return err
	}
	defer home.Close()
	if err := move(); err != nil {
		return err
	}
	defer func() {
		if err := enter(home); err != nil {
			panic(fmt.Errorf("a thread is stranded in another network: %w", err))
		}
	}()
	f()
	return nil
}

// besideCaller returns a function that runs another in the caller's network, from any goroutine.
// The caller must stay there until it has.
func besideCaller() func(f func() error) error {
	path := fmt.Sprintf("/proc/self/task/%d/ns/net", unix.Gettid())
	callers, _ := os.Readlink(threadNetwork)
	return func(f func() error) error {
		if own, _ := os.Readlink(threadNetwork); own == callers {
			return f()
		}
		namespace, err := os.Open(path)
		if err != nil {
			return err
		}
		defer namespace.Close()
		moveErr := visit(func() error { return enter(namespace) }, func() { err = f() })
		return cmp.Or(moveErr, err)
	}
}
