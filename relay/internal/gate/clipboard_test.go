package gate_test

import (
	"image"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/jezek/xgb/xproto"

	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/relay"
)

// withAndWithoutDisplay runs test on a desk of each kind.
func withAndWithoutDisplay(t *testing.T, test func(*testing.T, *desk)) {
	t.Parallel()
	for name, option := range map[string]func(*relay.Config){"with a display": func(*relay.Config) {}, "without": withoutDisplay} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, newDesk(t, option))
		})
	}
}

func (p *person) chord(modifier, key uint32) {
	p.desk.t.Helper()
	p.do(down(modifier), down(key), up(key), up(modifier))
}

// copiedText skips word of a copy that comes ahead of its text.
func (p *person) copiedText() (text string) {
	p.desk.t.Helper()
	for text == "" {
		text = p.notice().Clipboard
	}
	return text
}

// pasteNow returns a function that pastes as a program does, with no process to start first.
func (d *desk) pasteNow() func() string {
	x := d.Conn()
	window, err := xproto.NewWindowId(x)
	rig.Check(d.t, err)
	xproto.CreateWindow(x, 0, window, xproto.Setup(x).DefaultScreen(x).Root, 0, 0, 1, 1, 0, xproto.WindowClassInputOnly, 0, 0, nil)
	clipboard, err := xproto.InternAtom(x, false, 9, "CLIPBOARD").Reply()
	rig.Check(d.t, err)
	return func() string {
		xproto.ConvertSelection(x, window, clipboard.Atom, xproto.AtomString, xproto.AtomString, xproto.TimeCurrentTime)
		for answered := false; !answered; {
			event, _ := x.WaitForEvent()
			_, answered = event.(xproto.SelectionNotifyEvent)
		}
		text, err := xproto.GetProperty(x, true, window, xproto.AtomString, xproto.AtomAny, 0, 1024).Reply()
		rig.Check(d.t, err)
		return string(text.Value)
	}
}

// awaitEndOfPaste returns once the clipboard has been taken anew, which makes Xvnc forget its text, or is long overdue.
func (d *desk) awaitEndOfPaste() {
	taken := func() string { return d.Run("xclip", "-out", "-selection", "clipboard", "-target", "TIMESTAMP") }
	for before, end := taken(), time.Now().Add(5*time.Second); taken() == before && time.Now().Before(end); {
		time.Sleep(50 * time.Millisecond)
	}
}

// expectNothingToPaste has another process hand back, and its bot paste at once.
func (d *desk) expectNothingToPaste() {
	d.t.Helper()
	paste := d.pasteNow()
	d.awaitEndOfPaste()
	d.writeLease(`{"holder": "agent", "viewer_id": null, "epoch": 8}`)
	if got := paste(); got != "" {
		d.t.Errorf("after another process handed back, its bot pasted %q", got)
	}
}

func TestAPasteIsThePersonsAlone(t *testing.T) {
	withAndWithoutDisplay(t, func(t *testing.T, d *desk) {
		sink, paste := d.StartKeySink(), d.pasteNow()
		ada := d.join("ada").takeOver()
		ada.do(relay.Clipboard("secret"))
		ada.chord(shift, insert)
		ada.do(relay.Text("+"))
		ada.chord(shift, insert)
		sink.Expect("secret+secret")
		ada.do(down(shift), up(shift))
		if twice := paste() + paste(); twice != "secretsecret" {
			t.Errorf("a program that asks twice got %q", twice)
		}
		d.expectNothingToPaste()

		rig.Eventually(t, "the hand-back", func() bool { return !d.screen.Lease().Human })
		ada.takeOver().do(relay.Clipboard("again"))
		rig.Eventually(t, "the clipboard", func() bool { return paste() == "again" })
		d.Run("xdotool", "mousemove", "5", "5", "click", "--repeat", "3", "1") // selects a line of the terminal
		if got := paste(); got != "again" {
			t.Errorf("after a selection, the clipboard has %q", got)
		}
		d.SetSelection("clipboard", "copied")
		d.join("bob").takeOver().do(relay.Text("!"))
		sink.Expect("secret+secret!")
		if got := d.secrets(); got != "" {
			t.Errorf("the next human found %q", got)
		}
	})
}

func TestAPasteIsTakenBackAfterAClickWithoutDisplay(t *testing.T) {
	t.Parallel()
	d := newDesk(t, withoutDisplay)
	sink := d.StartKeySink()
	ada := d.join("ada").takeOver()
	ada.do(relay.Clipboard("secret"))
	ada.chord(shift, insert)
	ada.do(relay.Pointer{At: image.Pt(40, 50), Buttons: 1}, relay.Pointer{At: image.Pt(40, 50)})
	sink.Expect("secret")
	d.expectNothingToPaste()
}

func TestACopyOutlivesAnEarlierPaste(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	ada := d.join("ada").takeOver()
	ada.do(relay.Clipboard("pasted"))
	rig.Eventually(t, "the clipboard", func() bool { return d.secrets() == "pastedpasted" })
	d.SetSelection("clipboard", "copied")
	if got := ada.copiedText(); got != "copied" || d.Selection("clipboard") != "copied" {
		t.Errorf("the holder got %q, and the clipboard has %q", got, d.Selection("clipboard"))
	}
}

func TestSelectingLeavesThePersonsClipboardAlone(t *testing.T) {
	withAndWithoutDisplay(t, func(t *testing.T, d *desk) {
		terminal := d.Start("xterm", "-T", "words", "-geometry", "80x24+0+0", "-e", "sh", "-c", "echo first second; exec cat")
		d.WaitWindow("words")
		ada := d.join("ada").takeOver()
		selects := func(want string, gesture ...relay.Input) {
			t.Helper()
			rig.Eventually(t, "the selection", func() bool {
				ada.do(gesture...)
				time.Sleep(300 * time.Millisecond) // or xterm counts a repetition as further clicks
				return strings.TrimSpace(d.Selection("primary")) == want
			})
		}
		first, end := relay.Pointer{At: image.Pt(3, 8)}, relay.Pointer{At: image.Pt(300, 8)}
		pressed := func(p relay.Pointer) relay.Pointer { return relay.Pointer{At: p.At, Buttons: 1} }
		selects("first", first, pressed(first), first, pressed(first), first)
		selects("first second", end, pressed(end), pressed(first), first)

		ada.chord(control, 'c') // which ends the terminal, so the keys have been sent
		select {
		case <-terminal.Exited():
		case <-time.After(time.Minute):
			t.Fatal("the terminal did not end")
		}
		d.SetSelection("clipboard", "copied")
		if got := ada.copiedText(); got != "copied" {
			t.Errorf("the holder's clipboard got %q", got)
		}
	})
}

func TestAnyPasteWithinTheLimitArrives(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	ada := d.join("ada").takeOver()
	dense := make([]byte, 256<<10)
	for i := range dense {
		dense[i] = byte(' ' + rand.IntN(95))
	}
	for _, text := range []string{strings.Repeat("ten bytes\n", 25_800), strings.Repeat("é\n.", 64<<10), string(dense)} {
		ada.do(relay.Clipboard(text))
		rig.Eventually(t, "the whole text", func() bool {
			if len(ada.Notices()) > 0 {
				t.Fatal(ada.notice().Err)
			}
			return d.Selection("clipboard") == text
		})
	}
}
