package cli

import (
	"cmp"
	"errors"
	"fmt"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/screenrelay/screenrelay/app/internal/token"
)

func listTokens(cmd *cobra.Command, authority *token.Authority, screen string) error {
	all, err := authority.List(screen)
	if err != nil {
		return err
	}
	table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ID\tKIND\tROLE\tSCREEN\tCREATED\tEXPIRES\tNAME")
	for _, t := range all {
		kind := "token"
		if t.VNC {
			kind = "vnc"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\t%s\n", t.ID, kind, t.Role, cmp.Or(t.Screen, "*"),
			t.Created.Format(time.RFC3339), t.Expires.Format(time.RFC3339), cmp.Or(t.Name, "-"))
	}
	return table.Flush()
}

// revokeTokens goes on after a failure, and names that by its place, since what was given may be a secret.
func revokeTokens(cmd *cobra.Command, authority *token.Authority, given []string) (failures error) {
	for i, which := range given {
		id, err := authority.Revoke(cmd.Context(), which)
		if err == nil {
			fmt.Fprintf(cmd.ErrOrStderr(), "The token %s is void.\n", id)
		} else if len(given) > 1 {
			err = fmt.Errorf("--revoke number %d: %w", i+1, err)
		}
		failures = errors.Join(failures, err)
	}
	return failures
}
