package cli

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/screenrelay/screenrelay/app/internal/config"
	"github.com/screenrelay/screenrelay/app/internal/statedir"
	"github.com/screenrelay/screenrelay/app/internal/token"
)

type tokenRequest struct {
	grant        token.Grant
	role, ttl    string
	link, rotate bool
	vnc, list    bool
	revoke       []string
	lasts        time.Duration // ttl, parsed
	printer      linkPrinter
}

func tokenCommand() *cobra.Command {
	var t tokenRequest
	cmd := &cobra.Command{
		Use:   "token --role ROLE",
		Short: "Make, list and void tokens, links and VNC passwords",
		Long: `Print a token, a link that holds one, or a VNC password that stands for one. List them, or void one.
No relay needs to be running.

Roles:
  watch    see screens and their state
  control  that, and take over, hand back, and start and stop desktops
  agent    capture and act, but not while a person holds control
  metrics  read /metrics
  admin    create and delete screens, and manage tokens and saved profiles`,
		Example: `  screenrelay token --role control --name Ada --link
  screenrelay token --role control --link --qr
  screenrelay token --role watch --screen desk --ttl 2h
  screenrelay token --vnc --role control --screen desk --name Ada
  screenrelay token --list
  screenrelay token --revoke ID
  screenrelay token --rotate`,
		Args:    flagsAlone,
		PreRunE: func(cmd *cobra.Command, _ []string) error { return t.check(cmd) },
		RunE:    withState(t.run),
	}
	flags := cmd.Flags()
	flags.StringVar(&t.role, "role", "", "`ROLE` of the bearer: watch, control, agent, metrics or admin")
	flags.StringVar(&t.grant.Screen, "screen", "", "limit the token to the screen `NAME`")
	flags.StringVar(&t.grant.Name, "name", "", "`WHO` bears it, as other viewers see")
	flags.StringVar(&t.ttl, "ttl", "30d", "how long it lasts: a `DURATION` such as 90m, 12h or 7d")
	flags.BoolVar(&t.link, "link", false, "print a link to the viewer")
	t.printer.addFlag(cmd)
	flags.BoolVar(&t.vnc, "vnc", false, "print a password for VNC clients of serve --vnc-listen; needs --screen")
	flags.BoolVar(&t.list, "list", false, "list the tokens and VNC passwords in force, or with --screen those limited to it")
	flags.StringArrayVar(&t.revoke, "revoke", nil, "void the token with this `ID`, and end its connections; also takes a token, a link or a VNC password")
	flags.BoolVar(&t.rotate, "rotate", false, "first void all earlier tokens and VNC passwords, and end their connections")
	config.AddFlags(flags, "public_url")
	return cmd
}

func (t *tokenRequest) check(cmd *cobra.Command) error {
	// An empty --screen, as from an unset variable, must not mean all screens.
	if cmd.Flags().Changed("screen") {
		if err := config.CheckScreenName(t.grant.Screen); err != nil {
			return err
		}
	}
	switch {
	case len(t.revoke) > 0:
		return refuseBeside(cmd, "revoke", "list", "screen")
	case t.list:
		return refuseBeside(cmd, "list")
	}
	t.link = t.link || t.printer.qr
	if err := t.checkVNC(); err != nil {
		return err
	}
	if t.role == "" {
		if t.rotate && !t.link {
			return nil
		}
		return errors.New("choose a --role: watch, control, agent, metrics or admin")
	}
	ttl, err := config.ParseTTL(t.ttl)
	if err != nil {
		return fmt.Errorf("--ttl: %w", err)
	}
	t.grant.Role, t.lasts = token.Role(t.role), ttl
	if err := t.grant.Check(); err != nil {
		return err
	}
	if t.link && !t.grant.Role.OpensViewer() {
		return errors.New("--link opens the viewer, which needs the role watch or control")
	}
	return nil
}

// refuseBeside refuses the flags that make a token, and others, which beside the chosen one would be ignored.
func refuseBeside(cmd *cobra.Command, chosen string, others ...string) error {
	for _, name := range append(others, "role", "name", "ttl", "link", "qr", "vnc", "rotate") {
		if cmd.Flags().Changed(name) {
			return fmt.Errorf("--%s does not go with --%s", chosen, name)
		}
	}
	return nil
}

func (t *tokenRequest) run(cmd *cobra.Command, cfg config.Config, dir statedir.Dir, _ []string) error {
	if t.rotate {
		if err := dir.RotateKey(); err != nil {
			return err
		}
		fmt.Fprintln(cmd.ErrOrStderr(), "All earlier tokens are void.")
	}
	switch {
	case t.list, len(t.revoke) > 0, t.vnc:
		return t.useList(cmd, cfg, dir)
	case t.role == "":
		return nil
	}
	text, err := issueToken(cmd, dir, t.grant, t.lasts)
	switch {
	case err != nil:
		return err
	case t.link:
		return t.printer.print(cmd, cfg, dir, t.grant.Screen, text)
	}
	_, err = fmt.Fprintln(cmd.OutOrStdout(), text)
	return err
}

// useList does what cannot be done without the list of tokens.
func (t *tokenRequest) useList(cmd *cobra.Command, cfg config.Config, dir statedir.Dir) error {
	authority, err := token.NewAuthority(dir)
	switch {
	case err != nil:
		return err
	case t.list:
		return listTokens(cmd, authority, t.grant.Screen)
	case len(t.revoke) > 0:
		return revokeTokens(cmd, authority, t.revoke)
	}
	password, err := authority.IssuePassword(cmd.Context(), t.grant, t.lasts)
	if err != nil {
		return err
	}
	return printPassword(cmd, cfg, dir, password)
}

// issueToken lists the token if it can. Reading the key is enough to make one, or a full disk would lock out
// the admin who could free it.
func issueToken(cmd *cobra.Command, dir statedir.Dir, grant token.Grant, ttl time.Duration) (string, error) {
	var listed token.Credential
	authority, whyNot := token.NewAuthority(dir)
	if whyNot == nil {
		listed, whyNot = authority.IssueListed(cmd.Context(), grant, ttl)
	}
	if whyNot == nil || cmd.Context().Err() != nil || dir.IsCreated(grant.Screen) { // which admits only listed ones
		return listed.Text, whyNot
	}
	grant.Expires = time.Now().Add(ttl)
	text, err := token.Unlisted(dir, grant)
	if err == nil {
		fmt.Fprintln(cmd.ErrOrStderr(), "This token works, but is not listed, so only its text or --rotate can void it:", whyNot)
	}
	return text, err
}
