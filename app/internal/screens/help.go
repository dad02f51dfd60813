package screens

import (
	"time"

	"github.com/screenrelay/screenrelay/app/internal/history/notify"
	"github.com/screenrelay/screenrelay/app/internal/links"
	"github.com/screenrelay/screenrelay/app/internal/series"
	"github.com/screenrelay/screenrelay/app/internal/token"
	"github.com/screenrelay/screenrelay/client"
)

// takeoverAllowance is how long a help link's token outlasts the link, for a person who has taken over with it.
const takeoverAllowance = 30 * 24 * time.Hour

// helpLinks returns how to spell a screen's help links.
func (s *Set) helpLinks(screen string) func(id string, ends time.Time) (string, error) {
	return func(id string, ends time.Time) (string, error) {
		text, err := s.Tokens.Issue(token.Grant{ID: id, Role: token.Guest, Screen: screen, Name: "Helper", Expires: ends.Add(takeoverAllowance)})
		return links.WithToken(s.BaseURL, screen, text), err
	}
}

// attendHelp starts what brings a person to the screen, and back to it.
func (s *Screen) attendHelp(set *Set, metrics series.Set) {
	s.Help.Attach(s.Relay)
	metrics.Flag("help_pending", "1 while the agent has asked for help and nobody has taken over.", func() bool {
		state := s.Relay.State()
		return !state.Lease.Human && state.Help != ""
	})
	if !s.IsEdge && set.RemindAfter > 0 {
		s.workers.Go(func() { s.History.Remind(s.life, s.Relay, set.RemindAfter) })
	}
}

// linkFor returns what a person who is told of an event should open. A call that needs nobody any more has no link.
func (s *Screen) linkFor(e client.Event) notify.Links {
	switch e.Type {
	case client.ControlUnattended:
		if e.Epoch != s.Relay.State().Lease.Epoch {
			return notify.Links{}
		}
	case client.HelpRequested, client.HelpRenewed:
		link, err := s.Help.Link(e.ID)
		if err == nil {
			return notify.Links{URL: link}
		}
		s.Log.Error("cannot sign the help link", "err", err)
	case client.ActivityStuck, client.ActionDone, client.Navigation, client.Download:
		return notify.Links{URL: links.Replay(s.page, e.Time), Live: s.page}
	}
	return notify.Links{URL: s.page}
}
