// Package rig starts the real programs that tests and benchmarks run against:
// X servers, VNC servers, websockify and screenrelay itself. Whatever it starts
// ends with the test, and a missing program is a failure. Under `go test -short`
// it starts nothing, and skips the test.
//
// Its loops over pixels are marked go:norace, since the race detector makes them ten times slower.
package rig

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"
)

// Patience is how long the rig waits for anything, on a machine that may be loaded.
const Patience = 45 * time.Second

// TB is the part of testing.TB that the rig needs. Fatalf and Skip must not return.
type TB interface {
	Helper()
	Fatalf(format string, args ...any)
	Skip(args ...any)
	Logf(format string, args ...any)
	Cleanup(func())
	Failed() bool
}

// Check fails with err, unless it is nil.
func Check(tb TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatalf("%v", err)
	}
}

// Eventually polls until cond holds, and fails once Patience runs out.
func Eventually(tb TB, what string, cond func() bool) {
	tb.Helper()
	Retry(tb, what, func() error {
		if cond() {
			return nil
		}
		return errors.New("it never happened")
	})
}

// Retry polls until try returns nil, and fails with its last error once Patience runs out.
func Retry(tb TB, what string, try func() error) {
	tb.Helper()
	if err := poll(5*time.Millisecond, 100*time.Millisecond, try); err != nil {
		tb.Fatalf("waited %v for %s: %v", Patience, what, err)
	}
}

// poll doubles its pause from shortest to longest.
func poll(shortest, longest time.Duration, try func() error) error {
	deadline := time.Now().Add(Patience)
	for pause := shortest; ; pause = min(2*pause, longest) {
		err := try()
		if err == nil || time.Now().After(deadline) {
			return err
		}
		time.Sleep(pause)
	}
}

// Dir makes a temporary directory whose path, unlike that of testing's
// TempDir, is short enough to hold Unix sockets.
func Dir(tb TB) string {
	tb.Helper()
	dir, err := os.MkdirTemp("", "rig")
	Check(tb, err)
	tb.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

// FreeAddr returns a loopback address that is the test's until it ends. Its port lies below those that the kernel hands out,
// one of which any other program could get before the test listens on it.
func FreeAddr(tb TB) string {
	tb.Helper()
	const first, count = 20000, 10000
	for _, offset := range rand.Perm(count) {
		addr := fmt.Sprint("127.0.0.1:", first+offset)
		if !claim(tb, addr) {
			continue
		}
		if listener, err := net.Listen("tcp", addr); err == nil {
			Check(tb, listener.Close())
			return addr
		}
	}
	tb.Fatalf("no port is free")
	return ""
}

// claim reports whether the test is the only one to use a name, among all test processes, until it ends.
func claim(tb TB, name string) bool {
	holder, err := net.Listen("unix", "@screenrelay-rig-"+name)
	if err == nil {
		tb.Cleanup(func() { holder.Close() })
	}
	return err == nil
}

// WaitListening waits until a connection to addr succeeds.
func WaitListening(tb TB, network, addr string) {
	tb.Helper()
	Retry(tb, "a listener on "+addr, func() error {
		conn, err := net.Dial(network, addr)
		if err != nil {
			return err
		}
		return conn.Close()
	})
}

var moduleRoot = sync.OnceValues(func() (string, error) {
	out, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		return "", fmt.Errorf("go env GOMOD: %w", err)
	}
	return filepath.Dir(strings.TrimSpace(string(out))), nil
})

// Root returns the directory that holds go.mod.
func Root(tb TB) string {
	tb.Helper()
	root, err := moduleRoot()
	Check(tb, err)
	return root
}

// LockDir makes a directory and, until unlock is called, keeps out other
// processes that lock it. Test packages run at the same time.
func LockDir(tb TB, dir string) (unlock func()) {
	tb.Helper()
	Check(tb, os.MkdirAll(dir, 0o750))
	lock := flock.New(filepath.Join(dir, ".lock"))
	Check(tb, lock.Lock())
	return func() { _ = lock.Unlock() }
}
