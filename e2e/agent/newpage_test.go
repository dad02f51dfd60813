package agent_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/screenrelay/screenrelay/internal/rig"
)

func TestTextAwaitsThePageThatPlaywrightHasOpened(t *testing.T) {
	d := newBrowserDesk(t)
	site := rig.StartSite(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/style" {
			time.Sleep(300 * time.Millisecond) // during which Chromium draws nothing, and drops keys
			return
		}
		fmt.Fprint(w, `<!doctype html><link rel=stylesheet href=/style><input id=field autofocus style="width: 100%; height: 90vh">`)
	}))
	script := d.startPlaywright()
	// The tab that the browser opens with must not leave the keyboard in the address bar, as about:blank would.
	script.expect("shown", fmt.Sprintf(`await bot.connect(); await bot.page.close(); [bot.page] = bot.page.context().pages(); await bot.page.goto(%q); return "shown"`, site))
	d.act(`{"action": "mouse_move", "coordinate": [400, 400]}`)
	script.expect("begun", fmt.Sprintf(`await bot.page.goto(%q, {waitUntil: "commit"}); return "begun"`, site+"/next"))
	d.act(typing("Pack my box."))
	script.expect("=Pack my box.", `await bot.page.waitForFunction("field.value.endsWith('.')"); return "=" + await bot.page.inputValue("input")`)
}
