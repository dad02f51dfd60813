package gate_test

import (
	"fmt"
	"image"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jezek/xgb/xproto"

	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/rig/browser"
	"github.com/screenrelay/screenrelay/relay"
)

func runes(first, last rune) string {
	var text strings.Builder
	for r := first; r <= last; r++ {
		text.WriteRune(r)
	}
	return text.String()
}

// manyCharacters are 300 distinct ones that a US keyboard lacks, between all that it has.
var manyCharacters = runes(' ', 'O') + runes(0xA1, 0xFF) + runes('А', 'я') + runes('α', 'ω') + "€ąŁ" +
	runes('一', '一'+79) + runes('😀', '😀'+32) + runes('P', '~')

// typeByKeys sends a press and a release for each character, all at once.
func (p *person) typeByKeys(text string) {
	p.desk.t.Helper()
	for _, r := range text {
		p.do(down(0x01000000+uint32(r)), up(0x01000000+uint32(r)))
	}
}

// stall freezes an application for a while. It then looks its keys up late, and must still find what they were bound to.
func (d *desk) stall(class string) {
	pid, err := strconv.Atoi(strings.TrimSpace(d.Run("xdotool", "search", "--onlyvisible", "--class", class, "getwindowpid")))
	rig.Check(d.t, err)
	rig.Check(d.t, syscall.Kill(pid, syscall.SIGSTOP))
	time.AfterFunc(1500*time.Millisecond, func() { _ = syscall.Kill(pid, syscall.SIGCONT) })
}

func TestHundredsOfCharactersReachXterm(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	sink := d.StartKeySink()
	ada := d.join("ada").takeOver()
	d.stall("xterm")
	ada.do(relay.Text(manyCharacters))
	ada.typeByKeys(runes('ぁ', 'ぁ'+39))
	sink.Expect(manyCharacters + runes('ぁ', 'ぁ'+39))
}

// chromiumField opens a page that is one text field, and has the person click on it.
func chromiumField(p *person) (tab *browser.Tab, expect func(want string)) {
	t := p.desk.t
	tab = browser.HeadedIn(t, rig.NewNetwork(t), p.desk.Display)
	tab.Navigate(`data:text/html,<textarea id=field style="width:100vw;height:100vh"></textarea>`)
	rig.Eventually(t, "the field to take the focus", func() bool {
		p.do(relay.Pointer{At: image.Pt(400, 400), Buttons: 1}, relay.Pointer{At: image.Pt(400, 400)})
		return browser.Eval[bool](tab, "document.hasFocus() && document.activeElement == field")
	})
	return tab, func(want string) {
		t.Helper()
		rig.Retry(t, "the field's text", func() error {
			if got := browser.Eval[string](tab, "field.value"); got != want {
				return fmt.Errorf("got %q, want %q", got, want)
			}
			return nil
		})
	}
}

func TestChromium(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	ada := d.join("ada").takeOver()
	tab, expect := chromiumField(ada)
	ada.do(relay.Text(manyCharacters))
	ada.typeByKeys(runes('ぁ', 'ぁ'+39))
	expect(manyCharacters + runes('ぁ', 'ぁ'+39))

	browser.Eval[string](tab, "field.value = ''")
	d.stall("chromium")
	ada.do(relay.Text(runes('ア', 'ア'+59)))
	expect(runes('ア', 'ア'+59))

	const cyrillicEf, deadAcute = 0x6C6, 0xFE51
	ada.do(down(control), relay.Key{Keysym: cyrillicEf, Scancode: 0x1E, Down: true}, relay.ReleaseAll{}) // selects all
	ada.do(down(control), down(altRight), down('@'), up('@'), up(control), up(altRight))
	ada.do(down(deadAcute), up(deadAcute), down('e'), up('e'), down(cyrillicEf), up(cyrillicEf))
	expect("@éф")

	browser.Eval[string](tab, "field.value = ''")
	ada.do(relay.Clipboard("пароль\n😀"), down(control), down('v'), relay.ReleaseAll{})
	expect("пароль\n😀")
	ada.chord(control, 'v')
	expect("пароль\n😀пароль\n😀")
	d.expectNothingToPaste()
}

func TestTypingAfterOthersHaveUsedTheKeyboard(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	sink := d.StartKeySink()
	d.Tap(capsLock)
	d.waitHeld(xproto.KeyButMaskLock)
	d.Run("xdotool", "type", "1")
	ada := d.join("ada").takeOver()
	ada.do(relay.Text("ßяaA"))
	sink.Expect("1ßяaA")

	d.Run("xdotool", "type", "2")
	ada.do(relay.Text("яж"))
	sink.Expect("1ßяaA2яж")

	d.Run("setxkbmap", "us")
	ada.do(down(shift), relay.Text("яж/\t"), down(0x0100D83D), down(0x0100DE00), up(shift))
	sink.Expect("1ßяaA2яжяж/\t😀")
}

func TestWithoutADisplayNothingIsLostSilently(t *testing.T) {
	t.Parallel()
	d := newDesk(t, withoutDisplay)
	sink := d.StartKeySink()
	ada := d.join("ada").takeOver()
	ada.do(relay.Text(strings.Repeat("long ", 20)+"pässword"), relay.Text("plain"))
	notice := ada.notice()
	wantError(t, notice.Err, relay.ErrCannotType)
	if strings.Contains(notice.Err.Error(), "ä") {
		t.Errorf("the error shows what was typed: %v", notice.Err)
	}
	ada.do(down('é'), up('é'))
	wantError(t, ada.notice().Err, relay.ErrCannotType)
	ada.do(relay.Clipboard("ж"), down(shift), down(insert), relay.ReleaseAll{})
	sink.Expect("plainéж")
}
