package main

import (
	"fmt"
	"net/http"

	"github.com/spf13/cobra"

	"github.com/screenrelay/screenrelay/internal/api"
	"github.com/screenrelay/screenrelay/internal/config"
	"github.com/screenrelay/screenrelay/internal/screens"
	"github.com/screenrelay/screenrelay/internal/statedir"
)

func takeoverCommand() *cobra.Command {
	var request struct {
		Reason  string `json:"reason"`
		Private bool   `json:"private"`
	}
	cmd := &cobra.Command{
		Use:   "takeover [NAME]",
		Short: "Give control to a client of a screen's viewer.sock",
		Long: `Give control to the newest VNC client of a screen's viewer.sock, or to the next to connect,
and lock the bot out until "screenrelay handback". NAME defaults to the only screen, or to "default".`,
		Example: `  screenrelay takeover desk --reason 'signing in'
  vncviewer ~/.local/state/screenrelay/screens/desk/viewer.sock`,
		Args: optionalScreenName,
		RunE: changeControl("takeover", &request),
	}
	cmd.Flags().StringVar(&request.Reason, "reason", "", "`TEXT` that tells other viewers and the bot why")
	cmd.Flags().BoolVar(&request.Private, "private", false, "draw a curtain for all other viewers")
	return cmd
}

func handbackCommand() *cobra.Command {
	var request struct {
		Force bool `json:"force"`
	}
	cmd := &cobra.Command{
		Use:   "handback [NAME]",
		Short: "Return control to the bot",
		Long:  `Return control to the bot. NAME defaults to the only screen, or to "default".`,
		Example: `  screenrelay handback desk
  screenrelay handback desk --force`,
		Args: optionalScreenName,
		RunE: changeControl("handback", &request),
	}
	cmd.Flags().BoolVar(&request.Force, "force", false, "even if someone else holds control")
	return cmd
}

func optionalScreenName(cmd *cobra.Command, args []string) error {
	if len(args) == 1 {
		return config.CheckScreenName(args[0])
	}
	return cobra.MaximumNArgs(1)(cmd, args)
}

// changeControl goes through the running relay rather than the lease file, so
// that input has stopped and the clipboard is clear when the command ends.
func changeControl(route string, request any) func(*cobra.Command, []string) error {
	return withConfig(func(cmd *cobra.Command, cfg config.Config, args []string) error {
		dir, err := statedir.Open(cfg.StateDir)
		if err != nil {
			return err
		}
		client := api.Client{Dir: dir, Grant: screens.SocketGrant}
		name, err := chooseScreen(cmd, client, args)
		if err != nil {
			return err
		}
		var lease api.Lease
		if err := client.Call(cmd.Context(), http.MethodPost, "/api/v1/screens/"+name+"/"+route, request, &lease); err != nil {
			return err
		}
		holder := "the bot has"
		if lease.Holder == "human" {
			holder = "a client of " + dir.ViewerSocket(name) + " has"
		}
		_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s: %s control (epoch %d)\n", name, holder, lease.Epoch)
		return err
	})
}

func chooseScreen(cmd *cobra.Command, client api.Client, args []string) (string, error) {
	if len(args) == 1 {
		return args[0], nil
	}
	var all []struct{ Name string }
	err := client.Call(cmd.Context(), http.MethodGet, "/api/v1/screens", nil, &all)
	if len(all) == 1 {
		return all[0].Name, err
	}
	return "default", err
}
