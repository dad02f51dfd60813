package host

import (
	"context"
	"encoding/binary"
	"errors"
	"net"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// dialDirect is Dial for a helper on this machine. It passes the connected socket itself, so that nothing is copied.
func (r Resident) dialDirect(ctx context.Context, port string) (net.Conn, []byte, error) {
	conn, err := r.connect(ctx)
	if err != nil {
		return nil, nil, err
	}
	receiver := &receiver{UnixConn: conn.(*net.UnixConn)}
	answer, err := closed(r.ask(ctx, receiver, "pass", port))
	defer receiver.file.Close()
	if err != nil {
		return nil, nil, err
	}
	if receiver.file != nil {
		if passed, err := net.FileConn(receiver.file); err == nil {
			return passed, answer.Greeting, nil
		}
	}
	return nil, nil, Refuse(CodeSandboxFailed, "%s passed no socket; the relay may have too many files open", r.Name)
}

// receiver keeps the first descriptor that comes with what it reads.
type receiver struct {
	*net.UnixConn
	file *os.File
}

func (r *receiver) Read(p []byte) (int, error) {
	control := make([]byte, unix.CmsgLen(4)) // the kernel drops what does not fit
	n, used, _, _, err := r.ReadMsgUnix(p, control)
	if used > 0 {
		_, data, _, _ := unix.ParseOneSocketControlMessage(control[:used])
		if len(data) == 4 { // no other kind of message has been asked for
			file := os.NewFile(uintptr(binary.NativeEndian.Uint32(data)), "passed")
			if r.file != nil {
				return 0, errors.Join(errors.New("it passed two descriptors"), file.Close())
			}
			r.file = file
		}
	}
	return max(n, 0), err
}

// pass is the helper's side of dialDirect.
func (l local) pass(ctx context.Context, port string, to net.Conn) {
	stopPulses := beat(to)
	conn, greeting, err := l.Dial(ctx, port)
	stopPulses()
	if err == nil {
		defer conn.Close()
		err = sendSocket(to, reply{Greeting: greeting}.line(), conn)
	}
	if err != nil {
		_ = reply{Error: AsRefusal(err, CodeSandboxFailed)}.write(to) // the relay may have hung up
	}
}

func sendSocket(to net.Conn, message []byte, socket net.Conn) error {
	near, isNear := to.(*net.UnixConn)
	own, isOwn := socket.(syscall.Conn)
	if !isNear || !isOwn {
		return errors.New("only a Unix socket can pass a descriptor")
	}
	raw, err := own.SyscallConn()
	if err != nil {
		return err
	}
	controlErr := raw.Control(func(fd uintptr) { _, _, err = near.WriteMsgUnix(message, unix.UnixRights(int(fd)), nil) })
	return errors.Join(controlErr, err)
}
