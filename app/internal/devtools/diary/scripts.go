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

// libraryScripts are the scripts of Playwright and Puppeteer, by a piece of their text, with the action that each is, if any.
// The first that matches counts.
var libraryScripts = []struct{ mark, action string }{
	{"injected.selectOptions(", "select_option"}, {"ElementHandle.select%20", "select_option"},
	{"injected.setInputFiles(", "upload_file"}, {"injected.dispatchEvent(", "script"},
	{"(injected", ""}, {"([injected", ""}, {"const module = {};", ""}, {"pptr:internal", ""}, {"%2Fpuppeteer-core%2F", ""},
}

// scripts tells a bot's scripts from its library's, most of which run in an isolated world, out of the page's sight.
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

// actionOf returns "" for a script that a library runs for its own ends.
func (s *scripts) actionOf(c *devtools.Command) string {
	script := c.Innermost()
	for _, known := range libraryScripts {
		for _, text := range script.Params {
			if bytes.Contains(text, []byte(known.mark)) {
				return known.action
			}
		}
	}
	if s.isolated[c.Session][worldOf(script)] {
		return ""
	}
	return "script"
}

func (d *Diary) readScript(c *devtools.Command) {
	if d.continues(c, "type") {
		d.close() // it may move the focus
	}
	switch name := d.scripts.actionOf(c); {
	case name == "", d.open != nil && d.open.stroke.held:
	case d.continues(c, name): // a library tries again until its element is ready
		d.extend(c, scriptGap)
	case name != "script", time.Since(d.scripts.noted) >= scriptRest:
		d.begin(c, deeds.Action{Name: name}, scriptGap)
	}
}
