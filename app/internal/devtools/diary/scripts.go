package diary

import (
	"bytes"
	"strconv"
	"strings"
	"time"

	"github.com/screenrelay/screenrelay/app/internal/devtools"
	"github.com/screenrelay/screenrelay/app/internal/history/deeds"
)

const (
	// scriptGap is the pause that ends a run of scripts.
	scriptGap = time.Second
	// scriptRest is how long further scripts go unnoted, unless the bot does something else.
	scriptRest = 10 * time.Second
)

// scriptedActions are those for which Playwright sends no input, by what its script calls.
var scriptedActions = map[string]string{"injected.selectOptions(": "select_option", "injected.setInputFiles(": "upload_file"}

// scripts tells a bot's scripts from its library's. Playwright and Puppeteer run their own in isolated worlds, out of the page's sight.
type scripts struct {
	isolated map[string]map[int]bool // execution contexts, by session
	noted    time.Time               // zero if another action has come since
}

func newScripts() scripts { return scripts{isolated: map[string]map[int]bool{}} }

func (s *scripts) noteAction(a deeds.Action) {
	if a.Name == "script" {
		s.noted = a.Since
	} else if !a.Idle {
		s.noted = time.Time{}
	}
}

func (d *Diary) worldCreated(e event) {
	if own := e.Params.Context.AuxData.IsDefault; own != nil && !*own {
		if d.scripts.isolated[e.SessionID] == nil {
			d.scripts.isolated[e.SessionID] = map[int]bool{}
		}
		d.scripts.isolated[e.SessionID][e.Params.Context.ID] = true
	}
}

// worldOf returns the id of a script's execution context, or 0. V8 makes an object's id of its isolate, its context and a number.
func worldOf(c *devtools.Command) int {
	id := string(c.Params["contextId"]) + string(c.Params["executionContextId"])
	if parts := strings.Split(c.Text("objectId"), "."); len(parts) == 3 {
		id = parts[1]
	}
	world, _ := strconv.Atoi(id)
	return world
}

func (d *Diary) readScript(c *devtools.Command) {
	script := c.Innermost()
	if d.continues(c, "type") {
		d.close() // it may move the focus
	}
	for call, name := range scriptedActions {
		if bytes.Contains(script.Params["arguments"], []byte(call)) {
			if !d.continues(c, name) { // it is tried until the element is ready
				d.begin(c, deeds.Action{Name: name}, clickGap)
			}
			return
		}
	}
	switch {
	case d.scripts.isolated[c.Session][worldOf(script)], d.open != nil && d.open.stroke.held:
	case d.continues(c, "script"):
		d.extend(c, scriptGap)
	case time.Since(d.scripts.noted) >= scriptRest:
		d.begin(c, deeds.Action{Name: "script"}, scriptGap)
	}
}
