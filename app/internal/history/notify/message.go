package notify

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/screenrelay/screenrelay/client"
)

// A message is an event as a person reads it.
type message struct {
	title  string // our words and the screen's name
	detail string // may hold anyone's words, so it is inert; never empty
	links  []link // the first is the main one
}

type link struct{ label, url string }

// urgent reports whether the bot stands still until a person reads of the event.
func urgent(t client.EventType) bool {
	return t == client.HelpRequested || t == client.HelpRenewed || t == client.ControlUnattended
}

const openScreen = "Open the screen"

func compose(n notice) message {
	title, detail := words(n.Event)
	m, label := message{title: title, detail: cmp.Or(inert(detail), "No reason was given.")}, openScreen
	switch asks := n.Type == client.HelpRequested || n.Type == client.HelpRenewed; {
	case asks && n.URL != "":
		label = "Help the bot"
	case asks:
		m.title = "The bot asked for help earlier; that link has ended"
	case n.Type == client.ControlUnattended && n.URL == "":
		m.title, m.detail = "The bot was locked out earlier", "That takeover has ended."
	case n.Type == testEvent:
		label = "Open the relay"
	case n.LiveURL != "":
		label = "See what happened"
	}
	m.links = slices.DeleteFunc([]link{{label, n.URL}, {openScreen, n.LiveURL}}, func(l link) bool { return l.url == "" })
	if n.Screen != "" {
		m.title = n.Screen + ": " + m.title
	}
	return m
}

var (
	stuckReasons = map[string]string{"no_effect": "Its actions change nothing.", "cycle": "It keeps returning to the same pictures."}
	outcomes     = map[client.HelpOutcome]string{
		client.Done: "A person has done it.", client.Declined: "A person could not do it.", client.Dismissed: "It was dismissed without an answer.",
	}
	endings = map[string]string{
		"handed_back": "was handed back", "forced": "was ended by force", "displaced": "gave way to another",
		"desktop_stopped": "ended with the desktop", "lease_damaged": "ended with damage to the lease file", "external": "was ended by another program",
	}
)

func words(e client.Event) (title, detail string) {
	who := cmp.Or(e.Name, "Someone")
	switch e.Type {
	case client.HelpRequested:
		return "The bot asks for help", e.Reason
	case client.HelpRenewed:
		return "The bot still needs help; here is a new link", e.Reason
	case client.HelpEnded:
		return "The request for help has ended", cmp.Or(outcomes[e.Outcome], string(e.Outcome)) + labelled("Note", e.Note)
	case client.ActionDone:
		if e.Error != "" {
			return "An action of the bot's has failed", deed(e) + labelled("Cause", e.Error)
		}
		return "The bot has acted", deed(e)
	case client.Navigation:
		return "The browser has opened a page", cmp.Or(labelled("Title", e.Title)+labelled("Address", e.URL), "It has no title.")
	case client.Download:
		if e.Size == nil {
			return "A file has been downloaded", labelled("Name", e.Name)
		}
		return "A file has been downloaded", fmt.Sprintf("Size: %d bytes.", *e.Size) + labelled("Name", e.Name)
	case client.ActivityStuck:
		return "The bot seems stuck", cmp.Or(stuckReasons[e.StuckReason], e.StuckReason)
	case client.ActivityResumed:
		return "The bot is no longer stuck", "Nothing needs doing."
	case client.ControlTaken:
		return "A person has taken over", who + " has control." + labelled("Reason", e.Reason)
	case client.ControlMadePrivate:
		return "The takeover is now private", who + " has control, and nobody else sees the screen."
	case client.ControlUnattended, client.ControlLockedOut:
		if e.Damage == "" {
			return "The bot is locked out by a forgotten takeover",
				who + " took over, and has been gone for at least " + span(e.GoneSeconds) + ". The bot waits until someone hands back."
		}
		return "The bot is locked out", "Its lease file is unusable. Take over, then hand back." + labelled("Cause", e.Damage)
	case client.ControlReturned:
		return "A takeover has ended",
			"It " + cmp.Or(endings[e.How], "ended") + " after " + span(e.HeldSeconds) + "." + labelled("Holder", e.Name) + labelled("Ended by", e.ByName)
	case client.ControlUnseen:
		return "Control changed hands unseen", "A takeover began and ended without the relay seeing it."
	case client.ScreenCreated:
		return "The screen has been created", "It is ready for the bot."
	case client.ScreenDeleted:
		return "The screen has been deleted", "Its files are erased." + labelled("Cause", e.Cause)
	case client.ScreenStale:
		return "The picture is not live", "The screen's server is frozen or out of reach." + labelled("Cause", e.Cause)
	case client.ScreenLive:
		return "The picture is live", "The screen's server answers."
	case client.DesktopStarted:
		return "The desktop has started", "It is running." + labelled("Cause", e.Cause)
	case client.DesktopStopped:
		return "The desktop has stopped", "It is off." + labelled("Cause", e.Cause)
	case testEvent:
		return "A test from screenrelay", "This webhook works. If the link opens on this device, help links will too."
	}
	return string(e.Type), "The screen's history has more."
}

// deed leaves out typed text even where the journal keeps it: a chat has more readers.
func deed(e client.Event) string {
	what := e.Action
	if e.Keys != "" {
		what += " " + e.Keys
	}
	if e.Length > 0 {
		what += fmt.Sprintf(" of length %d", e.Length)
	}
	if len(e.Coordinate) == 2 {
		what += fmt.Sprintf(" at (%d, %d)", e.Coordinate[0], e.Coordinate[1])
	}
	return labelled("Action", what)
}

func labelled(label, text string) string {
	if text == "" {
		return ""
	}
	return " " + label + ": " + strings.TrimSuffix(text, ".") + "."
}

func span(seconds float64) string {
	d := time.Duration(seconds * float64(time.Second)).Round(time.Second)
	minutes := int(d.Round(time.Minute).Minutes())
	switch {
	case d < time.Minute:
		return fmt.Sprintf("%.0f s", d.Seconds())
	case minutes < 60:
		return fmt.Sprintf("%d min", minutes)
	}
	return fmt.Sprintf("%d h %d min", minutes/60, minutes%60)
}
