package gate_test

import (
	"image"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jezek/xgb/xproto"

	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/relay"
	"github.com/screenrelay/screenrelay/rfb"
)

const shiftAndButton = xproto.KeyButMaskShift | xproto.KeyButMaskButton1

func (p *person) holdShiftAndButton() {
	p.desk.t.Helper()
	p.do(down(shift), relay.Pointer{At: image.Pt(30, 40), Buttons: 1})
	p.desk.waitHeld(shiftAndButton)
}

func TestOnlyTheHolderGetsThrough(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	sink := d.StartKeySink()
	ada, bob := d.join("ada"), d.join("bob")
	wantError(t, ada.Send(down('x')), relay.ErrNotHolder)
	ada.takeOver()
	watcher, err := d.screen.Join(relay.ViewerConfig{ID: "ada"})
	rig.Check(t, err)
	defer watcher.Leave()
	for _, in := range []relay.Input{down('x'), relay.Text("x"), relay.Pointer{}, relay.Clipboard("x"), relay.Resize{Size: image.Pt(640, 480)}} {
		wantError(t, bob.Send(in), relay.ErrNotHolder)
		wantError(t, watcher.Send(in), relay.ErrNotHolder)
	}
	wantError(t, bob.handBack(false), relay.ErrNotHolder)
	wantError(t, ada.SendAt(0, down('x')), relay.ErrStaleEpoch)
	rig.Check(t, ada.SendAt(1, relay.Text("ada")))
	sink.Expect("ada")

	d.SetSelection("clipboard", "скопировано")
	if got := ada.copiedText(); got != "скопировано" || len(bob.Notices()) > 0 {
		t.Errorf("the holder got %+v, and another viewer %d notices", got, len(bob.Notices()))
	}
	ada.do(relay.Pointer{At: image.Pt(5000, -3)}, relay.Resize{Size: image.Pt(640, 480)})
	rig.Eventually(t, "the new size", func() bool { return d.screen.State().Width == 640 })
	if at, known, _ := d.screen.Pointer(); !known || at.Y != 0 || at.X > 799 {
		t.Errorf("watchers see the pointer at %v, %v", at, known)
	}
}

func TestBadInputIsRefused(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	ada := d.join("ada").takeOver()
	long := strings.Repeat("x", 256<<10+1)
	for _, in := range []relay.Input{relay.Text(long), relay.Clipboard(long), relay.Resize{}, relay.Resize{Size: image.Pt(8193, 1)}} {
		wantError(t, ada.Send(in), relay.ErrBadInput)
	}
	for _, takeover := range []relay.Takeover{{}, {ViewerID: "bob", Name: long}, {ViewerID: "bob", Reason: long}} {
		_, err := d.screen.TakeOver(t.Context(), takeover)
		wantError(t, err, relay.ErrBadInput)
	}
	var err error
	for i := 0; err == nil && i < 10; i++ {
		err = ada.Send(relay.Text(strings.Repeat("é", 128<<10)))
	}
	wantError(t, err, relay.ErrBacklog)
}

func TestTakeoverCutsOffLongTextAndReleases(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	sink := d.StartKeySink()
	ada, bob := d.join("ada").takeOver(), d.join("bob")
	ada.holdShiftAndButton()
	ada.do(relay.Text(runes('一', '一'+2000)))
	rig.Eventually(t, "typing to begin", func() bool { return sink.Typed() != "" })
	bob.takeOver()
	d.Tap('1') // marks the answer in the stream of keys
	wantError(t, ada.Send(down('x')), relay.ErrNotHolder)
	wantError(t, ada.notice().Err, relay.ErrStaleEpoch)
	d.waitHeld(0)
	bob.do(relay.Text("bob"))
	rig.Eventually(t, "the new holder's text", func() bool { return strings.Contains(sink.Typed(), "bob") })
	if got := sink.Typed(); !strings.HasSuffix(got, "1bob") {
		t.Errorf("typed %q", got)
	}
}

func TestLeavingReleasesAndKeepsControl(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	sink := d.StartKeySink()
	ada := d.join("ada").takeOver()
	ada.holdShiftAndButton()
	ada.do(relay.Text("früh"))
	ada.Leave()
	d.waitHeld(0)
	sink.Expect("früh")
	d.join("ada").do(relay.Text(" again"))
	sink.Expect("früh again")
}

func TestRestartReleasesKeepsControlAndStillClears(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	ada := d.join("ada").takeOver()
	ada.do(relay.Text("ж"))
	ada.holdShiftAndButton()
	rig.Check(t, d.screen.Close())
	d.waitHeld(0)
	wantError(t, ada.Send(down('x')), relay.ErrUnreachable)

	conn := d.Dial() // stands for a relay that is killed in the middle of a drag
	killed, err := rfb.NewClient(conn, rfb.ClientConfig{})
	rig.Check(t, err)
	rig.Check(t, killed.SendPointer(image.Pt(30, 40), 1))
	d.waitHeld(xproto.KeyButMaskButton1)
	rig.Check(t, conn.Close())
	d.open()
	d.waitHeld(0)
	if at, _ := d.Pointer(); at != image.Pt(30, 40) || d.bindings() != 1 {
		t.Errorf("the pointer is at %v, and %d keys are bound", at, d.bindings())
	}
	rig.Check(t, d.join("ada").handBack(false))
	if n := d.bindings(); n != 0 {
		t.Errorf("%d keys are still bound", n)
	}
}

func (d *desk) secrets() string { return d.Selection("clipboard") + d.Selection("primary") }

func TestHandBackDeliversThenClears(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	sink := d.StartKeySink()
	ada := d.join("ada").takeOver()
	d.SetSelection("primary", "selected")
	d.SetSelection("clipboard", "copied")
	d.Run("xprop", "-root", "-f", "CUT_BUFFER0", "8s", "-set", "CUT_BUFFER0", "buffered")
	ada.do(relay.Text("пароль\n"), down(shift))
	rig.Check(t, ada.handBack(false))
	properties := d.Run("xprop", "-root")
	if _, held := d.Pointer(); held != 0 || d.secrets() != "" || d.bindings() != 0 || strings.Contains(properties, "buffered") || strings.Contains(properties, "SCREENRELAY") {
		t.Errorf("left behind: mask %#x, selections %q, %d bindings, and\n%s", held, d.secrets(), d.bindings(), properties)
	}
	sink.Expect("пароль\r")
	if lease := d.screen.State().Lease; lease.Human || lease.Epoch != 2 {
		t.Errorf("the lease is %+v", lease)
	}
}

func TestHandBackClearsWithoutADisplay(t *testing.T) {
	t.Parallel()
	d := newDesk(t, withoutDisplay)
	ada := d.join("ada").takeOver()
	ada.do(relay.Clipboard("pasted"))
	rig.Eventually(t, "the clipboard", func() bool { return d.secrets() == "pastedpasted" })
	d.SetSelection("primary", "selected")
	rig.Check(t, ada.handBack(false))
	if got := d.secrets(); got != "" {
		t.Errorf("left behind: %q", got)
	}
}

func TestAnotherProcessChangesTheLease(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	ada := d.join("ada")
	d.writeLease(`{"holder": "human", "viewer_id": "ada", "since": 1798200000.25, "reason": "", "epoch": 7}`)
	rig.Eventually(t, "the takeover", func() bool { return d.screen.State().Lease.HeldBy("ada") })
	ada.do(relay.Clipboard("pasted"))
	ada.holdShiftAndButton()

	changed := d.screen.Changed()
	d.writeLease(`{"holder": "agent", "viewer_id": null, "epoch": 8}`)
	d.waitHeld(0)
	<-changed
	rig.Eventually(t, "the clipboard to be cleared", func() bool { return d.secrets() == "" })

	ada.takeOver()
	d.writeLease(`{"holder": "hum`)
	if lease := d.screen.Lease(); !lease.Human || lease.Damage == "" || lease.Epoch != 10 {
		t.Errorf("the lease is %+v", lease)
	}
	wantError(t, ada.Send(down('x')), relay.ErrNotHolder)
	rig.Check(t, ada.handBack(true))
}

func TestHandBackThatCannotBeStoredLeavesTheHumanInControl(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	ada := d.join("ada").takeOver()
	rig.Check(t, os.Symlink("/dev/full", filepath.Join(d.config.LeaseDir, "lease.json.tmp")))
	if err := ada.handBack(false); err == nil || !strings.Contains(err.Error(), "no space left") {
		t.Fatalf("got %v", err)
	}
	ada.holdShiftAndButton()
}

func TestFrozenScreen(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	sink := d.StartKeySink()
	ada, bob := d.join("ada").takeOver(), d.join("bob")
	ada.do(relay.Clipboard("pasted"), down(shift))
	d.waitHeld(xproto.KeyButMaskShift)

	d.Pause()
	ada.do(down('x'), up('x'), relay.Text("late"))
	wantError(t, ada.notice().Err, relay.ErrUnreachable)
	d.waitFreshness(relay.Stale)
	wantError(t, ada.Send(down('x')), relay.ErrUnreachable)
	wantError(t, ada.handBack(false), relay.ErrNotCleared)
	bob.takeOver()
	rig.Check(t, bob.handBack(true))

	d.Resume()
	d.waitHeld(0)
	rig.Eventually(t, "the clipboard to be cleared", func() bool { return d.secrets() == "" })
	d.waitFreshness(relay.Live)
	bob.takeOver().do(relay.Text("fresh"))
	sink.Expect("fresh")
}

func TestDeadScreenCanBeHandedBack(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	ada := d.join("ada").takeOver()
	d.Kill()
	d.waitFreshness(relay.Offline)
	rig.Check(t, ada.handBack(false))
}

type inputLatencies struct{ atomic.Int64 }

func (l *inputLatencies) Observe(stage relay.Stage, d time.Duration) {
	if stage == relay.StageInputToFrame && d > 0 {
		l.Add(1)
	}
}

func TestInputToFrameIsObserved(t *testing.T) {
	t.Parallel()
	var observed inputLatencies
	d := newDesk(t, func(config *relay.Config) { config.Observer = &observed })
	d.Start("xterm", "-T", "shell", "-e", "cat")
	d.Run("xdotool", "windowfocus", "--sync", d.WaitWindow("shell"))
	if n := observed.Load(); n != 0 {
		t.Fatalf("%d latencies before any input", n)
	}
	rig.Eventually(t, "a latency", func() bool {
		rig.Check(t, d.screen.Bot().Act(t.Context(), 0, relay.Text("x")))
		return observed.Load() > 0
	})
}
