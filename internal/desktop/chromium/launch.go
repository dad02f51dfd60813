package chromium

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strings"
	"syscall"

	"github.com/gofrs/flock"
	"github.com/gorilla/websocket"

	"github.com/screenrelay/screenrelay/internal/desktop/packages"
	"github.com/screenrelay/screenrelay/internal/desktop/proc"
)

// DialOn is Dial for a display that someone else runs. If need be it starts the browser there, with env added to
// this process's. That browser lasts as long as its display.
func (p Profile) DialOn(ctx context.Context, env []string) (net.Conn, string, error) {
	if err := p.Prepare(); err != nil {
		return nil, "", err
	}
	lock := flock.New(p.file("screenrelay.lock")) // or two callers would open two windows
	if _, err := lock.TryLockContext(ctx, proc.PollEvery); err != nil {
		return nil, "", err
	}
	defer lock.Close()
	return p.Dial(ctx, func() (func() error, error) { return p.launch(env) })
}

func (p Profile) launch(env []string) (ended func() error, err error) {
	log, err := os.Create(p.file("screenrelay.log"))
	if err != nil {
		return nil, err
	}
	defer log.Close()
	cmd := exec.Command(packages.Browser.Path(), append(Flags(), "--user-data-dir="+string(p))...)
	cmd.Env, cmd.Stderr, cmd.SysProcAttr = append(proc.Environment(), env...), log, &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	browser := proc.Find(cmd.Process.Pid)
	go func() { _ = cmd.Wait() }() // its log says why it ended
	return func() error {
		if browser.Alive() {
			return nil
		}
		return EndedError(log.Name())
	}, nil
}

// EndedError says that the browser did not start, with the last of its log.
func EndedError(log string) error {
	return fmt.Errorf("the browser ended as it started: %s", proc.LastWords(log))
}

// Handshake opens the DevTools WebSocket at path over conn, which it takes over.
func Handshake(ctx context.Context, conn net.Conn, path string) (*websocket.Conn, error) {
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	dialer := websocket.Dialer{NetDialContext: func(context.Context, string, string) (net.Conn, error) { return conn, nil }}
	socket, response, err := dialer.DialContext(ctx, "ws://localhost/"+strings.TrimPrefix(path, "/"), nil)
	if err != nil {
		conn.Close()
		return nil, fmt.Errorf("opening the browser's DevTools endpoint: %w", err)
	}
	return socket, response.Body.Close()
}
