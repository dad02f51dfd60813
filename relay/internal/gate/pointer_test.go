package gate_test

import (
	"image"
	"os"
	"testing"

	"github.com/jezek/xgb/xproto"

	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/relay"
	"github.com/screenrelay/screenrelay/rfb"
)

func TestRestartLeavesThePointerWhereItIs(t *testing.T) {
	withAndWithoutDisplay(t, func(t *testing.T, d *desk) {
		restart := func(want image.Point) {
			t.Helper()
			d.open()
			d.join("ada").do(down(shift)) // which follows whatever the new relay does first
			d.waitHeld(xproto.KeyButMaskShift)
			if at, _ := d.Pointer(); at != want {
				t.Errorf("the pointer is at %v, want %v", at, want)
			}
		}
		ada := d.join("ada").takeOver()
		ada.holdShiftAndButton()
		killedState := t.TempDir()
		rig.Check(t, os.CopyFS(killedState, os.DirFS(d.config.LeaseDir)))
		rig.Check(t, d.screen.Close())
		d.waitHeld(0)
		d.Run("xdotool", "mousemove", "--sync", "200", "100")
		restart(image.Pt(200, 100))

		t.Log("a relay that was killed in the middle of a drag")
		rig.Check(t, d.screen.Close())
		d.waitHeld(0)
		conn := d.Dial()
		killed, err := rfb.NewClient(conn, rfb.ClientConfig{})
		rig.Check(t, err)
		rig.Check(t, killed.SendPointer(image.Pt(30, 40), 1))
		d.waitHeld(xproto.KeyButMaskButton1)
		rig.Check(t, conn.Close())
		d.config.LeaseDir = killedState
		restart(image.Pt(30, 40))

		rig.Check(t, d.join("ada").handBack(false))
		if got, err := d.screen.Bot().Pointer(t.Context(), d.screen.Lease().Epoch); got != (relay.Pointer{At: image.Pt(30, 40)}) {
			t.Errorf("the bot finds the pointer at %v, %v", got, err)
		}
	})
}
