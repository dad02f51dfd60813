package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/screenrelay/screenrelay/app/internal/config"
	"github.com/screenrelay/screenrelay/app/internal/history/recording"
	"github.com/screenrelay/screenrelay/app/internal/statedir"
	"github.com/screenrelay/screenrelay/app/internal/token"
	"github.com/screenrelay/screenrelay/internal/codec/fbs"
)

type recordFlags struct {
	fps      rate
	duration time.Duration
	force    bool
}

func recordCommand() *cobra.Command {
	flags := recordFlags{fps: recording.DefaultRate}
	cmd := &cobra.Command{
		Use:   "record NAME FILE",
		Short: "Record a screen",
		Long: `Record a screen that the relay serves, in the FBS format, until interrupted.
Nothing shown during a takeover is recorded. A FILE of - is standard output.`,
		Example: `  screenrelay record desk checkout.fbs --duration 5m
  screenrelay export checkout.fbs checkout.mp4`,
		Args: cobra.MatchAll(cobra.ExactArgs(2), func(_ *cobra.Command, args []string) error {
			if flags.duration < 0 {
				return errors.New("--duration cannot be negative")
			}
			return config.CheckScreenName(args[0])
		}),
		RunE: withState(flags.record),
	}
	cmd.Flags().Var(&flags.fps, "fps", "record at most `N` pictures a second")
	cmd.Flags().DurationVar(&flags.duration, "duration", 0, "stop after this `TIME`, such as 90s or 2h")
	cmd.Flags().BoolVar(&flags.force, "force", false, "replace FILE if it exists")
	return cmd
}

func (f *recordFlags) record(cmd *cobra.Command, _ config.Config, dir statedir.Dir, args []string) error {
	name, path := args[0], args[1]
	if err := checkReplaceable(path, f.force); err != nil {
		return err
	}
	ctx, stop := context.WithCancel(cmd.Context())
	defer stop()
	relay, err := localClient(dir, token.Grant{ID: "record", Role: token.Watch, Name: "Recorder"}, fbs.MaxDuration, noRelay(dir))
	if err != nil {
		return err
	}
	live, err := relay.Screen(name).Record(ctx, int(f.fps))
	if err != nil {
		return err
	}
	defer live.Close()
	out := cmd.OutOrStdout()
	if path != "-" {
		file, err := createPrivate(path)
		if err != nil {
			return err
		}
		defer file.Close()
		out = file
	}
	if f.duration > 0 {
		defer time.AfterFunc(f.duration, stop).Stop()
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "Recording %s; stop with Ctrl-C.\n", name)
	length, err := recording.Copy(ctx, out, live)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, fbs.ErrTorn) {
		err = errors.New("the relay stopped serving the screen")
	}
	if err != nil {
		return fmt.Errorf("the recording ends after %v: %w", tenths(length), err)
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "Recorded %v.\n", tenths(length))
	return nil
}

func tenths(d time.Duration) time.Duration { return d.Round(time.Second / 10) }

func checkReplaceable(path string, force bool) error {
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() > 0 && !force {
		return fmt.Errorf("%s exists; choose another name, or replace it with --force", path)
	}
	return nil
}

// createPrivate makes a file that only its owner can read, as befits the picture of a signed-in browser.
func createPrivate(path string) (*os.File, error) {
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		if err := os.Chmod(path, 0o600); err != nil {
			return nil, err
		}
	}
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
}

// rate is a flag for pictures a second.
type rate int

func (r *rate) Set(text string) error {
	n, err := recording.ParseRate(text)
	*r = rate(n)
	return err
}

func (r *rate) String() string { return strconv.Itoa(int(*r)) }
func (*rate) Type() string     { return "int" }
