package host

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"math"
	"net"
	"net/http/httputil"
	"os/exec"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/screenrelay/screenrelay/app/internal/desktop/proc"
	"github.com/screenrelay/screenrelay/internal/wait"
)

const (
	maxRequest = 4 << 20 // more than Linux takes as a program's arguments
	maxPiece   = 16 << 10
)

// Reside is a helper that stays beside the desktop in dir, so that a request costs no new process. Each connection
// carries one request. It asks nobody who they are: the listener must let in only the relay.
// When the context ends it stops the desktop, so that the browser saves its profile.
func Reside(ctx context.Context, dir string, listener net.Listener) error {
	defer context.AfterFunc(ctx, func() { listener.Close() })()
	stopped := make(chan error, 1)
	go func() {
		for ctx.Err() == nil {
			switch conn, err := listener.Accept(); {
			case err == nil:
				go ServeRequest(ctx, dir, conn)
			case errors.Is(err, net.ErrClosed) && ctx.Err() == nil:
				stopped <- err
				return
			default: // such as having no descriptor left
				_ = wait.For(ctx, pulseEvery/10)
			}
		}
		patience, cancel := context.WithTimeout(context.WithoutCancel(ctx), workSilence)
		defer cancel()
		stopped <- local(dir).Stop(patience)
	}()
	return proc.ReapUntil(stopped)
}

// ServeRequest answers the one request of a Resident's connection, and closes it.
func ServeRequest(ctx context.Context, dir string, conn net.Conn) {
	defer conn.Close()
	_ = conn.SetReadDeadline(time.Now().Add(replySilence)) // if it fails, so does the read
	head := &io.LimitedReader{R: conn, N: maxRequest}
	in := bufio.NewReader(head)
	line, err := in.ReadBytes('\n')
	var raw [][]byte // a program's arguments need not be UTF-8
	if err != nil || json.Unmarshal(line, &raw) != nil || len(raw) == 0 {
		return
	}
	head.N = math.MaxInt64
	_ = conn.SetReadDeadline(time.Time{})
	words := make([]string, len(raw))
	for i, word := range raw {
		words[i] = string(word)
	}
	switch verb, args := words[0], words[1:]; {
	case verb == "exec" || verb == "install":
		runApart(ctx, append([]string{HelperCommand, dir, "plain-" + verb}, args...), in, conn)
	case verb == "pass" && len(args) == 1:
		local(dir).pass(ctx, args[0], conn)
	default:
		_ = local(dir).serve(ctx, verb, args, Streams{In: in, Out: conn}) // the reply has told of it
	}
}

// runApart runs this program, since whatever runs a program on a desktop ends with that desktop. The input comes
// chunked. The output goes in replies, of which an empty one is a pulse and the last has the exit status.
func runApart(ctx context.Context, args []string, in io.Reader, conn net.Conn) {
	ctx, hungUp := context.WithCancel(ctx)
	var pulses sync.WaitGroup
	defer pulses.Wait()
	defer hungUp()
	send := func(r reply) {
		if r.write(conn) != nil {
			hungUp()
		}
	}
	cmd := exec.CommandContext(ctx, ownProgram, args...)
	cmd.Args[0] = "screenrelay"
	cmd.Stdout, cmd.Stderr = pieces(func(p []byte) { send(reply{Out: p}) }), pieces(func(p []byte) { send(reply{Err: p}) })
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(syscall.SIGTERM) }, exitGrace
	send(reply{})
	input, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		send(reply{Error: AsRefusal(err, CodeSandboxFailed)})
		return
	}
	go func() {
		defer input.Close()
		_, _ = io.Copy(input, httputil.NewChunkedReader(in)) // the program need not read it all
	}()
	pulses.Go(func() {
		for range wait.Every(ctx, pulseEvery) {
			send(reply{})
		}
	})
	_ = cmd.Wait() // its state tells
	send(reply{Exit: new(ExitStatusOf(cmd.ProcessState))})
}

// pieces is a writer that calls itself with no more than fits in a reply.
type pieces func([]byte)

func (send pieces) Write(p []byte) (int, error) {
	for piece := range slices.Chunk(p, maxPiece) {
		send(piece)
	}
	return len(p), nil
}
