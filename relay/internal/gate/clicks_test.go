package gate_test

import (
	"context"
	"fmt"
	"image"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/rig/browser"
	"github.com/screenrelay/screenrelay/relay"
)

// startWindowManager runs xfwm4, which holds every click back until it has looked at it.
func (d *desk) startWindowManager() *rig.Process {
	home := rig.Dir(d.t)
	bus := filepath.Join(home, "bus")
	start := func(name string, args ...string) *rig.Process {
		cmd := d.Command(name, args...)
		cmd.Env = append(cmd.Env, "DBUS_SESSION_BUS_ADDRESS=unix:path="+bus, "XDG_CONFIG_HOME="+home, "XDG_CACHE_HOME="+home, "NO_AT_BRIDGE=1", "GIO_USE_VFS=local")
		return rig.Start(d.t, cmd)
	}
	start("dbus-daemon", "--session", "--nofork", "--nopidfile", "--address=unix:path="+bus)
	rig.WaitListening(d.t, "unix", bus)
	manager := start("xfwm4", "--sm-client-disable", "--compositor=off")
	rig.Eventually(d.t, "the window manager", func() bool {
		return strings.Contains(d.Run("xprop", "-root", "_NET_SUPPORTING_WM_CHECK"), "window id")
	})
	return manager
}

func TestKeysDoNotOvertakeAClick(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	manager := d.startWindowManager()
	tab := browser.HeadedIn(t, rig.NewNetwork(t), d.Display)
	tab.Navigate(`data:text/html,<textarea id=user style="position:fixed;inset:0;width:50vw"></textarea>` +
		`<textarea id=password style="position:fixed;inset:0 0 0 50vw;width:50vw"></textarea>`)
	expect := func(want string) {
		t.Helper()
		rig.Retry(t, "the fields' text", func() error {
			if got := browser.Eval[string](tab, "user.value + '|' + password.value"); got != want {
				return fmt.Errorf("got %q, want %q", got, want)
			}
			return nil
		})
	}
	user, password := image.Pt(d.Bounds().Dx()/4, 400), image.Pt(d.Bounds().Dx()*3/4, 400)
	d.WaitStill() // a starting Chromium can starve Xvnc until the screen is stale
	d.waitFreshness(relay.Live)
	ada := d.join("ada").takeOver()
	click := func(at image.Point) { ada.do(relay.Pointer{At: at, Buttons: 1}, relay.Pointer{At: at}) }
	rig.Eventually(t, "the first field to take the focus", func() bool {
		click(user)
		return browser.Eval[bool](tab, "document.hasFocus() && document.activeElement == user")
	})
	d.waitHeld(0)

	manager.Pause()
	time.AfterFunc(500*time.Millisecond, manager.Resume)
	click(password)
	ada.typeByKeys("Größe")
	expect("|Größe")

	t.Log("a modifier stays down for its clicks")
	browser.Eval[bool](tab, "window.shifted = []; onmousedown = (event) => { shifted.push(event.shiftKey) }; true")
	manager.Pause()
	time.AfterFunc(500*time.Millisecond, manager.Resume)
	ada.do(down(shift))
	click(password)
	click(password)
	ada.do(up(shift))
	tab.WaitFor(`shifted.join() === "true,true"`)
	d.waitHeld(0)

	t.Log("a window manager that hangs")
	browser.Eval[string](tab, "password.value = ''")
	manager.Pause()
	defer manager.Resume()
	click(user)
	ada.do(relay.Text("secret"))
	notice := ada.notice()
	for notice.Err == nil { // text that the clicks selected
		notice = ada.notice()
	}
	wantError(t, notice.Err, relay.ErrUnreachable)
	ada.do(relay.Text("!"))
	expect("|!")
}

func TestASilentDisplayCostsNoKeys(t *testing.T) {
	t.Parallel()
	var dials atomic.Int32
	d := newDesk(t, func(config *relay.Config) {
		config.DialDisplay = func(ctx context.Context) (relay.Display, error) {
			dials.Add(1)
			<-ctx.Done()
			return relay.Display{}, ctx.Err()
		}
	})
	sink := d.StartKeySink()
	ada, at := d.join("ada").takeOver(), image.Pt(100, 100)
	for _, text := range []relay.Text{"one", "two"} {
		ada.do(relay.Pointer{At: at, Buttons: 1}, relay.Pointer{At: at}, text)
	}
	sink.Expect("onetwo")
	if n := dials.Load(); n != 2 { // the other is the clipboard's, in the background
		t.Errorf("keys waited for the display %d times, want once", n-1)
	}
}
