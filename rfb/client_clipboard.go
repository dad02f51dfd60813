package rfb

import (
	"strings"
	"sync/atomic"
)

const clientCutText = byte(MessageClipboard)

// clientClipboard is the client's state in the extended clipboard's exchanges.
type clientClipboard struct {
	extended atomic.Bool            // the server has sent its caps
	provide  atomic.Pointer[[]byte] // our text as a message; nil once the server has newer
}

// SendClipboard puts text on the server's clipboard.
//
// Until [Client.Receive] has seen the server take up
// [EncodingExtendedClipboard], text beyond Latin-1 fails with [ErrUnsupported].
// After that, each line ending counts as two bytes towards [MaxClipboard] and a
// terminator as one, because Xvnc counts so and drops the excess without a word.
func (c *Client) SendClipboard(text string) error {
	if len(text) > MaxClipboard {
		return named(tooLarge("clipboard text", int64(len(text)), MaxClipboard))
	}
	if !c.clipboard.extended.Load() {
		if strings.ContainsFunc(text, beyondLatin1) {
			return named(unsupported("text beyond Latin-1 on this server's clipboard"))
		}
		return c.out.send(appendPlainText(nil, clientCutText, text))
	}
	wire := wireText(text)
	if len(wire) > MaxClipboard {
		return named(tooLarge("encoded clipboard text", int64(len(wire)), MaxClipboard))
	}
	provide := appendProvide(nil, clientCutText, wire)
	c.clipboard.provide.Store(&provide)
	// Providing at once puts the text ahead of the keys that may paste it.
	return c.out.send(append(appendAction(nil, clientCutText, ClipboardNotify, true, nil), provide...))
}

// readCutText reads ServerCutText, §7.6.4.
func (c *Client) readCutText() Event {
	m, unread, oversize := c.in.cutText()
	if oversize != nil {
		c.in.skip(unread)
		return ClipboardTooLarge{Err: named(oversize)}
	}
	switch ours := c.clipboard.provide.Load(); m.Action {
	case ClipboardCaps:
		c.answer(appendCaps(nil, clientCutText))
		c.clipboard.extended.Store(m.HasText)
	case ClipboardPeek:
		c.answer(appendAction(nil, clientCutText, ClipboardNotify, ours != nil, nil))
	case ClipboardRequest:
		if m.HasText && ours != nil {
			c.answer(*ours)
		}
	case ClipboardNotify:
		if m.HasText {
			c.clipboard.provide.CompareAndSwap(ours, nil)
			c.answer(appendAction(nil, clientCutText, ClipboardRequest, true, nil))
		}
	case ClipboardPlain, ClipboardProvide:
		if m.HasText {
			return Clipboard{Text: m.Text}
		}
	}
	return nil
}
