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
	"github.com/screenrelay/screenrelay/app/internal/typed"
	"github.com/screenrelay/screenrelay/client"
)

type mcpFlags struct {
	box    agent.Box
	url    string
	remote *remoteScreen // that url names
}

func mcpCommand() *cobra.Command {
	var flags mcpFlags
	cmd := &cobra.Command{
		Use:   "mcp [NAME]",
		Short: "Offer a screen's tools to an agent, as an MCP server on stdio",
		Long: `Offer a screen's tools to an agent, as an MCP server on standard input and output.
NAME defaults to the only screen, or to "default". It needs no token, but a relay must
be running ("screenrelay up"); either may start first.

With --url the relay may be on another machine. Put an agent token from there
("screenrelay token --role agent") in SCREENRELAY_TOKEN.`,
		Example: `  {"mcpServers": {"screen": {"command": "screenrelay", "args": ["mcp"]}}}
  screenrelay mcp --url https://relay.example.com/api/v1/screens/default/mcp`,
		Args: flags.check,
		RunE: func(cmd *cobra.Command, args []string) error {
			if flags.remote == nil {
				return withState(flags.serveLocal)(cmd, args)
			}
			if err := serveOnStdio(cmd, mcpserver.NewBridge(cmd.Root().Version, flags.remote.endpoint())); err != nil {
				return failure{err}
			}
			return nil
		},
	}
	cmd.Flags().IntVar(&flags.box.Width, "width", mcpserver.DefaultBox.Width, "shrink captures to at most this many `PIXELS` across; 0 for no limit")
	cmd.Flags().IntVar(&flags.box.Height, "height", mcpserver.DefaultBox.Height, "shrink captures to at most this many `PIXELS` down; 0 for no limit")
	cmd.Flags().StringVar(&flags.url, "url", "", "use the relay at this `URL`: its address, a screen's MCP address, or a link")
	return cmd
}

func (f *mcpFlags) check(cmd *cobra.Command, args []string) (err error) {
	if err := errors.Join(optionalScreenName(cmd, args), f.box.Check()); err != nil || !cmd.Flags().Changed("url") {
		return err
	}
	if f.remote, err = parseRemote(f.url, cmp.Or(args...), typed.Getenv(tokenVariable)); err != nil {
		return err
	}
	for _, side := range []string{"width", "height"} {
		if flag := cmd.Flag(side); flag.Changed {
			f.remote.query.Set(side, flag.Value.String())
		}
	}
	return nil
}

func (f *mcpFlags) serveLocal(cmd *cobra.Command, cfg config.Config, dir statedir.Dir, args []string) error {
	screen := &toolScreen{cmd: cmd, cfg: cfg, args: args, dir: dir}
	return serveOnStdio(cmd, mcpserver.New(mcpserver.Options{Version: cmd.Root().Version, Box: f.box, Screen: screen.find}))
}

func serveOnStdio(cmd *cobra.Command, tools *mcp.Server) error {
	if err := tools.Run(cmd.Context(), &mcp.StdioTransport{}); cmd.Context().Err() == nil {
		return err
	}
	return nil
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
	relay.HTTP.Transport = mcpserver.Marked(relay.HTTP.Transport)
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
