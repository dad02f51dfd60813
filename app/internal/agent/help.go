package agent

import (
	"encoding/json"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/atomicfile"
	"github.com/screenrelay/screenrelay/relay"
)

const maxHelpReason = 2000 // bytes, as for a takeover's

// helpRequest is help.json. The zero value is no request.
type helpRequest struct {
	client.Help
	Epoch uint64 `json:"epoch"`
}

// A HelpDesk keeps the bot's request for a person, on disk too, or a restart would leave the bot waiting for nobody.
type HelpDesk struct {
	path string
	log  *slog.Logger

	mu      sync.Mutex // held through the writing of its file
	request helpRequest
	bot     *relay.Bot // nil until the screen is open
}

// OpenHelpDesk reads the request in a screen's directory, if there is one.
func OpenHelpDesk(dir string, log *slog.Logger) *HelpDesk {
	d := &HelpDesk{path: filepath.Join(dir, "help.json"), log: log}
	text, _ := os.ReadFile(d.path)
	_ = json.Unmarshal(text, &d.request)                      // without a file there is no request
	d.request.AskedAt = client.TimeOf(d.request.AskedAt.Time) // the file may have a local time
	return d
}

// attach shows viewers this request and every later one.
func (d *HelpDesk) attach(bot *relay.Bot) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.bot = bot
	bot.ShowHelp(d.request.Reason)
}

// Ask shows the reason to viewers, in place of any earlier one.
func (d *HelpDesk) Ask(reason string) error {
	return d.bot.Fence(func(epoch uint64) error {
		if reason = strings.TrimSpace(reason); reason == "" || len(reason) > maxHelpReason {
			return badInput("reason must say what a person should do, in 1 to %d bytes", maxHelpReason)
		}
		d.Set(client.Help{Reason: reason, AskedAt: client.TimeOf(time.Now())}, epoch)
		d.log.Info("the bot asks for help")
		return nil
	})
}

// Request returns the request that stands.
func (d *HelpDesk) Request() client.Help {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.request.Help
}

// Set replaces the request with one that was made under an epoch. The zero request dismisses it.
func (d *HelpDesk) Set(request client.Help, epoch uint64) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.setLocked(helpRequest{request, epoch})
}

// Follow keeps a request through the takeover, when it is read most, and ends it when the bot has control back.
func (d *HelpDesk) Follow(change relay.Transition) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.request.Reason != "" && !change.Lease.Human && change.Lease.Epoch > d.request.Epoch {
		d.setLocked(helpRequest{})
	}
}

func (d *HelpDesk) setLocked(request helpRequest) {
	if d.request = request; d.bot != nil {
		d.bot.ShowHelp(request.Reason)
	}
	if err := atomicfile.ReplaceJSON(d.path, request); err != nil {
		d.log.Warn("cannot store the request for help, so a restart would forget it", "err", err)
	}
}
