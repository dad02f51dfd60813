// Package app is the screenrelay program: its commands, its HTTP API, its desktops and the bot's tools.
package app

import (
	"cmp"
	"context"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/screenrelay/screenrelay/app/internal/cli"
)

// Main runs the command that os.Args names, and returns its exit code. An empty version stands for the one that the go command recorded.
func Main(version string) int {
	if built, ok := debug.ReadBuildInfo(); ok && version == "" {
		version = built.Main.Version
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // so that a second signal kills the process
	return cli.Run(ctx, cmp.Or(version, "(devel)"), os.Args[1:], os.Stdout, os.Stderr)
}
