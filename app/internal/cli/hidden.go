package cli

import (
	"github.com/spf13/cobra"

	"github.com/screenrelay/screenrelay/app/internal/desktop/chromium"
	"github.com/screenrelay/screenrelay/app/internal/desktop/host"
	"github.com/screenrelay/screenrelay/app/internal/desktop/kube"
	"github.com/screenrelay/screenrelay/app/internal/desktop/session"
)

// hiddenCommands are those with which the program runs itself. They read no settings.
func hiddenCommands() []*cobra.Command {
	hidden := func(use string, minArgs int, run func(cmd *cobra.Command, args []string) error) *cobra.Command {
		return &cobra.Command{
			Use: use, Hidden: true, DisableFlagParsing: true, Args: cobra.MinimumNArgs(minArgs),
			RunE: func(cmd *cobra.Command, args []string) error {
				if err := run(cmd, args); err != nil {
					return failure{err}
				}
				return nil
			},
		}
	}
	return []*cobra.Command{
		hidden(session.KeeperCommand+" TITLE GEOMETRY", 2, func(_ *cobra.Command, args []string) error {
			return session.Keep(args[0], args[1])
		}),
		hidden(chromium.KeeperCommand+" PROFILE MODE [ARGUMENT]...", 2, func(cmd *cobra.Command, args []string) error {
			return chromium.Profile(args[0]).Keep(cmd.Context(), args[1], args[2:])
		}),
		hidden(host.JailCommand, 0, func(cmd *cobra.Command, _ []string) error {
			return host.ResideInJail(cmd.Context())
		}),
		hidden(host.VisitCommand, 0, func(cmd *cobra.Command, _ []string) error {
			return host.AnswerInJail(cmd.Context())
		}),
		hidden(kube.Command+" DIR", 1, func(cmd *cobra.Command, args []string) error {
			listener, err := kube.Listen()
			if err != nil {
				return err
			}
			return host.Reside(cmd.Context(), args[0], listener)
		}),
		hidden(host.HelperCommand+" DIR VERB [ARGUMENT]...", 2, func(cmd *cobra.Command, args []string) error {
			return passOnExit(host.RunHelper(cmd.Context(), args[0], args[1], args[2:], streamsOf(cmd)))
		}),
	}
}
