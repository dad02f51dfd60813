package agent_test

import (
	"encoding/json"
	"fmt"
	"math"
	"os/exec"
	"strings"
	"testing"

	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/rig"
)

var (
	asOpenAI = client.VendorBatch{Dialect: "openai"}
	asGemini = client.VendorBatch{Dialect: "gemini"}
)

// The parts share one browser, and so run in order.
func TestVendors(t *testing.T) {
	t.Parallel()
	d := newVendorDesk(t)
	page := d.site + "/vendors.html"
	results := d.do(asGemini, `{"name": "hover_at", "args": {"x": 250, "y": 500}}, {"name": "open_web_browser"},
		{"name": "navigate", "args": {"url": "`+page+`"}}, {"name": "take_screenshot"}`)
	if got := fmt.Sprintf("%q %t %s %s", results[0].URL, results[1].URL != "", results[3].Action, results[3].URL); got != `"" true take_screenshot `+page {
		t.Errorf("before the browser, with it, and on the page: %s", got)
	}
	d.wantLogged("navigate", "shown")

	for _, part := range []struct {
		name string
		run  func(*vendorDesk)
	}{
		{"scrolling", scrollByPixels}, {"samples", performSamples}, {"refusals", refuseWholeBatches},
		{"examples/anthropic.js", anthropicLoop.play}, {"examples/openai.js", openAILoop.play}, {"examples/gemini.js", geminiLoop.play},
		{"examples/playwright.js", playwrightExample},
	} {
		if !t.Run(part.name, func(t *testing.T) { d.T = t; part.run(d) }) {
			return
		}
	}
}

func scrollByPixels(d *vendorDesk) {
	half := client.VendorBatch{Dialect: "openai", Box: client.Box{Width: 640}}
	for _, c := range []struct {
		batch          client.VendorBatch
		action, logged string
		x, y           float64
	}{
		{asOpenAI, `{"type": "scroll", "x": 300, "y": 400, "scroll_x": 500, "scroll_y": 1000}`, "wheel480,960@300,400", 500, 1000},
		{half, `{"type": "scroll", "x": 160, "y": 200, "scroll_x": 0, "scroll_y": -300}`, "wheel0,-600@321,401", 500, 400},
	} {
		d.do(c.batch, c.action)
		d.wantLogged(c.action, c.logged)
		rig.Retry(d.T, "the page to scroll", func() error {
			if at := d.latest(); math.Abs(at.ScrollX-c.x) > 60 || math.Abs(at.ScrollY-c.y) > 60 {
				return fmt.Errorf("it is at %g, %g after %s", at.ScrollX, at.ScrollY, c.action)
			}
			return nil
		})
	}
}

func performSamples(d *vendorDesk) {
	var samples map[string][][2]json.RawMessage
	rig.Check(d.T, json.Unmarshal([]byte(rig.Output(d.T, exec.Command("node", "testdata/samples.test.mjs"))), &samples))
	for _, dialect := range []string{"anthropic", "openai", "gemini"} {
		if len(samples[dialect]) == 0 {
			d.Fatalf("no samples of %s", dialect)
		}
		batch := client.VendorBatch{Dialect: dialect}
		if dialect == "gemini" {
			batch.Width = 400 // which must not blunt its aim
		}
		for _, sample := range samples[dialect] {
			action := string(sample[0])
			results := d.do(batch, action)
			wantsPicture := strings.Contains(action, "screenshot") || strings.Contains(action, "zoom") || strings.Contains(action, "computer_call")
			if r := results[0]; len(results) != 1 || !strings.Contains(action, `"`+r.Action+`"`) || (r.Picture != nil) != wantsPicture ||
				strings.HasPrefix(r.URL, d.site) != (dialect == "gemini") {
				d.Errorf("%s: %d results, the first for %q at %q, with a picture: %t", action, len(results), r.Action, r.URL, r.Picture != nil)
			}
			d.wantLogged(action, strings.Trim(string(sample[1]), `"`))
		}
	}
}

func refuseWholeBatches(d *vendorDesk) {
	const (
		typeA   = `{"type": "type", "text": "a"}, `
		pressA  = `{"name": "press_key", "args": {"key": "a"}}, `
		flagged = `{"name": "press_key", "args": {"key": "b", "safety_decision": {"decision": "require_confirmation", "explanation": "It pays"}}}`
	)
	waits := `{"type": "computer_call", "actions": [` + strings.Repeat(`{"type": "wait"}, `, 999) + `{"type": "wait"}]}`
	for _, c := range [][3]string{
		{"claude", `{}`, `bad_request: bad input: "claude" is not a dialect; the dialects are anthropic, gemini, openai`},
		{"", `{"action": "type", "text": "a"}, {"name": "scroll", "input": {}}`, "action 2 of 2: bad input: scroll needs scroll_direction"},
		{"openai", typeA + `{"type": "click", "x": 1280, "y": 1}`, "action 2 of 2: click: bad input: x 1280, y 1 is outside the picture of 1280x720"},
		{"openai", typeA + `{"type": "keypress", "keys": ["CTRL", "hunter2"]}`, "action 2 of 2: keypress: bad input: keys must name"},
		{"openai", typeA + strings.Repeat(`{"type": "screenshot"}, `, 10) + `{"type": "computer_call"}`, "at most 10 pictures"},
		{"openai", typeA + waits, "at most 1000 actions"},
		{"openai", typeA + `{"type": "computer_call", "pending_safety_checks": [{"id": "1", "message": "Odd site"}]}`,
			`confirmation_required: action 2 of 2: computer_call: "Odd site"`},
		{"gemini", pressA + `{"name": "type_text_at", "args": {"x": 1, "y": 1, "text": "\u001b"}}`, "action 2 of 2: type_text_at: bad input: text has"},
		{"gemini", pressA + `{"name": "navigate", "args": {"url": "javascript:alert(1)"}}`, "action 2 of 2: navigate: bad input: "},
		{"gemini", pressA + flagged + "," + flagged, `confirmation_required: action 2 of 3: press_key: "It pays"; action 3 of 3: press_key: "It pays"`},
	} {
		_, err := d.try(client.VendorBatch{Dialect: c[0]}, c[1])
		if got := rig.Refusal(err).Code + ": " + rig.Refusal(err).Message; !strings.Contains(got, c[2]) || strings.Contains(got, "hunter2") {
			d.Errorf("%.200s: got %q, want %q", c[1], got, c[2])
		}
	}
	d.do(client.VendorBatch{Dialect: "gemini", Confirmed: true}, flagged)
	d.wantLogged("refused batches and a confirmed one", "b")

	d.Log("a takeover lets go of held keys, and then every dialect must look before it acts")
	d.do(asGemini, `{"name": "key_down", "args": {"key": "Control"}}`)
	d.takeOver()
	_, during := d.try(asGemini, `{"name": "take_screenshot"}`)
	d.handBack("")
	_, after := d.try(asOpenAI, `{"type": "computer_call", "action": {"type": "type", "text": "a"}}`)
	if got := rig.Refusal(during).Code + " " + rig.Refusal(after).Code; got != "human_has_control capture_required" {
		d.Errorf("during and after a takeover: %s", got)
	}
	d.do(asOpenAI, `{"type": "computer_call", "action": {"type": "screenshot"}}`)
	d.do(asOpenAI, `{"type": "keypress", "keys": ["C"]}`)
	d.wantLogged("the takeover", "c")
}
