package host

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"

	"github.com/screenrelay/screenrelay/app/internal/desktop/folder"
	"github.com/screenrelay/screenrelay/client"

	"golang.org/x/sys/unix"

	"github.com/screenrelay/screenrelay/app/internal/desktop/session"
)

// HelperCommand is the argument with which a program is run, in a sandbox, to call RunHelper.
const HelperCommand = "desktop-helper"

// replyMark begins the line of a reply. A login script may have printed others before it.
const replyMark = "screenrelay-reply "

// reply is the helper's one line of JSON. Whatever follows it is the verb's own stream.
type reply struct {
	Error    *Refusal `json:"error,omitempty"`
	Report   Report   `json:"report,omitzero"`
	Greeting []byte   `json:"greeting,omitempty"`
	// Of a request to the folder of files.
	File      client.File   `json:"file,omitzero"`
	FileError *folder.Error `json:"file_error,omitempty"`
	// From the shell, when the helper is not the one wanted.
	Absent  bool   `json:"absent,omitempty"`
	Machine string `json:"machine,omitempty"`
}

func (r reply) write(out io.Writer) error {
	text, _ := json.Marshal(r) // strings and numbers always encode
	_, err := fmt.Fprintf(out, "\n%s%s\n", replyMark, text)
	return err
}

// RunHelper does in a sandbox what the relay asks of it, for the desktop in dir.
func RunHelper(ctx context.Context, dir, verb string, args []string, streams Streams) error {
	h := local(dir)
	// Once the relay has hung up, a pulse must not end the process in the middle of its work.
	signal.Notify(make(chan os.Signal, 1), unix.SIGPIPE)
	stopPulses := beat(streams.Out)
	answer := func(r reply, err error, code string) error {
		stopPulses()
		if err != nil {
			r.Error = AsRefusal(err, code)
		}
		return errors.Join(err, r.write(streams.Out))
	}
	switch {
	case verb == "inspect":
		r, err := h.Inspect(ctx)
		r.Used = h.session().Memory()
		return answer(reply{Report: r}, err, CodeSandboxFailed)
	case verb == "start" && len(args) == 1:
		var spec session.Spec
		err := json.Unmarshal([]byte(args[0]), &spec)
		if err == nil {
			err = h.Start(ctx, spec)
		}
		return answer(reply{}, err, CodeStartFailed)
	case verb == "stop":
		return answer(reply{}, h.Stop(ctx), CodeSandboxFailed)
	case verb == "install":
		err := answer(reply{}, nil, "")
		defer beat(streams.Out)()
		return errors.Join(err, h.Install(ctx, Streams{Out: streams.Out, Err: streams.Err}))
	case verb == "exec" && len(args) > 0:
		return errors.Join(answer(reply{}, nil, ""), h.Exec(untilHangUp(ctx), args, streams))
	case verb == "files" && len(args) == 1:
		return errors.Join(answer(reply{}, nil, ""), h.serveFiles(ctx, args[0], streams))
	case verb == "dial" && len(args) == 1:
		conn, greeting, err := h.Dial(ctx, args[0])
		if err := answer(reply{Greeting: greeting}, err, CodeSandboxFailed); err != nil {
			return err
		}
		return splice(ctx, conn, streams)
	}
	return answer(reply{}, fmt.Errorf("the helper in the sandbox cannot %s; stop the screen and start it again", verb), CodeSandboxFailed)
}

// untilHangUp returns a context that ends once nobody reads this process's output: ssh passes on no signal.
func untilHangUp(ctx context.Context) context.Context {
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		defer cancel()
		output := []unix.PollFd{{Fd: int32(unix.Stdout)}} // which asks for nothing but errors and hang-ups
		for err := error(unix.EINTR); errors.Is(err, unix.EINTR); {
			_, err = unix.Poll(output, -1)
		}
	}()
	return ctx
}

// splice returns when either side has ended. The process then does, and the other copy with it.
func splice(ctx context.Context, conn io.ReadWriter, streams Streams) error {
	ended := make(chan error, 2)
	pump := func(to io.Writer, from io.Reader) {
		_, err := io.Copy(to, from)
		ended <- err
	}
	go pump(conn, streams.In)
	go pump(streams.Out, conn)
	select {
	case err := <-ended:
		return err
	case <-ctx.Done():
		return nil
	}
}
