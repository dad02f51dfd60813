package agent_test

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync/atomic"
	"time"

	"github.com/screenrelay/screenrelay/internal/rig"
)

// A vendorLoop is an example, and what a stand-in for its model says and must hear. What it hears are patterns.
type vendorLoop struct {
	script, route string
	reply         string // the API's answer around a list of items
	// The items of an answer. Those with a %s press that key.
	press, flagged, help, last string
	// What the loop sends first, and its answers to the items.
	opening, done, refused, helped, acknowledged string
}

const anyPNG = `iVBORw0KGgo`

var anthropicLoop = vendorLoop{
	script: "anthropic.js", route: "POST /v1/messages",
	reply: `{"type": "message", "role": "assistant", "content": [%s]}`,
	press: `{"type": "tool_use", "id": "t1", "toolset_name": "computer", "name": "key", "input": {"text": "%s", "repeat": null}}`,
	help:  `{"type": "tool_use", "id": "t2", "name": "ask_for_help", "input": {"reason": "a login"}}`,
	last:  `{"type": "text", "text": "Job done"}`,

	opening: `computer_toolset_20260801.*ask_for_help.*The job.*` + anyPNG,
	done:    `"tool_use_id":"t1","toolset_name":"computer","is_error":false`,
	refused: `"is_error":true.*human_has_control.*"is_error":true.*Not done.*A person has had control.*` + anyPNG,
	helped:  `"tool_use_id":"t2".*done.*all yours.*` + anyPNG,
}

var openAILoop = vendorLoop{
	script: "openai.js", route: "POST /responses",
	reply: `{"object": "response", "id": "r1", "output": [%s]}`,
	press: `{"type": "computer_call", "call_id": "c1", "pending_safety_checks": [], "actions": [{"type": "keypress", "keys": ["%s"]}]}`,
	flagged: `{"type": "computer_call", "call_id": "c3", "pending_safety_checks": [{"id": "s1", "code": null, "message": "It pays"}],
		"action": {"type": "keypress", "keys": ["%s"]}}`,
	help: `{"type": "function_call", "call_id": "c2", "name": "ask_for_help", "arguments": "{\"reason\": \"a login\"}"}`,
	last: `{"type": "message", "content": [{"type": "output_text", "text": "Job done"}]}`,

	opening:      `"type":"computer".*ask_for_help.*The job`,
	done:         `"previous_response_id":"r1".*"computer_call_output","call_id":"c1".*data:image/png;base64,` + anyPNG,
	refused:      `"call_id":"c1".*` + anyPNG + `.*"call_id":"c1".*` + anyPNG + `.*human_has_control.*A person has had control`,
	helped:       `"function_call_output","call_id":"c2".*done.*all yours.*` + anyPNG,
	acknowledged: `"call_id":"c3","acknowledged_safety_checks":\[\{"id":"s1"`,
}

var geminiLoop = vendorLoop{
	script: "gemini.js", route: "POST /v1beta/models/{call}",
	reply: `{"candidates": [{"content": {"role": "model", "parts": [%s]}}]}`,
	press: `{"functionCall": {"id": "f1", "name": "press_key", "args": {"key": "%s", "intent": "to test"}}, "thoughtSignature": "c2ln"}`,
	flagged: `{"functionCall": {"name": "press_key",
		"args": {"key": "%s", "safety_decision": {"decision": "require_confirmation", "explanation": "It pays"}}}}`,
	help: `{"functionCall": {"id": "f2", "name": "ask_for_help", "args": {"reason": "a login"}}}`,
	last: `{"text": "Job done"}`,

	opening:      `The job.*` + anyPNG + `.*ENVIRONMENT_BROWSER.*ask_for_help`,
	done:         `"thoughtSignature":"c2ln".*"functionResponse":\{"id":"f1","name":"press_key".*"url":"http[^"]*/vendors.html.*` + anyPNG,
	refused:      `human_has_control.*A person has had control.*Not done.*` + anyPNG,
	helped:       `"functionResponse":\{"id":"f2".*done.*all yours.*` + anyPNG,
	acknowledged: `"safety_acknowledgement":"true"`,
}

// startExample runs one in the desk's network, where no vendor's real API can be reached.
func (d *vendorDesk) startExample(script, argument, api string) (example *rig.Process, terminal io.WriteCloser) {
	node := exec.Command("node", "../../examples/"+script, argument)
	node.Env = []string{
		"PATH=" + os.Getenv("PATH"), "SCREEN=" + d.relay.URL + screenPath, "TOKEN=" + d.token,
		"ANTHROPIC_BASE_URL=" + api, "OPENAI_BASE_URL=" + api, "GOOGLE_GEMINI_BASE_URL=" + api,
		"ANTHROPIC_API_KEY=none", "OPENAI_API_KEY=none", "GEMINI_API_KEY=none",
	}
	terminal, err := node.StdinPipe()
	rig.Check(d.T, err)
	d.network.Do(func() { example = rig.Start(d.T, node) })
	return example, terminal
}

func (d *vendorDesk) wantExit(example *rig.Process, code int, said string) {
	d.Helper()
	select {
	case <-example.Exited():
	case <-time.After(rig.Patience):
		d.Fatalf("the example goes on: %s", example.Output())
	}
	if example.ExitCode() != code || !strings.Contains(example.Output(), said) {
		d.Fatalf("exit code %d, %q; want %d, %q", example.ExitCode(), example.Output(), code, said)
	}
}

// A scriptedModel is the vendor's API, whose answers a test gives one by one.
type scriptedModel struct {
	*vendorDesk
	loop           vendorLoop
	url            string
	asked, answers chan string
}

func (l vendorLoop) startModel(d *vendorDesk) scriptedModel {
	m, api := scriptedModel{vendorDesk: d, loop: l, asked: make(chan string, 1), answers: make(chan string, 1)}, http.NewServeMux()
	api.HandleFunc(l.route, func(w http.ResponseWriter, r *http.Request) {
		request, _ := io.ReadAll(r.Body)
		m.asked <- string(request)
		select {
		case items := <-m.answers:
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprintf(w, l.reply, items)
		case <-r.Context().Done():
		}
	})
	d.network.Do(func() { m.url = rig.StartSite(d.T, api) })
	return m
}

func (m scriptedModel) say(items ...string) { m.answers <- strings.Join(items, ",") }

func (m scriptedModel) hear(pattern string) {
	m.Helper()
	select {
	case request := <-m.asked:
		request = regexp.MustCompile(anyPNG+`[^"]*`).ReplaceAllString(request, anyPNG)
		if !regexp.MustCompile(pattern).MatchString(request) {
			m.Fatalf("the model got %s\nwant %s", request, pattern)
		}
	case <-time.After(rig.Patience):
		m.Fatalf("the model got nothing; want %s", pattern)
	}
}

func (l vendorLoop) play(d *vendorDesk) {
	model := l.startModel(d)
	example, terminal := d.startExample(l.script, "The job", model.url)
	model.hear(l.opening)

	d.Log("a person takes over while the model thinks, and what it aimed at the old screen is never done")
	d.takeOver()
	before := d.refusedCalls()
	model.say(fmt.Sprintf(l.press, "x"), fmt.Sprintf(l.press, "y"))
	rig.Eventually(d.T, "the loop to be refused", func() bool { return d.refusedCalls() != before })
	d.handBack("")
	model.hear(l.refused)

	model.say(l.help)
	d.help("a login", func() {})
	model.hear(l.helped)

	model.say(fmt.Sprintf(l.press, "d"))
	model.hear(l.done)
	d.wantLogged("the model's keys", "d")

	if l.flagged == "" {
		model.say(l.last)
		d.wantExit(example, 0, "Job done")
		return
	}
	model.say(fmt.Sprintf(l.flagged, "e"))
	rig.Eventually(d.T, "the question", func() bool { return strings.Contains(example.Output(), "It pays") })
	d.wantLogged("the question", "")
	fmt.Fprintln(terminal, "y")
	model.hear(l.acknowledged)
	d.wantLogged("the confirmed key", "e")
	model.say(l.last)
	d.wantExit(example, 0, "Job done")

	d.Log("with nobody at the terminal, nothing is confirmed")
	example, terminal = d.startExample(l.script, "The job", model.url)
	rig.Check(d.T, terminal.Close())
	model.hear(l.opening)
	model.say(fmt.Sprintf(l.flagged, "z"))
	d.wantExit(example, 1, "Not confirmed")
	d.do(asOpenAI, `{"type": "type", "text": "f"}`)
	d.wantLogged("the key that was not confirmed", "f")
}

// refusedCalls returns the metric of the calls that a takeover refused.
func (d *vendorDesk) refusedCalls() string {
	metrics, err := d.inside(d.metricsToken).Open(d.Context(), http.MethodGet, "/metrics", nil)
	rig.Check(d.T, err)
	defer metrics.Close()
	text, err := io.ReadAll(metrics)
	rig.Check(d.T, err)
	return string(regexp.MustCompile(`agent_refused_total.*human_has_control.*`).Find(text))
}

func playwrightExample(d *vendorDesk) {
	var visits atomic.Int32
	var signedIn atomic.Bool
	d.pages.HandleFunc("GET /portal", func(w http.ResponseWriter, r *http.Request) {
		switch {
		case visits.Add(1) == 1:
			<-r.Context().Done()
		case signedIn.Load():
			fmt.Fprint(w, `<!doctype html>Invoice 42`)
		default:
			fmt.Fprint(w, `<!doctype html><input type="password">`)
		}
	})
	example, _ := d.startExample("playwright.js", d.site+"/portal", "")
	rig.Eventually(d.T, "the first visit", func() bool { return visits.Load() > 0 })
	d.takeOver()
	rig.Eventually(d.T, "the load to be stopped", func() bool {
		state, err := d.human.State(d.Context())
		return err == nil && !state.Lease.Settling
	})
	d.handBack("")
	d.help("Please sign in", func() { signedIn.Store(true) })
	d.wantExit(example, 0, "Invoice 42")
}
