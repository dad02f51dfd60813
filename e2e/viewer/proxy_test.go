package viewer_test

import (
	"testing"

	"github.com/screenrelay/screenrelay/internal/rig"
)

func TestTwoRelaysBehindNginx(t *testing.T) {
	t.Parallel()
	one, two := newDesk(t), newDesk(t)
	base := plain("http://" + rig.StartNginx(t, "", rig.NginxLocation(t, "bots/one", one.relay.URL)+rig.NginxLocation(t, "two", two.relay.URL)))
	term := one.terminal()
	other := openPage(t, two.link(base+"/two", "control", "Bob")).waitFreshness("live")

	p := openPage(t, base+"/bots/one/#token="+one.relay.Token("control", "--name", "Ada"))
	p.WaitFor(visible(`li[data-freshness="live"] canvas`))
	p.click(".card")
	p.waitFreshness("live").takeOver().write("hello")
	term.want("hello")
	if p.Is(`isSecureContext || location.href.includes("token")`) {
		t.Error("the page is a secure context, or has the token in its address")
	}
	other.waitText("#chip", "Bot is in control")
	two.wantLease("agent", 0)

	p.Navigate(two.link(base+"/two", "control", "Ada"))
	p.waitText("#chip", "Bot is in control")
	other.takeOver()
	p.waitText("#chip", "Bob is in control")
	p.Navigate(base + "/bots/one/screens/desk")
	p.waitText("#chip", "You are in control")
	p.handBack()
	other.waitText("#chip", "You are in control")

	one.relay.Kill()
	p.waitFreshness("link")
	one.relay.Restart()
	p.waitFreshness("live")
}
