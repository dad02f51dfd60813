package jail

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
)

// A program inside can nest folders deeper than any path reaches, and take its own rights to them away. GNU's chown,
// chmod and rm cope with both, and follow no link that they find.

// furnish makes the folders that the inside may write, and gives them to its account.
func (j Jail) furnish() error {
	if err := os.MkdirAll(j.Dir, 0o700); err != nil {
		return err
	}
	return errors.Join(handOver(j.file(desktopFolder)), handOver(j.file(homeFolder)), handOver(j.Profile))
}

// handOver goes through a folder only if its owner shows that someone else has had it.
func handOver(folder string) error {
	if folder == "" {
		return nil
	}
	if err := errors.Join(os.MkdirAll(folder, 0o700), os.Chmod(folder, 0o700)); err != nil {
		return err
	}
	info, err := os.Stat(folder)
	if uid, gid := account(); err == nil && int(info.Sys().(*syscall.Stat_t).Uid) != uid {
		return runTool(context.Background(), "chown", "-hR", fmt.Sprintf("+%d:+%d", uid, gid), "--", folder) // which takes the top last
	}
	return err
}

// Remove erases a directory that a jail has had, whatever it made of it. Nothing may be running there.
func Remove(ctx context.Context, dir string) error {
	if runTool(ctx, "rm", "-rf", "--", dir) == nil {
		return nil
	}
	_ = runTool(ctx, "chmod", "-R", "u+rwX", "--", dir) // a failure shows in the removal
	return runTool(ctx, "rm", "-rf", "--", dir)
}

func runTool(ctx context.Context, name string, args ...string) error {
	said := &firstWords{}
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Stderr = said
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("%s: %w: %q", name, err, said)
	}
	return nil
}

// firstWords keeps the beginning of what a program says.
type firstWords struct{ text []byte }

func (w *firstWords) Write(p []byte) (int, error) {
	const kept = 500
	w.text = append(w.text, p[:min(len(p), kept-len(w.text))]...)
	return len(p), nil
}

func (w *firstWords) String() string { return strings.Join(strings.Fields(string(w.text)), " ") }
