package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"

	"github.com/spf13/cobra"

	"github.com/screenrelay/screenrelay/app/internal/config"
	"github.com/screenrelay/screenrelay/app/internal/desktop"
	"github.com/screenrelay/screenrelay/app/internal/desktop/host"
	"github.com/screenrelay/screenrelay/app/internal/service"
	"github.com/screenrelay/screenrelay/app/internal/statedir"
	"github.com/screenrelay/screenrelay/client"
)

func screenCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "screen",
		Short: "Start, stop and install a screen's desktop",
		Long: `Start, stop and install a screen's desktop. No relay needs to be running; one that is
serves the screen at once. NAME defaults to "default".`,
		Example: `  screenrelay screen install
  screenrelay screen start shopper
  screenrelay screen exec shopper -- xfce4-terminal`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return errors.New("choose start, stop, status, install or exec") },
	}
	cmd.AddCommand(startCommand(), stopCommand(), statusCommand(), installCommand(), execCommand())
	config.AddFlags(cmd.PersistentFlags(), "placement", "backend", "sandbox", "min_free_memory_mb")
	return cmd
}

// refuseDesktopFlags is for a created screen, which would ignore them.
func refuseDesktopFlags(cmd *cobra.Command) error {
	for _, name := range []string{"geometry", "placement", "backend", "sandbox", "min-free-memory-mb"} {
		if cmd.Flags().Changed(name) {
			return fmt.Errorf("the screen was created over HTTP, and keeps the settings that it was created with; leave out --%s", name)
		}
	}
	return nil
}

// managed is the desktop that a command names.
type managed struct {
	*desktop.Desktop
	name string
	dir  statedir.Dir
	cfg  config.Config
}

func withDesktop(work func(cmd *cobra.Command, m managed, args []string) error) func(*cobra.Command, []string) error {
	return withState(func(cmd *cobra.Command, cfg config.Config, dir statedir.Dir, args []string) error {
		m := managed{name: config.DefaultScreen, cfg: cfg, dir: dir}
		if len(args) > 0 {
			m.name = args[0]
		}
		adopt := cmd.Name() == "exec" // which may start it again, and must not move it out of a sandbox
		settings, err := service.Settings(dir, cfg, m.name)
		if err == nil && dir.IsCreated(m.name) && cmd.Name() != "up" { // whose flags are the relay's too
			err = refuseDesktopFlags(cmd)
		}
		if err == nil {
			m.Desktop, err = desktop.New(dir, settings, adopt)
		}
		if err == nil {
			err = work(cmd, m, args)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", m.name, err)
		}
		return nil
	})
}

// tell prints the status last known.
func (m managed) tell(out io.Writer) {
	status := m.Monitor.Status()
	line := fmt.Sprintf("%s: %s", m.name, status.State)
	if status.Display != "" {
		line += " on display " + status.Display
	}
	if status.Backend != "local" {
		line += " (" + status.Backend + ")"
	}
	if status.Message != "" {
		line += ": " + status.Message
	}
	fmt.Fprintln(out, line)
	if status.Install != "" {
		fmt.Fprintln(out, "To install what is missing:", status.Install)
	}
}

func startCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "start [NAME]",
		Short: "Start the desktop, unless it runs",
		Example: `  screenrelay screen start
  screenrelay screen start shopper --geometry 1280x800`,
		Args: optionalScreenName,
		RunE: withDesktop(func(cmd *cobra.Command, m managed, _ []string) error {
			if err := m.Start(cmd.Context()); err != nil {
				return err
			}
			m.tell(cmd.OutOrStdout())
			return nil
		}),
	}
	config.AddFlags(cmd.Flags(), "geometry")
	return cmd
}

func stopCommand() *cobra.Command {
	var force bool
	cmd := &cobra.Command{
		Use:   "stop [NAME]",
		Short: "Stop the desktop and all that runs on it",
		Example: `  screenrelay screen stop
  screenrelay screen stop shopper --force`,
		Args: optionalScreenName,
		RunE: withDesktop(func(cmd *cobra.Command, m managed, _ []string) error {
			if err := m.checkExists(cmd.Context()); err != nil {
				return err
			}
			if err := m.Stop(cmd.Context(), desktop.Stopper{Name: "Someone at the command line", Override: client.Override{Force: force}}); err != nil {
				return err
			}
			_, err := fmt.Fprintf(cmd.OutOrStdout(), "%s: off\n", m.name)
			return err
		}),
	}
	cmd.Flags().BoolVar(&force, "force", false, "even while a human holds control, which then returns to the bot")
	return cmd
}

// checkExists keeps a mistyped name from passing for a desktop that is off.
func (m managed) checkExists(ctx context.Context) error {
	names := slices.Concat(desktop.Known(m.dir), service.Names(m.dir), []string{config.DefaultScreen})
	for _, screen := range m.cfg.Screens {
		if screen.Source == "" {
			names = append(names, screen.Name)
		}
	}
	if slices.Contains(names, m.name) || m.Monitor.Refresh(ctx).State == client.DesktopRunning {
		return nil
	}
	slices.Sort(names)
	return fmt.Errorf("no desktop has this name; the desktops are %q", slices.Compact(names))
}

func statusCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "status [NAME]",
		Short:   "Say whether the desktop runs, and exit with 1 unless it does",
		Example: `  screenrelay screen status shopper --json`,
		Args:    optionalScreenName,
		RunE: withDesktop(func(cmd *cobra.Command, m managed, _ []string) (err error) {
			status := m.Monitor.Refresh(cmd.Context())
			running := status.State == client.DesktopRunning
			if asJSON {
				err = json.NewEncoder(cmd.OutOrStdout()).Encode(struct {
					Name    string `json:"name"`
					Running bool   `json:"running"`
					client.Desktop
				}{m.name, running, status})
			} else {
				m.tell(cmd.OutOrStdout())
			}
			if err == nil && !running {
				return exitStatus(exitFailed)
			}
			return err
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print a JSON object")
	return cmd
}

func execCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "exec NAME -- COMMAND...",
		Short:   "Run a program on the desktop, and exit as it does",
		Example: `  screenrelay screen exec default -- xfce4-terminal`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) < 2 || cmd.ArgsLenAtDash() == 0 {
				return errors.New("name a screen and a command: screen exec NAME -- COMMAND")
			}
			return config.CheckScreenName(args[0])
		},
		RunE: withDesktop(func(cmd *cobra.Command, m managed, args []string) error {
			return passOnExit(m.Exec(cmd.Context(), args[1:], streamsOf(cmd)))
		}),
	}
}

func streamsOf(cmd *cobra.Command) host.Streams {
	return host.Streams{In: cmd.InOrStdin(), Out: cmd.OutOrStdout(), Err: cmd.ErrOrStderr()}
}

// passOnExit turns a program's failure into the status that a shell would give it.
func passOnExit(err error) error {
	if status, ok := errors.AsType[host.ExitStatus](err); ok {
		return exitStatus(status)
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exitStatus(host.ExitStatusOf(exit.ProcessState))
	}
	return err
}
