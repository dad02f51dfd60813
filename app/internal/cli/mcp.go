package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/kballard/go-shellquote"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"github.com/screenrelay/screenrelay/app/internal/agent"
	"github.com/screenrelay/screenrelay/app/internal/agent/mcpserver"
	"github.com/screenrelay/screenrelay/app/internal/config"
	"github.com/screenrelay/screenrelay/app/internal/statedir"
	"github.com/screenrelay/screenrelay/app/internal/token"
	"github.com/screenrelay/screenrelay/client"
)

func mcpCommand() *cobra.Command {
	var box agent.Box
	cmd := &cobra.Command{
		Use:   "mcp [NAME]",
		Short: "Offer a screen's tools to an agent, as an MCP server on stdio",
		Long: `Offer a screen's tools to an agent, as an MCP server on standard input and output.
NAME defaults to the only screen, or to "default". It needs no token, but a relay must
be running ("screenrelay up"); either may start first.`,
		Example: `  {"mcpServers": {"screen": {"command": "screenrelay", "args": ["mcp"]}}}`,
		Args: func(cmd *cobra.Command, args []string) error {
			return errors.Join(optionalScreenName(cmd, args), box.Check())
		},
		RunE: withState(func(cmd *cobra.Command, cfg config.Config, dir statedir.Dir, args []string) error {
			screen := &toolScreen{cmd: cmd, cfg: cfg, args: args, dir: dir}
			tools := mcpserver.New(mcpserver.Options{Version: cmd.Root().Version, Box: box, Screen: screen.find})
			if err := tools.Run(cmd.Context(), &mcp.StdioTransport{}); cmd.Context().Err() == nil {
				return err
			}
			return nil
		}),
	}
	cmd.Flags().IntVar(&box.Width, "width", 1280, "shrink captures to at most this many `PIXELS` across; 0 for no limit")
	cmd.Flags().IntVar(&box.Height, "height", 800, "shrink captures to at most this many `PIXELS` down; 0 for no limit")
	return cmd
}

// toolScreen finds the relay at each call, so that either may start first.
type toolScreen struct {
	cmd *cobra.Command
	cfg config.Config
	dir statedir.Dir

	mu   sync.Mutex
	args []string // the screen's name, from the first time that it is known
}

func (t *toolScreen) find(ctx context.Context) (client.Screen, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	absent := fmt.Errorf("no_relay: no relay is serving from %s. Have the user run `%s` and leave it running, then call again; "+
		"this server needs no restart. If a relay is running, give this server its --state-dir", t.dir, t.remedy())
	relay, err := localClient(t.dir, token.Grant{Role: token.Agent}, time.Hour, absent)
	if err != nil {
		return client.Screen{}, err
	}
	name, err := chooseScreen(ctx, relay, t.args)
	if err == nil {
		t.args = []string{name}
	}
	return relay.Screen(name), err
}

// remedy is the command that serves the screen with this server's own settings.
func (t *toolScreen) remedy() string {
	name := cmp.Or(cmp.Or(t.args...), config.DefaultScreen)
	if len(t.cmd.Flags().Args()) == 0 && len(t.cfg.Screens) == 1 {
		name = t.cfg.Screens[0].Name
	}
	words := []string{"screenrelay", "up", name}
	if t.cfg.Screen(name).Source != "" || t.cfg.Hermes != "" {
		words = []string{"screenrelay", "serve"}
	}
	if file := config.NamedFile(t.cmd.Flags()); file != "" {
		words = append(words, "--config", file)
	}
	return shellquote.Join(append(words, "--state-dir", t.cfg.StateDir)...)
}
