// Package unixsock listens on and dials Unix sockets at paths of any length.
package unixsock

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"sync/atomic"
)

// maxPath is what fits in sockaddr_un beside the final NUL; see unix(7).
const maxPath = 107

// Dial connects to the socket at path.
func Dial(ctx context.Context, path string) (net.Conn, error) {
	return withShortPath(path, func(short string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", short)
	})
}

// Listen makes a socket with mode 0600 at path, in place of any that an
// earlier process left there. Closing the listener removes it.
func Listen(path string) (net.Listener, error) {
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	bound, err := withShortPath(path, func(short string) (*net.UnixListener, error) {
		return net.ListenUnix("unix", &net.UnixAddr{Net: "unix", Name: short})
	})
	if err != nil {
		return nil, err
	}
	bound.SetUnlinkOnClose(false) // the short path no longer leads to the socket
	file, err := os.Stat(path)
	l := &listener{Listener: bound, path: path, file: file}
	if err := errors.Join(err, os.Chmod(path, 0o600)); err != nil {
		return nil, errors.Join(err, l.Close())
	}
	return l, nil
}

// ListenFile is Listen for a socket that another process is to inherit. Closing the file leaves the socket at path.
func ListenFile(path string) (*os.File, error) {
	l, err := Listen(path)
	if err != nil {
		return nil, err
	}
	bound := l.(*listener).Listener.(*net.UnixListener)
	defer bound.Close()
	return bound.File()
}

type listener struct {
	net.Listener
	path   string
	file   fs.FileInfo
	closed atomic.Bool
}

func (l *listener) Close() error {
	if l.closed.Swap(true) {
		return net.ErrClosed
	}
	var err error
	// Another process's socket may have taken its place. Until ours is closed, that cannot have the same inode.
	if now, statErr := os.Stat(l.path); statErr == nil && os.SameFile(now, l.file) {
		err = os.Remove(l.path)
	}
	return errors.Join(err, l.Listener.Close())
}

// withShortPath calls use with a name for path that fits in a socket address:
// path itself, or one that goes through a descriptor of its directory.
func withShortPath[T any](path string, use func(short string) (T, error)) (T, error) {
	if len(path) <= maxPath {
		return use(path)
	}
	dir, err := os.Open(filepath.Dir(path))
	if err != nil {
		var none T
		return none, err
	}
	defer dir.Close()
	result, err := use(fmt.Sprintf("/proc/self/fd/%d/%s", dir.Fd(), filepath.Base(path)))
	if op, ok := errors.AsType[*net.OpError](err); ok {
		op.Addr = &net.UnixAddr{Net: "unix", Name: path}
	}
	return result, err
}
