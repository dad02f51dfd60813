package agent_test

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/screenrelay/screenrelay/internal/rig"
)

func testFirstDocuments(d *desk) {
	t := d.t
	var asked, answered atomic.Bool
	site := rig.StartSite(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/slow":
			asked.Store(true)
			time.Sleep(time.Second)
			answered.Store(true)
			fmt.Fprint(w, "<title>slow</title>")
		case "/silent":
			asked.Store(true)
			<-r.Context().Done()
		}
	}))
	opener := d.dialBrowser()
	open := func(path string) {
		asked.Store(false)
		command(t, opener, `"method": "Target.createTarget", "params": {"url": %q}`, site+path)
		rig.Eventually(t, path+" to be asked for", asked.Load)
	}

	open("/slow")
	if d.dialBrowser(); !answered.Load() {
		t.Error("a session began while a tab had no document")
	}

	open("/silent")
	late := d.dialBrowser()
	command(t, late, `"method": "Target.getTargets"`)
	awaitMessage(t, late, site+"/slow")
}
