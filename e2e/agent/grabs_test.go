package agent_test

import (
	"encoding/json"
	"fmt"
	"html"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/rig"
)

// xfceChords returns the shortcuts that the distribution gives Xfce, in xdotool's spelling.
func xfceChords(t *testing.T) (chords []string) {
	defaults, err := os.ReadFile("/etc/xdg/xfce4/xfconf/xfce-perchannel-xml/xfce4-keyboard-shortcuts.xml")
	rig.Check(t, err)
	spell := strings.NewReplacer("<Primary>", "ctrl+", "<Alt>", "alt+", "<Shift>", "shift+", "<Super>", "super+", "HomePage", "XF86HomePage")
	for _, match := range regexp.MustCompile(`name="(.*?)" type="string"`).FindAllStringSubmatch(string(defaults), -1) {
		chords = append(chords, spell.Replace(html.UnescapeString(match[1])))
	}
	if len(chords) < 50 {
		t.Fatalf("Xfce's defaults are only %q", chords)
	}
	return chords
}

func TestTheDesktopLeavesInputToApplications(t *testing.T) {
	t.Parallel()
	relay := rig.StartDesktop(t)
	run := func(args ...string) string {
		return rig.Output(t, relay.Command(append([]string{"screen", "exec", "default", "--"}, args...)...))
	}
	await := func(search string) {
		run("timeout", "40", "sh", "-c", "until xdotool search --onlyvisible "+search+" windowactivate --sync; do sleep 0.1; done")
	}
	bot := relay.Client(relay.Token("agent")).Screen("default")
	act := func(actions string) {
		t.Helper()
		var b client.Batch
		rig.Check(t, json.Unmarshal([]byte(batch(actions)), &b))
		_, err := bot.Act(t.Context(), b)
		rig.Check(t, err)
	}
	xev := rig.Start(t, relay.Command("screen", "exec", "default", "--", "xev", "-geometry", "600x400+0+0", "-event", "keyboard", "-event", "button"))
	await("--name 'Event Tester'")

	// F12 follows each chord, so that the presses between two are that chord's.
	const mark = ", F12)"
	kept := []string{"alt+Tab", "alt+shift+Tab", "alt+F4", "ctrl+alt+t"}
	chords := slices.DeleteFunc(xfceChords(t), func(c string) bool { return slices.Contains(kept, c) || strings.HasSuffix(c, "F12") })
	run(append([]string{"xdotool", "key", "--delay", "0"}, strings.Fields(strings.Join(chords, " F12 ")+" F12")...)...)
	var presses []string
	rig.Retry(t, "every chord to have been sent", func() error {
		all := regexp.MustCompile(`(?s)KeyPress.*?(, \w+\))`).FindAllStringSubmatch(xev.Output(), -1)
		var keys strings.Builder
		for _, press := range all {
			keys.WriteString(regexp.MustCompile(`, ((Shift|Control|Alt|Meta|Super)_L|Num_Lock)\)`).ReplaceAllString(press[1], ""))
		}
		if presses = strings.Split(keys.String(), mark); len(presses) <= len(chords) {
			return fmt.Errorf("%d of %d", len(presses)-1, len(chords))
		}
		return nil
	})
	for i, chord := range chords {
		if presses[i] == "" {
			t.Errorf("%s did not reach the application", chord)
		}
	}

	act(`{"action": "left_click", "coordinate": [300, 200], "text": "alt"}, {"action": "right_click", "text": "alt"},
		{"action": "scroll", "scroll_direction": "up", "scroll_amount": 1, "text": "alt"},
		{"action": "left_click_drag", "coordinate": [400, 300], "text": "alt"}`)
	rig.Retry(t, "the buttons", func() error {
		var got []string
		for _, e := range regexp.MustCompile(`(?s)Button(\w+) event.*?root:(\S+),\s+state 0x\w*8, button (\d)`).FindAllStringSubmatch(xev.Output(), -1) {
			got = append(got, e[1]+e[3]+e[2])
		}
		want := "Press1(300,200) Release1(300,200) Press3(300,200) Release3(300,200) Press4(300,200) Release4(300,200) Press1(300,200) Release1(400,300)"
		if strings.Join(got, " ") != want {
			return fmt.Errorf("with Alt, the application got %s", got)
		}
		return nil
	})

	act(`{"action": "key", "text": "ctrl+alt+t"}`)
	await("--class xfce4-terminal")
	act(`{"action": "key", "text": "alt+Tab alt+F4"}`)
	rig.Eventually(t, "the other window to close", func() bool { return strings.Contains(xev.Output(), "WM_DELETE_WINDOW") })
}
