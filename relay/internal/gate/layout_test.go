package gate_test

import (
	"strings"
	"testing"

	"github.com/jezek/xgb/xproto"

	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/rig/browser"
	"github.com/screenrelay/screenrelay/relay"
)

const pangram = "Pack my box with five dozen liquor jugs: 1@[~]^"

func (d *desk) botDoes(inputs ...relay.Input) error {
	return d.screen.Bot().Act(d.t.Context(), d.screen.Lease().Epoch, inputs...)
}

// setLayout takes setxkbmap's layouts, and makes the last one active.
func (d *desk) setLayout(layouts string) {
	d.t.Helper()
	const nextGroup = 0xFE08
	rig.Retry(d.t, "setxkbmap", func() error { // which now and then fails to load a layout on a busy machine
		return d.Command("setxkbmap", "-option", "", "-option", "grp:sclk_toggle", layouts).Run()
	})
	want := uint16(strings.Count(layouts, ","))
	for _, state := d.Pointer(); state>>13 != want; _, state = d.Pointer() {
		d.Tap(nextGroup)
	}
}

func TestTextArrivesUnderAnyLayout(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	sink, want := d.StartKeySink(), ""
	for _, layouts := range []string{"ru", "fr", "us,ru", "us,de,gr"} {
		d.setLayout(layouts)
		d.Tap(capsLock)
		rig.Check(t, d.botDoes(relay.Text(pangram+"яé"), down(control), down('l'), relay.ReleaseAll{}))
		want += pangram + "яé\f"
		sink.Expect(want)
	}

	t.Log("a person's keys, with the layout changing between them")
	d.setLayout("us")
	ada := d.join("ada").takeOver()
	for _, layouts := range []string{"us", "ru", "us,il"} {
		d.setLayout(layouts)
		ada.typeByKeys(pangram)
		want += pangram
		sink.Expect(want)
	}
}

func TestAHeldKeyKeepsItsBinding(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	sink := d.StartKeySink()
	d.setLayout("ru")
	rig.Check(t, d.botDoes(down('z'), relay.Text(runes('a', 'y'))))
	sink.Expect("z" + runes('a', 'y'))
	keys, err := xproto.QueryKeymap(d.Conn()).Reply()
	rig.Check(t, err)
	if strings.Trim(string(keys.Keys), "\x00") == "" {
		t.Error("the key is no longer down")
	}
}

func TestTextFailsIfTheLayoutChangesUnderIt(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	sink := d.StartKeySink()
	typed := make(chan error, 1)
	go func() { typed <- d.botDoes(relay.Text(strings.Repeat("word", 20_000))) }()
	rig.Eventually(t, "typing to begin", func() bool { return sink.Typed() != "" })
	d.setLayout("ru")
	wantError(t, <-typed, relay.ErrCannotType)
}

func TestChromiumKnowsShortcutsUnderAnotherLayout(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	ada := d.join("ada").takeOver()
	tab, expect := chromiumField(ada)
	browser.Eval[bool](tab, "seen = []; onkeydown = (event) => { if (event.ctrlKey) seen.push(event.key + event.keyCode) }; true")
	d.setLayout("ru")
	ada.do(relay.Text(pangram))
	expect(pangram)
	ada.do(down(control), down('a'), up('a'), down(shift), down('Z'), relay.ReleaseAll{})
	tab.WaitFor(`seen.join() === "Control17,a65,Shift16,Z90"`)
}
