package builtin

import (
	"bytes"
	"image"
	"log/slog"
	"testing"

	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/rig/scripted"
	"github.com/screenrelay/screenrelay/relay"
)

// FuzzSession gives a session messages, one to a line. A watcher's must leave the lease alone.
func FuzzSession(f *testing.F) {
	for _, seed := range []string{
		"\x02\x00\x00\x00\x01\x00\n\x20\x00\x00\x00\x00\x00\x00\x01\x00",
		`![{"n": 2, "epoch": 1, "do": "key", "keysym": 99, "modifiers": 2}]` + "\n" + `![{"n": 1, "do": "takeover", "reason": "2FA", "private": true}]`,
		`![{"n": 1, "do": "press", "button": 2, "x": -3, "y": 99999}, {"n": 2, "do": "text", "text": "é\u0000"}, {"n": 3, "do": "letgo"}]`,
		`![{"n": 1, "do": "hide"}, {"n": 2, "do": "clipboard", "text": "x"}, {"n": 3, "do": "handback", "force": true}, {"n": 4, "do": "show"}]`,
		`![{"n": 4294967295}, null, {}]`,
	} {
		f.Add(false, []byte(seed))
		f.Add(true, []byte(seed))
	}
	desktop := scripted.New(image.Pt(64, 64))
	f.Cleanup(desktop.Close)
	screen, err := relay.Open(relay.Config{Dial: desktop.Dial, LeaseDir: f.TempDir(), Logger: slog.New(slog.DiscardHandler)})
	rig.Check(f, err)
	f.Cleanup(func() { _ = screen.Close() })
	f.Fuzz(func(t *testing.T, mayControl bool, messages []byte) {
		who, before := relay.ViewerConfig{ID: "fuzzer", MayControl: mayControl}, screen.Lease()
		viewer, err := screen.Join(who)
		rig.Check(t, err)
		defer viewer.Leave()
		s := Open(t.Context(), screen, viewer, who, "")
		s.pictures.Next()
		for message := range bytes.SplitSeq(messages, []byte("\n")) {
			if s.Receive(message) != nil {
				break
			}
			s.drain(t.Context())
		}
		if len(s.inbox.waiting) > maxWaitingEvents || s.inbox.text < 0 || s.inbox.text > maxWaitingText {
			t.Errorf("%d events of %d bytes wait", len(s.inbox.waiting), s.inbox.text)
		}
		if after := screen.Lease(); !mayControl && after != before {
			t.Errorf("a watcher changed %+v to %+v", before, after)
		}
	})
}
