package screens

import (
	"encoding/json"
	"fmt"
	"log/slog"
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

// A helpDesk keeps a screen's request, on disk too, or a restart would leave the bot waiting for nobody.
type helpDesk struct {
	store func(line string) error
	log   *slog.Logger

	mu      sync.Mutex // held through the writing of its file
	request Help
	show    func(reason string) // nil until the screen is open
}

func (s *Set) openHelpDesk(screen string, log *slog.Logger) *helpDesk {
	desk := &helpDesk{log: log, store: func(line string) error { return s.Dir.RecordHelp(screen, line) }}
	_ = json.Unmarshal(s.Dir.Help(screen), &desk.request) // without a file there is no request
	return desk
}

// AskForHelp shows the reason to viewers, in place of any earlier one.
func (s *Screen) AskForHelp(reason string) error {
	return s.Fence(func(epoch uint64) error {
		if reason = strings.TrimSpace(reason); reason == "" || len(reason) > maxHelpReason {
			return fmt.Errorf("%w: reason must say what a person should do, in 1 to %d bytes", relay.ErrBadInput, maxHelpReason)
		}
		s.help.set(Help{Reason: reason, AskedAt: time.Now(), Epoch: epoch})
		s.Log.Info("the bot asks for help")
		return nil
	})
}

// DismissHelp drops the request, if there is one.
func (s *Screen) DismissHelp() { s.help.set(Help{}) }

// Help returns the request that stands.
func (s *Screen) Help() Help {
	s.help.mu.Lock()
	defer s.help.mu.Unlock()
	return s.help.request
}

// showWith tells viewers of this request and of every later one.
func (d *helpDesk) showWith(show func(reason string)) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.show = show
	show(d.request.Reason)
}

// follow keeps a request through the takeover, when it is read most, and ends it when the bot has control back.
func (d *helpDesk) follow(change relay.Transition) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.request.Reason != "" && !change.Lease.Human && change.Lease.Epoch > d.request.Epoch {
		d.setLocked(Help{})
	}
}

func (d *helpDesk) set(request Help) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.setLocked(request)
}

func (d *helpDesk) setLocked(request Help) {
	if d.request = request; d.show != nil {
		d.show(request.Reason)
	}
	line, _ := json.Marshal(request) // strings and numbers always encode
	if err := d.store(string(line)); err != nil {
		d.log.Warn("cannot store the request for help, so a restart would forget it", "err", err)
	}
}
