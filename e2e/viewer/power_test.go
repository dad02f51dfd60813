package viewer_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/screenrelay/screenrelay/internal/rig"
)

func TestInstallStartAndStop(t *testing.T) {
	t.Parallel()
	bare, settings := rig.BareMachine(t), filepath.Join(rig.Dir(t), "config.yaml")
	rig.Check(t, os.WriteFile(settings, fmt.Appendf(nil, `
screens:
  desk: {backend: command, sandbox: env PATH=%s XDG_STATE_HOME=%s, min_free_memory_mb: 0, geometry: 1280x720}
  cloud: {backend: modal}
  spare: {min_free_memory_mb: 0}`, bare, rig.Dir(t)), 0o600))
	relay := rig.StartRelay(t, "--config", settings)
	t.Cleanup(func() { rig.Output(t, relay.Command("screen", "stop", "--force", "desk")) })
	d, base := &desk{t: t, relay: relay}, plain(relay.URL)
	ada, bob := openPage(t, d.link(base, "control", "Ada"), sized(1288, 823, 1)), openPage(t, d.link(base, "control", "Bob"), phone)
	both := func(state, selector, text string) {
		t.Helper()
		ada.waitText(selector, text)
		bob.waitText(selector, text)
		look(state, ada, bob)
	}
	both("off", "#power h2", "is off")
	watcher := openPage(t, d.link(base, "watch", "Cy"))
	if watcher.waitText("#power-why", "cannot start it"); watcher.Is(visible("#start")) {
		t.Error("a watcher is offered Start")
	}

	ada.click("#start")
	both("not-installed", "#power-line code", "apt-get install")
	rig.Check(t, os.WriteFile(bare+"/broken", nil, 0o600))
	rig.Check(t, os.WriteFile(bare+"/slow", nil, 0o600))
	ada.click("#install")
	both("installing", "#power-log", "was asked to install")
	rig.Check(t, os.Remove(bare+"/slow"))
	ada.waitText("#power-why", "install failed")
	both("install-failed", "#power-log", "<b>no mirror</b>")
	rig.Check(t, os.Remove(bare+"/broken"))
	bob.click("#install")

	bob.waitText("#power h2", "is off")
	bob.Navigate(base + "/")
	bob.click(`[data-screen="desk"] .start`)
	bob.WaitFor(visible(`li[data-freshness="live"] canvas`))
	bob.Navigate(base + "/screens/desk/")
	stopOverATakeover(d, ada.waitFreshness("live"), bob.waitFreshness("live"))

	for _, p := range []*page{ada, bob} {
		p.Navigate(base + "/")
	}
	both("wall-off", `[data-screen="cloud"] .cover`, "placement: gateway")
	for _, p := range []*page{ada, bob} {
		p.Navigate(base + "/screens/cloud/")
	}
	both("misplaced", "#power-why", "placement: gateway")
}

func stopOverATakeover(d *desk, ada, bob *page) {
	d.t.Log("a takeover that begins while the dialog is open")
	bob.click("#stop-button")
	stop := bob.middle("#stop-confirm")
	ada.takeOverWith("", true)
	bob.waitText("#stop-held", "Ada is in control")
	bob.tap(stop)
	bob.tap(bob.middle("#stop-confirm"))
	ada.click("#stop-button")
	ada.waitText("#stop-held", "You are in control")
	look("stop", ada, bob)
	ada.click("#stop-cancel")
	d.wantLease("human", 1)

	d.t.Log("one that begins while the request is on its way")
	bob.run(`{
		const realFetch = fetch, onItsWay = new Promise((arrive) => window.arrive = arrive);
		window.fetch = async (url, options) => (options.method === "POST" && await onItsWay, realFetch(url, options)) }`)
	bob.click("#stop-force")
	ada.handBack()
	ada.takeOverWith("", true)
	bob.run("arrive()")
	bob.waitText("#toasts", "has control")
	d.wantLease("human", 3)

	bob.click("#stop-button")
	bob.click("#stop-force")
	ada.waitText("#power h2", "is off")
	ada.waitText("#toasts", "Bob stopped the screen by force")
	look("stopped", ada, bob)
	d.wantLease("agent", 4)
}
