package viewer_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/rig/browser"
)

var (
	damageFor  = flag.Duration("damage-for", 0, "go on damaging the viewer's messages for this long, with one seed after another")
	damageSeed = flag.Uint("damage-seed", 1, "the first seed")
)

// The mutations and the properties are in testdata/fuzz.
func TestADamagedMessageIsAppliedWholeOrRefusedAtABoundedCost(t *testing.T) {
	t.Parallel()
	site := http.NewServeMux()
	site.Handle("/static/", browser.ViewerSource(t))
	site.Handle("/fuzz/", http.FileServer(http.Dir("testdata")))
	site.HandleFunc("/blank", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<!doctype html>") })
	messages := recordEveryOperation(t)
	corpus, err := json.Marshal(map[string]any{"messages": messages, "sharded": shardSome(t, messages)})
	rig.Check(t, err)

	p := openPage(t, rig.StartSite(t, site)+"/blank")
	p.run("window.corpus = " + string(corpus))
	for seed, start := *damageSeed, time.Now(); !t.Failed(); seed++ {
		result := browser.Eval[struct {
			Outcomes map[string]int
			Faults   []string
		}](p.Tab, fmt.Sprintf(`import("/fuzz/fuzz.js").then(({fuzz}) => fuzz(corpus, %d))`, seed))
		t.Logf("seed %d: %v", seed, result.Outcomes)
		for _, fault := range result.Faults {
			t.Error(fault)
		}
		if time.Since(start) > *damageFor {
			break
		}
	}
}
