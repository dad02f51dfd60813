package devtools

import (
	"fmt"
	"regexp"
	"strings"
)

// besidePage commands are carried out by the browser, so a dialog does not block them.
var besidePage = regexp.MustCompile(`^(Browser\.|Storage\.|Network\.|IO\.|Page\.bringToFront)`)

// A dialog is an alert, confirm, prompt or beforeunload.
type dialog struct{ Type, Message, URL string }

// String leaves out the address's query and fragment, which may be secret.
func (d dialog) String() string {
	page := d.URL[:strings.IndexAny(d.URL+"#", "?#")]
	if d.Message == "" {
		return fmt.Sprintf("%s dialog of %.200q", d.Type, page)
	}
	return fmt.Sprintf("%s dialog %.200q of %.200q", d.Type, d.Message, page)
}

// tabWithDialogOver returns the tab whose dialog blocks a session's page, or nil.
func (h *Hub) tabWithDialogOver(s *session) *tab {
	own := h.tabOf(s)
	if own == nil || own.dialog.Type != "" {
		return own
	}
	for _, t := range h.tabs {
		if t.dialog.Type != "" && t.thread != "" && t.thread == own.thread {
			return t
		}
	}
	return nil
}

// dialogOver returns the type of the dialog that blocks a session's page, or "".
func (h *Hub) dialogOver(s *session) string {
	if t := h.tabWithDialogOver(s); t != nil {
		return t.dialog.Type
	}
	return ""
}

// behindDialog reports whether a command would wait in the browser for a dialog. It waits in the hub instead, since
// it would otherwise run when a person closes the dialog. A later command that closes the dialog takes it along.
func (h *Hub) behindDialog(s *session, c *Command) bool {
	if s.leaving > 0 || h.dialogOver(s) == "" {
		return false
	}
	_, matters := s.effectOf(c)
	return matters && !besidePage.MatchString(c.Method)
}

func closesDialog(c *Command) bool {
	if c.Method == "Page.navigate" {
		return !strings.HasPrefix(strings.ToLower(strings.TrimSpace(c.Text("url"))), "javascript:")
	}
	return navigates(c)
}

func (h *Hub) closeDialog(t *tab) {
	if t.dialog.Type == "" {
		return
	}
	if t.dialog = (dialog{}); t.stall == nil && !t.crashed {
		h.noteAnswering(t)
	}
	for _, other := range h.tabs {
		if other.stall != nil && other.thread == t.thread {
			h.expectAnswer(other) // the time behind the dialog does not count
		}
	}
	h.advanceAll()
}

// mayCloseUnknownDialog reports whether a command must wait until its tab shows that it has no dialog.
func (h *Hub) mayCloseUnknownDialog(s *session, c *Command) bool {
	t := h.tabOf(s)
	return t != nil && t.unheard && s.newcomer && closesDialog(c)
}

// awaitsPerson reports whether all that is due waits for a dialog, which the person may need keys to answer.
func (h *Hub) awaitsPerson(s *session) bool {
	dialog := h.dialogOver(s)
	return len(s.due) == s.count(func(e effect) bool {
		switch {
		case e.navigates:
			return dialog == "beforeunload" // it closes any other
		case dialog != "":
			return needsPage(e)
		}
		// A page that prints still runs scripts, but leaves input unanswered. Chromium does not say which page it is.
		return len(h.previews) > 0 && isInput(e) && e.probed
	})
}
