// Package cli is the commands: their flags, their help and their exit codes.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"strings"

	"github.com/spf13/cobra"

	"github.com/screenrelay/screenrelay/app/internal/config"
	"github.com/screenrelay/screenrelay/app/internal/statedir"
)

const (
	exitDone   = 0
	exitFailed = 1
	exitUsage  = 2
)

// Run does the command that args name, and returns its exit code.
func Run(ctx context.Context, version string, args []string, stdout, stderr io.Writer) int {
	root := rootCommand(version)
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)
	addCompletion(root)
	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return exitDone
	}
	if status, silent := errors.AsType[exitStatus](err); silent {
		return int(status)
	}
	fmt.Fprintln(stderr, "screenrelay:", err)
	if _, failed := errors.AsType[failure](err); failed {
		return exitFailed
	}
	fmt.Fprintf(stderr, "Run '%s --help' for usage.\n", cmd.CommandPath())
	return exitUsage
}

func rootCommand(version string) *cobra.Command {
	root := &cobra.Command{
		Use:   "screenrelay",
		Short: "Watch a bot's desktop, take over, and hand back",
		Long: `Watch a bot's desktop, take over, and hand back.

Flags win over SCREENRELAY_* variables, and those over the settings file.
Exit codes: 0 done, 1 failed or refused, 2 wrong usage.`,
		Example: `  screenrelay up --install
  screenrelay serve --screen desk=unix:/run/bot/rfb.sock
  screenrelay token --role control --name Ada --link`,
		Version:       version,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetVersionTemplate("screenrelay {{.Version}}\n")
	hideSwitchValues(root)
	config.AddFlags(root.PersistentFlags(), "state_dir", "config")
	root.AddCommand(serveCommand(), tokenCommand(), takeoverCommand(), handbackCommand(), recordCommand(), exportCommand(), versionCommand())
	root.AddCommand(append(hiddenCommands(), upCommand(), screenCommand())...)
	root.AddCommand(mcpCommand(), notifyCommand())
	return root
}

// Cobra's template functions are global, so they are added once.
func init() {
	const values = "[=true|false]"
	cobra.AddTemplateFunc("bareSwitches", strings.NewReplacer(values, strings.Repeat(" ", len(values))).Replace)
}

// hideSwitchValues blanks what pflag writes after each switch in the help.
func hideSwitchValues(root *cobra.Command) {
	root.SetUsageTemplate(strings.ReplaceAll(root.UsageTemplate(), "FlagUsages |", "FlagUsages | bareSwitches |"))
}

// flagsAlone refuses arguments without repeating them, since a stray one may be a URL that holds a secret.
func flagsAlone(cmd *cobra.Command, args []string) error {
	if len(args) > 0 {
		return fmt.Errorf("%s takes no arguments; give each value after a flag of its own", cmd.Name())
	}
	return nil
}

// failure is an error in doing what was asked. Any other is one of usage.
type failure struct{ error }

func (f failure) Unwrap() error { return f.error }

// exitStatus ends the program with nothing more said.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprint("exit status ", int(s)) }

// withConfig runs a command's work with the settings loaded. Whatever goes
// wrong from here on is a failure, unless it is a config.UsageError.
func withConfig(work func(cmd *cobra.Command, cfg config.Config, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		cfg, err := config.Load(cmd.Flags())
		if err == nil {
			cfg.Version = cmd.Root().Version
			err = work(cmd, cfg, args)
		}
		if _, usage := errors.AsType[config.UsageError](err); err == nil || usage {
			return err
		}
		return failure{err}
	}
}

// withState is withConfig for work that needs the state directory.
func withState(work func(*cobra.Command, config.Config, statedir.Dir, []string) error) func(*cobra.Command, []string) error {
	return withConfig(func(cmd *cobra.Command, cfg config.Config, args []string) error {
		dir, err := statedir.Open(cfg.StateDir)
		if err != nil {
			return err
		}
		return work(cmd, cfg, dir, args)
	})
}

func newLogger(cmd *cobra.Command, cfg config.Config) *slog.Logger {
	return slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), &slog.HandlerOptions{Level: cfg.LogLevel}))
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version",
		Example: `  screenrelay version`,
		Args:    cobra.NoArgs,
		Run: func(cmd *cobra.Command, _ []string) {
			fmt.Fprintln(cmd.OutOrStdout(), "screenrelay", cmd.Root().Version)
		},
	}
}
