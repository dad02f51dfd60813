package service_test

import (
	"errors"
	"net/http"
	"path/filepath"
	"time"

	"github.com/gorilla/websocket"

	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/rig"
)

// recordedMoment returns one at which the customer can see their screen again.
func (p *platform) recordedMoment(c *customer) (at time.Time) {
	p.Helper()
	screen := p.as(c.control.Token).Screen(c.name)
	rig.Retry(p, "a recorded picture", func() error {
		timeline, err := screen.Timeline(p.Context(), client.TimelineQuery{})
		if err != nil || len(timeline.Recorded) == 0 {
			return errors.Join(err, errors.New("nothing is recorded"))
		}
		at = timeline.Recorded[0].Start.Time
		_, err = screen.Frame(p.Context(), at)
		return err
	})
	return at
}

// keepThePastFromTheBot has a bot look for its own screen's history with its browser.
func (p *platform) keepThePastFromTheBot() {
	c := p.customers[4]
	p.recordedMoment(c)
	for _, route := range []string{"/history", "/timeline", "/frame", "/recordings", "/replay", "/video"} {
		_, err := p.as(p.customers[0].control.Token).Open(p.Context(), http.MethodGet, "/api/v1/screens/"+c.name+route, nil)
		p.wantRefusal("wrong_screen", err)
	}
	journals, _ := filepath.Glob(filepath.Join(p.relay.StateDir, "screens", c.name, "*.jsonl"))
	recordings, _ := filepath.Glob(filepath.Join(p.relay.StateDir, "screens", c.name, "recordings", "*.fbs"))
	if len(journals) == 0 || len(recordings) == 0 {
		p.Fatalf("there are only %q and %q to look for", journals, recordings)
	}
	_, err := p.bot(c).Act(p.Context(), client.Batch{Actions: client.Actions{{Action: "open_url", URL: "file://" + journals[0]}}})
	p.wantRefusal("bad_request", err)

	command := p.newTab(c)
	if failure := command("Page.navigate", object{"url": "file:///screen/files/invoice.txt"})["errorText"]; failure != nil {
		p.Fatalf("the browser opens no file at all: %v", failure)
	}
	for _, path := range append(journals, recordings...) {
		if failure := command("Page.navigate", object{"url": "file://" + path})["errorText"]; failure != "net::ERR_FILE_NOT_FOUND" {
			p.Errorf("opening %s gives %v", path, failure)
		}
	}
	command("Page.navigate", object{"url": p.relay.URL + "/screens/" + c.name + "/replay/#token=" + c.agent.Token})
	rig.Eventually(p, "the player to refuse the bot's token", func() bool {
		result, _ := command("Runtime.evaluate", object{"expression": `document.querySelector("#access")?.checkVisibility()`})["result"].(object)
		return result["value"] == true
	})
}

type object = map[string]any

// newTab opens one over DevTools, and returns how to command it.
func (p *platform) newTab(c *customer) func(method string, params object) (result object) {
	conn, response, err := (&websocket.Dialer{NetDialContext: p.network.Dial}).Dial(p.bot(c).DevToolsURL(client.Obstacles{}), nil)
	rig.Check(p, err)
	response.Body.Close()
	p.Cleanup(func() { conn.Close() })
	message, id := object{}, 0
	command := func(method string, params object) object {
		id++
		message["id"], message["method"], message["params"] = id, method, params
		rig.Check(p, errors.Join(conn.SetReadDeadline(time.Now().Add(rig.Patience)), conn.WriteJSON(message)))
		for {
			var answer struct {
				ID            int
				Result, Error object
			}
			if rig.Check(p, conn.ReadJSON(&answer)); answer.Error != nil {
				p.Fatalf("%s: %v", method, answer.Error)
			} else if answer.ID == id {
				return answer.Result
			}
		}
	}
	tab := command("Target.createTarget", object{"url": "about:blank"})["targetId"]
	message["sessionId"] = command("Target.attachToTarget", object{"targetId": tab, "flatten": true})["sessionId"]
	return command
}

// wantNoPast checks that a screen has nothing of the one that had its name, which was recorded and then deleted.
func (p *platform) wantNoPast(c *customer, recorded, deleted time.Time) {
	screen, deleted := p.as(c.control.Token).Screen(c.name), deleted.Truncate(time.Millisecond)
	_, err := screen.Frame(p.Context(), recorded)
	p.wantRefusal("not_recorded", err)
	if history, err := screen.History(p.Context(), 0); err != nil || history.Events[0].Seq != 1 || history.Events[0].Time.Before(deleted) {
		p.Errorf("the new screen has the history %+v, %v", history, err)
	}
	if timeline, err := screen.Timeline(p.Context(), client.TimelineQuery{}); err != nil || timeline.First.Before(deleted) || len(timeline.Takeovers) > 0 {
		p.Errorf("the new screen has the timeline %+v, %v", timeline, err)
	}
	if stored, err := screen.Recordings(p.Context()); err != nil || len(stored) > 0 && stored[0].Start.Before(deleted) {
		p.Errorf("the new screen has the recordings %+v, %v", stored, err)
	}
}
