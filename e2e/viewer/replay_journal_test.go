package viewer_test

import (
	"bytes"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/rig"
)

func TestALongHistoryWithoutRecordings(t *testing.T) {
	t.Parallel()
	const entries = 50000
	state, first := rig.Dir(t), time.Now().Add(-2*entries*time.Second).Truncate(time.Second)
	timeOf := func(seq int) string { return first.Add(time.Duration(seq) * time.Second).UTC().Format(time.RFC3339) }
	var journal bytes.Buffer
	for seq := 1; seq <= entries; seq++ {
		fmt.Fprintf(&journal, `{"seq":%d,"time":%q,"type":"navigation","screen":"desk","title":"page %[1]d."}`+"\n", seq, timeOf(seq))
	}
	rig.Check(t, os.MkdirAll(filepath.Join(state, "screens/desk"), 0o700))
	rig.Check(t, os.WriteFile(filepath.Join(state, "screens/desk/journal.jsonl"), journal.Bytes(), 0o600))
	x := startScreen(t, image.Pt(800, 600))
	d := &desk{t, x, rig.StartRelayIn(t, state, "--screen", "desk="+x.Source())}
	player := d.relay.URL + "/screens/desk/replay/"

	p := openPage(t, player+"#at="+timeOf(25000))
	p.waitText("#access", "Open with a link")
	p.fill("#access input", d.relay.Token("watch"))
	p.click("#access .primary")
	p.waitText("#entries [aria-current]", "page 25000.")
	p.waitText(".absence", "record: true")
	for _, scroll := range [][2]string{{"0", "page 24700."}, {"1e6", "page 25300."}} {
		p.WaitFor(fmt.Sprintf(`(entries.scrollTop = %s, entries.textContent.includes(%q))`, scroll[0], scroll[1]))
	}
	p.WaitFor(`document.querySelectorAll("#entries li").length <= 250`)
	p.click("#follow")
	p.waitText("#entries [aria-current]", "page 25000.")

	// The link has zoomed the timeline to 20 minutes, of which a key scrubs a hundredth.
	p.run("track.focus()")
	p.press("ArrowRight", "ArrowRight", 0)
	p.waitText("#entries [aria-current]", "page 25012.")
	p.press("+", "Equal", shift)
	p.press("ArrowLeft", "ArrowLeft", 0)
	p.waitText("#entries [aria-current]", "page 25008.")

	p.run(`filter.value = "action"; filter.dispatchEvent(new Event("change"))`)
	p.waitText("#entries", "No entries")
	d.botActs("", client.Action{Action: "type", Text: "secret"})
	p.waitText("#entries", "Typed 6 characters")

	p.run(`location.hash = "at=teatime"`)
	p.waitText("#problem", "“teatime” is not a time")
	d.relay.Kill()
	p.waitText("#problem", "Can’t reach the relay")
	d.relay.Restart()
	p.WaitFor(`!problem.textContent.includes("reach")`)

	_, guest, _ := strings.Cut(d.ask("Help"), "#")
	for _, refused := range [][2]string{
		{player + "#token=" + d.relay.Token("agent"), "never to the bot"},
		{d.relay.URL + "/screens/other/replay/#token=" + d.relay.Token("admin"), "No such screen"},
		{player + "#" + guest, "or a help link"},
		{player + "#token=" + d.relay.Token("watch", "--ttl", "1s"), "Access has expired"},
	} {
		p.Navigate(refused[0])
		p.waitText("#access", refused[1])
	}
	p.Navigate(d.relay.URL + "/screens/desk/#" + guest)
	p.waitText("#chip", "Bot is in control")
	p.WaitFor("replay.hidden")
}
