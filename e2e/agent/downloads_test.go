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
	profile := rig.Dir(t)
	d := newDesk(t, "--browser-profile", profile)
	browserProfile(profile).quitAfter(t)
	site := rig.StartSite(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if name, isFile := strings.CutPrefix(r.URL.Path, "/get/"); isFile {
			w.Header().Set("Content-Disposition", "attachment")
			fmt.Fprint(w, "this is ", name)
			return
		}
		fmt.Fprint(w, `<!doctype html><a href=/get/a.txt>a</a> <a href=/get/b.txt style="position: fixed; inset: 50px 0 0">b</a>`)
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
		await download.saveAs(%q); await bot.browser.close(); return "saved"`, site, saved))
	if text, _ := os.ReadFile(saved); string(text) != "this is a.txt" {
		t.Errorf("Playwright saved %q", text)
	}
	awaitFile("a.txt")

	t.Log("once it has left, a download comes straight, and once")
	d.act(`{"action": "left_click", "coordinate": [200, 450]}`)
	awaitFile("b.txt")
	if listing := string(d.expect("ok", "GET /files", "").body); strings.Count(listing, `"name"`) != 2 {
		t.Errorf("the folder has %s", listing)
	}
}
