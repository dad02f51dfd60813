package diary

import (
	"encoding/json"
	"path"
	"strings"

	"github.com/screenrelay/screenrelay/app/internal/devtools"
	"github.com/screenrelay/screenrelay/app/internal/history/deeds"
)

// wholeActions are the methods that are an action each.
var wholeActions = map[string]string{
	"Page.navigate": "open_url", "Page.reload": "reload", "Page.navigateToHistoryEntry": "back_or_forward",
	"Target.createTarget": "open_tab", "Target.activateTarget": "switch_tab", "Page.bringToFront": "switch_tab",
	"Target.closeTarget": "close_tab", "Page.close": "close_tab", "Target.disposeBrowserContext": "close_tab",
	"Browser.close": "close_browser", "DOM.setFileInputFiles": "upload_file",
	"Page.captureScreenshot": "screenshot", "Page.printToPDF": "print",
}

// parameters are those that the diary reads in any command.
type parameters struct {
	Type, Text, URL, PromptText string
	Accept                      bool
	Files                       []string

	Key, Code  string
	Modifiers  int
	AutoRepeat bool

	point
	Button               string
	ClickCount, TapCount int
	TouchPoints          []point
}

func parametersOf(c *devtools.Command) (p parameters) {
	text, _ := json.Marshal(c.Innermost().Params) // they have been parsed
	_ = json.Unmarshal(text, &p)                  // the browser refuses one of another type
	return p
}

func (d *Diary) read(c *devtools.Command) {
	switch method := c.Innermost().Method; {
	case wholeActions[method] != "":
		p := parametersOf(c)
		action := deeds.Action{Name: wholeActions[method], Idle: method == "Page.captureScreenshot" || method == "Page.printToPDF", URL: p.URL}
		for _, file := range p.Files {
			action.File = strings.TrimPrefix(action.File+", "+path.Base(file), ", ")
		}
		d.begin(c, action, 0)
	case method == "Page.handleJavaScriptDialog":
		if p := parametersOf(c); p.Accept {
			d.begin(c, deeds.Action{Name: "accept_dialog", Text: p.PromptText}, 0)
		} else {
			d.begin(c, deeds.Action{Name: "dismiss_dialog"}, 0)
		}
	case method == "Input.dispatchKeyEvent":
		d.readKey(c, parametersOf(c))
	case method == "Input.insertText":
		d.readText(c, c.Innermost().Text("text"))
	case strings.HasPrefix(method, "Input."):
		d.readPointer(c, parametersOf(c))
	case method == "Runtime.evaluate", method == "Runtime.callFunctionOn", method == "Runtime.runScript":
		d.readScript(c)
	}
}
