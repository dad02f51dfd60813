package gate_test

import (
	"testing"

	"github.com/jezek/xgb/xproto"

	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/relay"
)

func TestPasteYieldsOnlyToAnUnheardCopy(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	sink, x := d.StartKeySink(), d.Conn()
	// This window never says what it has, so Xvnc announces nothing, as for a picture.
	window, err := xproto.NewWindowId(x)
	rig.Check(t, err)
	xproto.CreateWindow(x, 0, window, xproto.Setup(x).DefaultScreen(x).Root, 0, 0, 1, 1, 0, xproto.WindowClassInputOnly, 0, 0, nil)
	clipboard, err := xproto.InternAtom(x, false, 9, "CLIPBOARD").Reply()
	rig.Check(t, err)
	ada, bob := d.join("ada").takeOver(), d.join("bob")
	ada.do(relay.ReleaseAll{})
	rig.Eventually(t, "word of a copy", func() bool {
		rig.Check(t, xproto.SetSelectionOwnerChecked(x, window, clipboard.Atom, xproto.TimeCurrentTime).Check())
		return len(ada.Notices()) > 0
	})
	if notice := ada.notice(); notice.Copy == 0 || notice.Clipboard != "" || len(bob.Notices()) > 0 {
		t.Errorf("the holder was told %+v, and a watcher %d things", notice, len(bob.Notices()))
	}

	ada.do(relay.Paste{Text: "older"}, relay.Text("."))
	sink.Expect(".")
	owner, err := xproto.GetSelectionOwner(x, clipboard.Atom).Reply()
	rig.Check(t, err)
	if owner.Owner != window {
		t.Error("a paste replaced a copy that its viewer had not heard of")
	}
	ada.do(relay.Paste{Text: "newer", HeardCopies: 1000}, down(shift), down(insert), up(insert), up(shift))
	sink.Expect(".newer")
}

func TestMenuMayCopyUnseenWithoutDisplay(t *testing.T) {
	t.Parallel()
	ada := newDesk(t, withoutDisplay).join("ada").takeOver()
	ada.do(relay.Pointer{Buttons: 4}, relay.Pointer{})
	if notice := ada.notice(); notice != (relay.Notice{MayHaveCopied: true}) {
		t.Errorf("a right click brought %+v", notice)
	}
}
