package cli

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"

	"github.com/screenrelay/screenrelay/internal/rig"
)

func TestCompletion(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	save(t, filepath.Join(dir, "screens", "shopper", "lease.json"), "")
	settings := save(t, filepath.Join(dir, "config.yaml"), "screens:\n  desk:\n  shopper:")
	const words, files, folders = ":4", ":0", ":16" // cobra's directives
	for line, want := range map[string]string{
		"takeover":              "desk shopper " + words,
		"screen exec":           "desk shopper " + words,
		"takeover desk":         words,
		"record desk":           files,
		"export":                files,
		"token --screen":        "desk shopper " + words,
		"token --role":          "watch control agent metrics " + words,
		"serve --tls-cert":      files,
		"serve --state-dir":     folders,
		"screen stop --backend": "local docker ssh singularity command " + words,
	} {
		var stdout, stderr strings.Builder
		args := append([]string{cobra.ShellCompNoDescRequestCmd, "--state-dir", dir, "--config", settings}, strings.Fields(line)...)
		Run(t.Context(), "test", append(args, ""), &stdout, &stderr)
		if got := strings.Join(strings.Fields(stdout.String()), " "); got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

func TestEveryCommandHasExamplesThatParse(t *testing.T) {
	t.Setenv(tokenVariable, "as the example of mcp --url says")
	var check func(cmd *cobra.Command)
	check = func(cmd *cobra.Command) {
		if cmd.Example == "" && !cmd.Hidden {
			t.Errorf("%s has no example", cmd.CommandPath())
		}
		for line := range strings.Lines(cmd.Example) {
			_, arguments, found := strings.Cut(line, "  screenrelay ")
			if !found {
				continue
			}
			args, err := shellquote.Split(arguments)
			rig.Check(t, err)
			meant, args, err := rootCommand("test").Find(args)
			if err == nil {
				err = meant.ParseFlags(args)
			}
			if err == nil {
				err = meant.ValidateArgs(meant.Flags().Args())
			}
			if err != nil {
				t.Errorf("%s: %v", strings.TrimSpace(line), err)
			}
		}
		for _, below := range cmd.Commands() {
			check(below)
		}
	}
	check(rootCommand("test"))
}
