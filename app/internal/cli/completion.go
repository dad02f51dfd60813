package cli

import (
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/screenrelay/screenrelay/app/internal/config"
	"github.com/screenrelay/screenrelay/app/internal/statedir"
)

var flagChoices = map[string][]string{
	"role":      {"watch", "control", "agent", "metrics"},
	"log-level": {"debug", "info", "warn", "error"},
	"placement": {"auto", "gateway", "terminal"},
	"backend":   {"local", "docker", "ssh", "singularity", "command"},
}

// addCompletion must follow SetOut, since cobra's command keeps the writer that it is made with.
func addCompletion(root *cobra.Command) {
	completeByUsage(root)
	root.InitDefaultCompletionCmd()
	cmd, _, _ := root.Find([]string{"completion"})
	cmd.Short = "Print a shell's completion script"
	cmd.Example = `  source <(screenrelay completion bash)
  screenrelay completion fish > ~/.config/fish/completions/screenrelay.fish`
	cmd.RunE = func(*cobra.Command, []string) error { return errors.New("choose bash, zsh, fish or powershell") }
}

// completeByUsage completes what the help of cmd, and of the commands below it, calls NAME, FILE or DIR.
func completeByUsage(cmd *cobra.Command) {
	operands := strings.Fields(strings.NewReplacer("[", "", "]", "").Replace(cmd.Use))[1:]
	if !cmd.HasSubCommands() {
		cmd.ValidArgsFunction = func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
			switch {
			case len(args) == 0 && slices.Index(operands, "NAME") == 0:
				return completeScreen(cmd, args, typed)
			case strings.Contains(cmd.Use, "FILE") || strings.Contains(cmd.Use, "COMMAND"):
				return nil, cobra.ShellCompDirectiveDefault
			}
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
	}
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		complete := cobra.FixedCompletions(flagChoices[flag.Name], cobra.ShellCompDirectiveNoFileComp)
		switch placeholder, _ := pflag.UnquoteUsage(flag); placeholder {
		case "NAME":
			complete = completeScreen
		case "FILE":
			return
		case "DIR", "HOME":
			complete = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
		}
		_ = cmd.RegisterFlagCompletionFunc(flag.Name, complete) // fails only for a flag that has one of its own
	})
	for _, below := range cmd.Commands() {
		completeByUsage(below)
	}
}

// completeScreen offers the screens in the settings and those that have been served or started.
func completeScreen(cmd *cobra.Command, _ []string, _ string) (names []string, _ cobra.ShellCompDirective) {
	cfg, err := config.Load(cmd.Flags())
	if err != nil {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	for _, screen := range cfg.Screens {
		names = append(names, screen.Name)
	}
	folders, _ := os.ReadDir(statedir.Dir(cfg.StateDir).Screen("")) // at first there is none
	for _, folder := range folders {
		names = append(names, folder.Name())
	}
	slices.Sort(names)
	return slices.Compact(names), cobra.ShellCompDirectiveNoFileComp
}
