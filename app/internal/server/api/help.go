package api

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/keepalive"
	"github.com/screenrelay/screenrelay/relay"
)

const defaultHelpWait, maxHelpWait = 30.0, 3600.0 // seconds

func (a *api) askForHelp(c *call) error {
	var body client.HelpRequest
	if err := c.read(&body); err != nil {
		return err
	}
	asked, err := c.screen.Help.Ask(body.Reason)
	state := a.stateOf(c.screen, c)
	state.Help = asked
	return c.replyUnless(state, err)
}

func waitForHelp(c *call) error {
	var body client.HelpWait
	if err := c.read(&body); err != nil {
		return err
	}
	timeout := *cmp.Or(body.Timeout, new(defaultHelpWait))
	if timeout < 0 || timeout > maxHelpWait {
		return badRequest("timeout must be 0 to %v seconds", maxHelpWait)
	}
	ctx, cancel := c.screen.While(c.r.Context())
	defer cancel()
	return answerHelp(c.w, body.ID, time.Duration(timeout*float64(time.Second)), func(id string, timeout time.Duration) (client.HelpResult, error) {
		return c.screen.Help.Wait(ctx, id, timeout)
	})
}

// answerHelp sends a space now and then, which JSON allows and which keeps a proxy from giving up. That settles the status,
// so a later error is answered as pending, and the caller's next call gets it with its own status.
func answerHelp(w http.ResponseWriter, id string, timeout time.Duration, wait func(id string, timeout time.Duration) (client.HelpResult, error)) error {
	deadline := time.Now().Add(timeout)
	result, err := wait(id, min(timeout, keepalive.Every))
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Accel-Buffering", "no")
	for id = result.ID; result.Outcome == client.Pending && time.Now().Before(deadline); {
		_, _ = flushed{w}.Write([]byte(" ")) // if the caller has gone, the wait fails
		if result, err = wait(id, min(time.Until(deadline), keepalive.Every)); err != nil {
			result = client.HelpResult{ID: id, Outcome: client.Pending}
			break
		}
	}
	_ = json.NewEncoder(w).Encode(result) // fails only if the caller has gone
	return nil
}

func (a *api) dismissHelp(c *call) error {
	asked, err := requestNamed(c, c.r.URL.Query().Get("id"))
	if err != nil {
		return err
	}
	if err := c.fenceBot(func() { c.screen.Help.End(asked.ID, client.Answer{Outcome: client.Dismissed}) }); err != nil {
		return err
	}
	return a.showScreen(c)
}

// requestNamed returns the request that stands, unless the caller names another.
func requestNamed(c *call, id string) (client.Help, error) {
	asked := c.screen.Help.Request()
	if id != "" && id != asked.ID {
		return client.Help{}, refuse(http.StatusNotFound, "no_such_request", "that request for help has ended or been replaced")
	}
	return asked, nil
}

// answerWithoutTakeover acts on a hand-back that has left the request standing, because the bot held control anyway.
func answerWithoutTakeover(c *call, asked client.Help, answer client.Answer) error {
	switch {
	case answer == client.Answer{}, asked.ID == "" || asked != c.screen.Help.Request():
	case answer.Outcome == client.Declined:
		c.screen.Help.End(asked.ID, answer)
	default:
		return fmt.Errorf("%w: take over before you answer done; only declined needs no takeover", relay.ErrNotHolder)
	}
	return nil
}
