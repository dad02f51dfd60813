package main

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"github.com/screenrelay/screenrelay/internal/agent"
	"github.com/screenrelay/screenrelay/internal/api"
	"github.com/screenrelay/screenrelay/internal/config"
	"github.com/screenrelay/screenrelay/internal/mcpserver"
	"github.com/screenrelay/screenrelay/internal/statedir"
	"github.com/screenrelay/screenrelay/internal/token"
)

func mcpCommand() *cobra.Command {
	var box agent.Box
	cmd := &cobra.Command{
		Use:   "mcp [NAME]",
		Short: "Offer a screen's tools to an agent, as an MCP server on stdio",
		Long: `Offer a screen's tools to an agent, as an MCP server on standard input and output.
NAME defaults to the only screen, or to "default". It needs no token.`,
		Example: `  {"mcpServers": {"screen": {"command": "screenrelay", "args": ["mcp"]}}}`,
		Args: func(cmd *cobra.Command, args []string) error {
			return errors.Join(optionalScreenName(cmd, args), box.Check())
		},
		RunE: withConfig(func(cmd *cobra.Command, cfg config.Config, args []string) error {
			dir, err := statedir.Open(cfg.StateDir)
			if err != nil {
				return err
			}
			screen := &toolScreen{cmd: cmd, args: args, client: api.Client{Dir: dir, Grant: token.Grant{Role: token.Agent}, Timeout: time.Hour}}
			tools := mcpserver.New(mcpserver.Options{Version: version(), Box: box, Call: screen.call})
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
	cmd    *cobra.Command
	client api.Client

	mu   sync.Mutex
	args []string // the screen's name, from the first time that it is known
}

func (t *toolScreen) call(ctx context.Context, method, route string, body, answer any) error {
	name, err := t.name()
	if err != nil {
		return err
	}
	return t.client.Call(ctx, method, "/api/v1/screens/"+name+route, body, answer)
}

func (t *toolScreen) name() (string, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	name, err := chooseScreen(t.cmd, t.client, t.args)
	if err == nil {
		t.args = []string{name}
	}
	return name, err
}
