package screens

import (
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/screenrelay/screenrelay/relay"
)

const maxHelpReason = 2000 // bytes, as for a takeover's

// Help is the bot's request for a person. The zero value is none.
type Help struct {
	Reason  string    `json:"reason"`
	AskedAt time.Time `json:"asked_at"`
	Epoch   uint64    `json:"epoch"`
}

type helpDesk struct {
	mu      sync.Mutex // held through the writing of its file
	request Help
}

// AskForHelp shows the reason to viewers, in place of any earlier one.
func (s *Screen) AskForHelp(reason string) error {
	return s.fencedAt(func(epoch uint64) error {
		if reason = strings.TrimSpace(reason); reason == "" || len(reason) > maxHelpReason {
			return fmt.Errorf("%w: reason must say what a person should do, in 1 to %d bytes", relay.ErrBadInput, maxHelpReason)
		}
		s.setHelp(Help{Reason: reason, AskedAt: time.Now(), Epoch: epoch})
		s.Log.Info("the bot asks for help")
		return nil
	})
}

// DismissHelp drops the request, if there is one.
func (s *Screen) DismissHelp() { s.setHelp(Help{}) }

// Help returns the request that stands under a lease. It lasts through the takeover, when it is read most,
// and ends with the hand-back.
func (s *Screen) Help(lease relay.Lease) Help {
	s.help.mu.Lock()
	defer s.help.mu.Unlock()
	if request := s.help.request; request.Reason != "" && !lease.Human && lease.Epoch > request.Epoch {
		s.storeHelpLocked(Help{})
	}
	return s.help.request
}

func (s *Screen) setHelp(request Help) {
	s.help.mu.Lock()
	defer s.help.mu.Unlock()
	s.storeHelpLocked(request)
}

// storeHelpLocked keeps the request on disk too, or a restart would leave the bot waiting for nobody.
func (s *Screen) storeHelpLocked(request Help) {
	s.help.request = request
	s.ShowHelp(request.Reason)
	line, _ := json.Marshal(request) // strings and numbers always encode
	if err := s.set.Dir.RecordHelp(s.Name(), string(line)); err != nil {
		s.Log.Warn("cannot store the request for help, so a restart would forget it", "err", err)
	}
}

func (s *Screen) loadHelp() {
	_ = json.Unmarshal(s.set.Dir.Help(s.Name()), &s.help.request) // without a file there is no request
	s.ShowHelp(s.Help(s.Lease()).Reason)
}
