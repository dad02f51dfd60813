package stock

import (
	"github.com/screenrelay/screenrelay/relay"
	"github.com/screenrelay/screenrelay/rfb"
)

// bell is the whole Bell message, RFC 6143 §7.6.3.
var bell = []byte{2}

func (s *session) clipboard(m rfb.ClipboardMessage) error {
	switch m.Action {
	case rfb.ClipboardPlain:
		return s.input(relay.Clipboard(m.Text))
	case rfb.ClipboardNotify:
		s.offered = m.HasText
		return s.fetchClipboard()
	case rfb.ClipboardProvide:
		if m.HasText {
			s.send(relay.Clipboard(m.Text))
		}
		s.flush()
	case rfb.ClipboardPeek, rfb.ClipboardRequest:
		return s.answerClipboard(m.Action)
	case rfb.ClipboardCaps:
	}
	return nil
}

// fetchClipboard asks for the text that the viewer has announced. A watcher's text stays with the watcher.
func (s *session) fetchClipboard() error {
	if !s.offered || !s.viewer.InControl() {
		return nil
	}
	s.offered = false
	s.awaitPaste()
	return s.write(rfb.AppendClipboardRequest(nil))
}

func (s *session) answerClipboard(asked rfb.ClipboardAction) error {
	inControl := s.viewer.InControl()
	s.mu.Lock()
	defer s.mu.Unlock()
	if !inControl {
		s.copied = ""
	}
	if asked == rfb.ClipboardRequest && s.copied != "" {
		return s.writeLocked(rfb.AppendClipboardProvide(nil, s.copied))
	}
	return s.writeLocked(rfb.AppendClipboardNotify(nil, s.copied != ""))
}

func (s *session) writeNotice(notice relay.Notice) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case notice.Err != nil:
		return s.writeLocked(bell)
	case notice.Clipboard == "": // RFB carries only text
		return nil
	case s.can.clipboard:
		s.copied = notice.Clipboard
		return s.writeLocked(rfb.AppendClipboardNotify(nil, s.copied != ""))
	}
	return s.writeLocked(rfb.AppendClipboardPlain(nil, notice.Clipboard))
}

// offerInputLocked enables the input extensions that the viewer has just listed, if it may ever take control.
func (s *session) offerInputLocked(before abilities) error {
	if s.viewer.Notices() == nil {
		return nil
	}
	if s.can.scancodes && !before.scancodes {
		s.owesScancodes = true
		s.feed.Wake()
	}
	if s.can.clipboard && !before.clipboard {
		return s.writeLocked(rfb.AppendClipboardCaps(nil))
	}
	return nil
}
