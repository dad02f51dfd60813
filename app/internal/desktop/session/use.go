package session

import (
	"context"
	"errors"
	"net"
	"os/exec"

	"github.com/screenrelay/screenrelay/app/internal/desktop/memory"
	"github.com/screenrelay/screenrelay/app/internal/desktop/proc"
	"github.com/screenrelay/screenrelay/internal/unixsock"
	"github.com/screenrelay/screenrelay/relay"
	"github.com/screenrelay/screenrelay/transports"
)

var errNotRunning = errors.New("the desktop is not running")

func (d Dir) running() (Record, error) {
	record, _ := d.Record()
	if !record.Running() {
		return record, errNotRunning
	}
	return record, nil
}

// DialRFB connects to Xvnc.
func (d Dir) DialRFB(ctx context.Context) (net.Conn, error) {
	return unixsock.Dial(ctx, d.file(socketFile))
}

// DialDisplay connects to the X server.
func (d Dir) DialDisplay(ctx context.Context) (relay.Display, error) {
	record, err := d.running()
	if err != nil {
		return relay.Display{}, err
	}
	return transports.DialDisplay(ctx, record.Display, d.file(cookieFile))
}

// Memory returns the bytes that the desktop's processes take.
func (d Dir) Memory() (bytes int64) {
	record, _ := d.Record()
	for _, id := range record.Family.Members() {
		bytes += memory.Share(id.PID)
	}
	return bytes
}

// Command returns a command that runs on the desktop. It ends with the desktop, and so does this process.
func (d Dir) Command(ctx context.Context, argv []string) (*exec.Cmd, error) {
	record, err := d.running()
	if err != nil {
		return nil, err
	}
	record.Family.Join()
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Env = append(proc.Environment(), d.variables(record)...)
	return cmd, nil
}
