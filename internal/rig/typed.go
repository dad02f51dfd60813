package rig

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// KeySink is an xterm that fills the display and keeps every byte typed into it. Return arrives as "\r".
type KeySink struct {
	tb   TB
	file string
}

// StartKeySink opens one, and gives it the keyboard.
func (d *Display) StartKeySink() *KeySink {
	d.tb.Helper()
	sink := &KeySink{tb: d.tb, file: filepath.Join(Dir(d.tb), "typed")}
	d.Start("xterm", "-u8", "-T", "key sink", "-geometry", "200x80+0+0", "-e", "sh", "-c", `stty raw -echo; exec cat > "$0"`, sink.file)
	d.Run("xdotool", "windowfocus", "--sync", d.WaitWindow("key sink"))
	Retry(d.tb, "the key sink to listen", func() error {
		_, err := os.Stat(sink.file)
		return err
	})
	return sink
}

// Expect waits for as many bytes as want has, and fails unless all that was ever typed is want.
func (s *KeySink) Expect(want string) {
	s.tb.Helper()
	var got string
	Retry(s.tb, "typed text", func() error {
		if got = s.Typed(); len(got) < len(want) && strings.HasPrefix(want, got) {
			return fmt.Errorf("got %q, want %q", got, want)
		}
		return nil
	})
	if got != want {
		s.tb.Fatalf("typed %q, want %q", got, want)
	}
}

// Typed returns what has arrived so far.
func (s *KeySink) Typed() string {
	s.tb.Helper()
	data, err := os.ReadFile(s.file)
	Check(s.tb, err)
	return string(data)
}

// Selection returns the text of "clipboard" or "primary", which is empty if nobody owns it.
func (d *Display) Selection(name string) string {
	text, _ := d.Command("xclip", "-out", "-selection", name).Output() // xclip fails when there is no owner
	return string(text)
}

// SetSelection has a program offer text as "clipboard" or "primary", until another takes its place.
func (d *Display) SetSelection(name, text string) {
	d.tb.Helper()
	cmd := d.Command("xclip", "-quiet", "-selection", name)
	cmd.Stdin = strings.NewReader(text)
	Start(d.tb, cmd)
	Eventually(d.tb, "the selection to be offered", func() bool { return d.Selection(name) == text })
}
