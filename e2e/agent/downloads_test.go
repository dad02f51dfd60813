package agent_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/screenrelay/screenrelay/internal/rig"
)

func TestPlaywrightsDownloadsReachItAndTheFolder(t *testing.T) {
	d := newBrowserDesk(t)
	finish := make(chan struct{})
	site := rig.StartSite(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if name, isFile := strings.CutPrefix(r.URL.Path, "/get/"); isFile {
			w.Header().Set("Content-Disposition", "attachment")
			w.Header().Set("X-Content-Type-Options", "nosniff") // or the browser would wait for more
			if fmt.Fprint(w, "this is ", name); name == "slow.txt" {
				_ = http.NewResponseController(w).Flush()
				select {
				case <-finish:
				case <-r.Context().Done():
				}
			}
			return
		}
		fmt.Fprint(w, `<!doctype html><a href=/get/a.txt>a</a> <a href=/get/slow.txt>slow</a> <a href=/get/b.txt style="position: fixed; inset: 50px 0 0">b</a>`)
	}))
	awaitFile := func(name string) {
		rig.Eventually(t, name, func() bool {
			return string(d.send(t.Context(), d.agent, "GET /files/"+name, "").body) == "this is "+name
		})
	}
	saved := filepath.Join(rig.Dir(t), "saved")
	script := d.startPlaywright()
	script.expect("saved", fmt.Sprintf(`await bot.connect(); await bot.page.goto(%q);
		const [download] = await Promise.all([bot.page.waitForEvent("download"), bot.page.click("text=a")]);
		await download.saveAs(%q); await bot.page.click("text=slow"); return "saved"`, site, saved))
	if text, _ := os.ReadFile(saved); string(text) != "this is a.txt" {
		t.Errorf("Playwright saved %q", text)
	}
	awaitFile("a.txt")

	t.Log("one in progress is counted, and outlasts the takeover at which Playwright deletes its directory")
	rig.Eventually(t, "the slow download alone to be in progress", func() bool {
		return strings.Contains(string(d.expect("ok", "GET /files", "").body), `"downloading":1`)
	})
	d.takeOver()
	script.expect("closed", `await bot.closed; return "closed"`)
	d.handBack()
	close(finish)
	awaitFile("slow.txt")

	t.Log("once it has left, a download comes straight, and once")
	d.expect("ok", "GET /capture", "")
	d.act(`{"action": "left_click", "coordinate": [200, 450]}`)
	awaitFile("b.txt")
	if listing := string(d.expect("ok", "GET /files", "").body); strings.Count(listing, `"name"`) != 3 {
		t.Errorf("the folder has %s", listing)
	}
}
