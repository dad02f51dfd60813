package cli

import (
	"bufio"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
)

func installCommand() *cobra.Command {
	var yes bool
	cmd := &cobra.Command{
		Use:     "install [NAME]",
		Short:   "Show and run the apt, dnf or pacman line for a desktop",
		Example: `  screenrelay screen install -y`,
		Args:    optionalScreenName,
		RunE: withDesktop(func(cmd *cobra.Command, m managed, _ []string) error {
			lacked, err := m.install(cmd, yes)
			if err != nil {
				return err
			}
			if lacks := m.Monitor.Lacks(); lacks != "" {
				return errors.New("the desktop is installed, but " + lacks)
			}
			outcome := map[bool]string{true: "installed", false: "everything is already installed"}[lacked]
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s: %s\n", m.name, outcome)
			return err
		}),
	}
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask first")
	return cmd
}

func (m managed) install(cmd *cobra.Command, agreed bool) (lacked bool, err error) {
	streams := streamsOf(cmd)
	streams.Out = streams.Err // it is a log
	return m.Installer.Install(cmd.Context(), streams, func(line string) error {
		fmt.Fprintln(streams.Err, "$", line)
		if agreed || confirm(cmd, "Run this?") {
			return nil
		}
		return errors.New("nothing was installed; answer y, or pass -y")
	})
}

func confirm(cmd *cobra.Command, question string) bool {
	fmt.Fprint(cmd.ErrOrStderr(), question, " [y/N] ")
	typed := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(cmd.InOrStdin()).ReadString('\n') // no answer is a no
		typed <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case answer := <-typed:
		return answer == "y" || answer == "yes"
	case <-cmd.Context().Done():
		return false
	}
}
