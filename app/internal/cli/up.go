package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/screenrelay/screenrelay/app/internal/config"
	"github.com/screenrelay/screenrelay/app/internal/server"
	"github.com/screenrelay/screenrelay/app/internal/statedir"
	"github.com/screenrelay/screenrelay/app/internal/token"
	"github.com/screenrelay/screenrelay/client"
)

func upCommand() *cobra.Command {
	var install bool
	var printer linkPrinter
	cmd := &cobra.Command{
		Use:   "up [NAME]",
		Short: "Start a desktop, serve it, and print a link that opens it",
		Long: `Start a screen's desktop unless it runs, serve, and print a link that can take control.
If a relay already serves from the state directory, the link is to that one.
The desktop goes on after an interrupt; "screenrelay screen stop" ends it.`,
		Example: `  screenrelay up --install
  screenrelay up --qr --public-url https://bots.example.com
  screenrelay up shopper --geometry 1280x800`,
		Args: optionalScreenName,
		RunE: withDesktop(func(cmd *cobra.Command, m managed, _ []string) error {
			if install {
				if err := m.installForStart(cmd); err != nil {
					return err
				}
			}
			if err := m.Start(cmd.Context()); err != nil {
				return err
			}
			m.tell(cmd.ErrOrStderr())
			return m.serve(cmd, printer)
		}),
	}
	cmd.Flags().BoolVar(&install, "install", false, "first install what the desktop lacks")
	printer.addFlag(cmd)
	config.AddServeFlags(cmd.Flags())
	return cmd
}

// installForStart fails only if the desktop cannot start, which it can without fonts or a browser.
func (m managed) installForStart(cmd *cobra.Command) error {
	_, err := m.install(cmd, true)
	state := m.Monitor.Status().State
	if err == nil || cmd.Context().Err() != nil || state != client.DesktopOff && state != client.DesktopRunning {
		return err
	}
	_, err = fmt.Fprintf(cmd.ErrOrStderr(), "%s: %v\n", m.name, err)
	return err
}

func (m managed) serve(cmd *cobra.Command, printer linkPrinter) error {
	cfg, log, grant := m.cfg, newLogger(cmd, m.cfg), token.Grant{Role: token.Control}
	printLink := func() error {
		text, err := issueToken(cmd, m.dir, grant, token.DefaultTTL)
		if err != nil {
			return err
		}
		return printer.print(cmd, m.cfg, m.dir, m.name, text)
	}
	if m.dir.IsCreated(m.name) {
		grant.Screen = m.name // a link to one customer's screen must open no other's
	} else {
		others := slices.DeleteFunc(slices.Clone(cfg.Screens), func(s config.Screen) bool { return s.Name == m.name })
		cfg.Screens = append([]config.Screen{cfg.Screen(m.name)}, others...)
	}
	err := server.Run(cmd.Context(), cfg, log, func(url string) {
		log.Info("serving", "url", url)
		if err := printLink(); err != nil {
			log.Error("cannot print the link", "err", err)
		}
	})
	if errors.Is(err, statedir.ErrTaken) {
		log.Info("a relay already serves from the state directory")
		warnIfOutdated(cmd, cfg, m.dir)
		if cfg.VNCListen != "" && m.dir.LastServing().VNC == "" {
			log.Warn("that relay has no port for VNC clients; restart it with --vnc-listen")
		}
		return printLink()
	}
	if err == nil {
		log.Info("the desktop goes on; `screenrelay screen stop " + m.name + "` ends it")
	}
	return err
}
