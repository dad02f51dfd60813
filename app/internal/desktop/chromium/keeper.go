package chromium

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"github.com/screenrelay/screenrelay/app/internal/desktop/packages"
	"github.com/screenrelay/screenrelay/app/internal/desktop/proc"
	"github.com/screenrelay/screenrelay/app/internal/devtools"
)

// KeeperCommand is the argument with which a program is run to call Keep.
const KeeperCommand = "browser-keeper"

// How a keeper comes by its browser.
const (
	// Launch starts it with a DevTools pipe, which no other process can reach.
	Launch = "launch"
	// launchWithPort starts it with a DevTools port, which every user of the machine can reach.
	launchWithPort = "launch-with-port"
	// join connects to the port of one that runs.
	join = "join"
)

// Keep is the keeper process. It holds the browser's DevTools connection, and shares it on a socket in the profile
// until the browser ends. If the profile is open already, a launch shows a window there, with any URLs in args.
func (p Profile) Keep(ctx context.Context, mode string, args []string) error {
	if mode == join {
		return p.keepPort(ctx, p.Process())
	}
	program, err := findProgram(os.Getenv(programVariable))
	if err != nil {
		return err
	}
	switch mode {
	case Launch:
		return p.keepPipe(ctx, p.command(program, append([]string{pipeFlag}, args...)...))
	case launchWithPort:
		browser, err := p.launch(ctx, p.command(program, append([]string{portFlag + "=0"}, args...)...), sharedProfile)
		if err != nil {
			return err
		}
		return p.keepPort(ctx, browser)
	}
	return fmt.Errorf("a browser's keeper cannot %s", mode)
}

func findProgram(chosen string) (string, error) {
	if chosen != "" {
		return chosen, nil
	}
	return packages.FindBrowser()
}

// isKept reports whether a keeper started the browser, perhaps through a script, and is still there.
func isKept(browser proc.ID) bool {
	for id := browser.Parent(); id.Alive(); id = id.Parent() {
		if strings.Contains(id.CommandLine(), " "+KeeperCommand+" ") {
			return true
		}
	}
	return false
}

// pipes is the keeper's end of Chromium's descriptors 3, which it reads, and 4, which it writes.
type pipes struct {
	io.ReadCloser
	io.WriteCloser
}

func (p pipes) Close() error { return errors.Join(p.ReadCloser.Close(), p.WriteCloser.Close()) }

func (p Profile) keepPipe(ctx context.Context, cmd *exec.Cmd) error {
	itsCommands, commands, err := os.Pipe()
	if err != nil {
		return err
	}
	messages, itsMessages, err := os.Pipe()
	if err != nil {
		return err
	}
	cmd.ExtraFiles = []*os.File{itsCommands, itsMessages}
	launched := time.Now()
	browser, err := p.launch(ctx, cmd, ownProfile)
	if err := errors.Join(err, itsCommands.Close(), itsMessages.Close()); err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() { browser.Signal(syscall.SIGINT) })()
	err = p.serve(devtools.NewConn(pipes{messages, commands}), launched)
	for browser.Alive() { // whoever started the keeper takes its end for the browser's
		time.Sleep(proc.PollEvery)
	}
	return err
}
