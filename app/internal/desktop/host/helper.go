package host

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"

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
	// Of a program that a resident helper runs.
	Out  []byte      `json:"out,omitempty"`
	Err  []byte      `json:"err,omitempty"`
	Exit *ExitStatus `json:"exit,omitempty"`
	// From the shell, when the helper is not the one wanted.
	Absent  bool   `json:"absent,omitempty"`
	Machine string `json:"machine,omitempty"`
}

// inJSON is for values of strings and numbers, which always encode.
func inJSON(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

func (r reply) line() []byte { return []byte("\n" + replyMark + inJSON(r) + "\n") }

func (r reply) write(out io.Writer) error {
	_, err := out.Write(r.line())
	return err
}

// RunHelper does in a sandbox what the relay asks of it, for the desktop in dir.
func RunHelper(ctx context.Context, dir, verb string, args []string, streams Streams) error {
	// Once the relay has hung up, a pulse must not end the process in the middle of its work.
	signal.Notify(make(chan os.Signal, 1), unix.SIGPIPE)
	switch {
	case verb == "exec", verb == "dial" && slices.Equal(args, []string{PortNextHub}):
		ctx = untilHangUp(ctx)
	case verb == "plain-exec" && len(args) > 0: // for a resident helper, which writes the replies itself
		return local(dir).Exec(ctx, args, streams)
	case verb == "plain-install":
		return local(dir).Install(ctx, Streams{Out: streams.Out, Err: streams.Err})
	}
	return local(dir).serve(ctx, verb, args, streams)
}

// serve carries out one request, and writes its replies.
func (l local) serve(ctx context.Context, verb string, args []string, streams Streams) error {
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
		r, err := l.Inspect(ctx)
		r.Used = l.session().Memory()
		return answer(reply{Report: r}, err, CodeSandboxFailed)
	case verb == "look":
		return answer(reply{Report: l.look(ctx)}, nil, "")
	case verb == "start" && len(args) == 1:
		var spec session.Spec
		err := json.Unmarshal([]byte(args[0]), &spec)
		if err == nil {
			err = l.Start(ctx, spec)
		}
		return answer(reply{}, err, CodeStartFailed)
	case verb == "stop":
		return answer(reply{}, l.Stop(ctx), CodeSandboxFailed)
	case verb == "install":
		err := answer(reply{}, nil, "")
		defer beat(streams.Out)()
		return errors.Join(err, l.Install(ctx, Streams{Out: streams.Out, Err: streams.Err}))
	case verb == "exec" && len(args) > 0:
		return errors.Join(answer(reply{}, nil, ""), l.Exec(ctx, args, streams))
	case verb == "files" && len(args) == 1:
		return errors.Join(answer(reply{}, nil, ""), l.serveFiles(ctx, args[0], streams))
	case verb == "dial" && len(args) == 1:
		conn, greeting, err := l.Dial(ctx, args[0])
		if err := answer(reply{Greeting: greeting}, err, CodeSandboxFailed); err != nil {
			return err
		}
		defer conn.Close()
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

// splice returns when either side has ended. Closing both then ends the other copy.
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
