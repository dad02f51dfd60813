package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/screenrelay/screenrelay/app/internal/config"
	"github.com/screenrelay/screenrelay/app/internal/server"
	"github.com/screenrelay/screenrelay/app/internal/statedir"
	"github.com/screenrelay/screenrelay/app/internal/token"
)

func (t *tokenRequest) checkVNC() error {
	switch {
	case !t.vnc:
	case t.link:
		return errors.New("--vnc prints a password, which no link can hold; leave out --link and --qr, or --vnc")
	case !token.Role(t.role).OpensViewer():
		return errors.New("--vnc needs --role watch or --role control")
	case t.grant.Screen == "":
		return errors.New("--vnc needs --screen NAME, since a VNC client's password picks its screen")
	}
	return nil
}

// printPassword keeps its advice on stderr, so that a script can read the password.
func printPassword(cmd *cobra.Command, cfg config.Config, dir statedir.Dir, password token.Credential) error {
	if _, err := fmt.Fprintln(cmd.OutOrStdout(), password.Text); err != nil {
		return err
	}
	advice := cmd.ErrOrStderr()
	if address := server.VNCAddress(cmd.Context(), cfg, dir); address != "" {
		fmt.Fprintf(advice, "Connect a VNC client to %s with this password.\n", address)
	} else {
		fmt.Fprintln(advice, "To use this password, start the relay with --vnc-listen ADDR, and connect a VNC client there.")
	}
	if password.Role == token.Control {
		fmt.Fprintln(advice, "Press Ctrl+Alt+Shift+Home in it to take over, and Ctrl+Alt+Shift+End to hand back.")
	}
	return nil
}
