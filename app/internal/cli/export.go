package cli

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/screenrelay/screenrelay/app/internal/config"
	"github.com/screenrelay/screenrelay/app/internal/history/recording"
	"github.com/screenrelay/screenrelay/app/internal/history/video"
)

type exportFlags struct {
	video.Options
	force bool
}

func exportCommand() *cobra.Command {
	flags := exportFlags{Options: video.Options{FPS: recording.DefaultRate}}
	cmd := &cobra.Command{
		Use:   "export FILE... OUT",
		Short: "Make a video from recordings",
		Long: `Make one video from recordings, in the order given. A folder stands for its .fbs files.
OUT ends in .webm for VP8, in .avi for Motion JPEG, or in .mp4 for H.264, which needs ffmpeg.
If it ends in .fbs, it is a recording with the same pixels that any FBS player reads.`,
		Example: `  screenrelay export checkout.fbs checkout.webm
  screenrelay export ~/.local/state/screenrelay/screens/desk/recordings night.mp4 --skip-still --clock`,
		Args: cobra.MatchAll(cobra.MinimumNArgs(2), func(_ *cobra.Command, args []string) error {
			out := args[len(args)-1]
			if _, err := os.Lstat(out); err == nil && video.IsRecording(out) { // more likely, OUT was forgotten
				return fmt.Errorf("%s is a recording, which export never replaces: name a new .fbs file, or a .webm, .avi or .mp4", out)
			}
			return video.CheckName(out)
		}),
		RunE: withConfig(flags.export),
	}
	cmd.Flags().Var((*rate)(&flags.FPS), "fps", "`N` frames a second")
	cmd.Flags().BoolVar(&flags.SkipStill, "skip-still", false, "cut each still stretch to a second")
	cmd.Flags().BoolVar(&flags.Clock, "clock", false, "write the time of day in a corner")
	cmd.Flags().BoolVar(&flags.force, "force", false, "replace OUT if it is a video that exists")
	return cmd
}

func (f *exportFlags) export(cmd *cobra.Command, _ config.Config, args []string) error {
	out := args[len(args)-1]
	if video.IsRecording(out) && (f.Clock || cmd.Flags().Changed("fps")) {
		return fmt.Errorf("--clock and --fps are for videos: %s keeps every picture as it is", out)
	}
	recordings, err := findRecordings(args[:len(args)-1], out)
	if err != nil {
		return err
	}
	if err := checkReplaceable(out, f.force); err != nil {
		return err
	}
	progress := progress{out: cmd.ErrOrStderr()}
	f.Progress = progress.show
	result, err := video.Export(cmd.Context(), recordings, out, f.Options)
	progress.end()
	for _, path := range result.Torn {
		fmt.Fprintf(cmd.ErrOrStderr(), "%s is cut short; only its whole blocks count.\n", path)
	}
	if err != nil && result.Duration > 0 {
		return fmt.Errorf("%w; %s holds the %v before that", err, out, tenths(result.Duration))
	}
	if err == nil {
		_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s: %v, %dx%d\n", out, tenths(result.Duration), result.Size.X, result.Size.Y)
	}
	return err
}

func findRecordings(paths []string, out string) (recordings []string, err error) {
	outInfo, _ := os.Stat(out)
	for _, path := range paths {
		info, err := os.Stat(path)
		switch {
		case err != nil:
			return nil, err
		case os.SameFile(info, outInfo):
			return nil, fmt.Errorf("%s would be replaced by its own video", path)
		case info.Mode().IsRegular():
			recordings = append(recordings, path)
			continue
		case !info.IsDir():
			return nil, fmt.Errorf("%s is neither a file nor a folder; save the recording to a file first", path)
		}
		entries, err := os.ReadDir(path)
		if err != nil {
			return nil, err
		}
		before := len(recordings)
		for _, entry := range entries {
			if strings.HasSuffix(entry.Name(), ".fbs") {
				recordings = append(recordings, filepath.Join(path, entry.Name()))
			}
		}
		if len(recordings) == before {
			return nil, fmt.Errorf("%s holds no .fbs files", path)
		}
	}
	return recordings, nil
}

// progress rewrites one line on a terminal, and elsewhere prints one for each tenth.
type progress struct {
	out     io.Writer
	percent int
	midLine bool
}

func (p *progress) show(done, total time.Duration) {
	percent := int(100 * done / max(total, 1))
	if percent == p.percent {
		return
	}
	line := fmt.Sprintf("Exporting: %3d%%, %v of %v", percent, done.Round(time.Second), total.Round(time.Second))
	if file, ok := p.out.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		fmt.Fprint(p.out, "\r", line, "\x1b[K")
		p.midLine = true
	} else if percent/10 != p.percent/10 {
		fmt.Fprintln(p.out, line)
	}
	p.percent = percent
}

func (p *progress) end() {
	if p.midLine {
		fmt.Fprintln(p.out)
	}
}
