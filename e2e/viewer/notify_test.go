package viewer_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"

	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/rig/browser"
)

// answering is how the person answers when the origin asks to notify them.
func answering(origin string, setting cdpbrowser.PermissionSetting) func(*page) {
	return func(p *page) {
		params := cdpbrowser.SetPermissionParams{Permission: &cdpbrowser.PermissionDescriptor{Name: "notifications"}, Setting: setting, Origin: origin}
		_, err := chromedp.CallBrowser(p.Context, cdpbrowser.SetPermission, params)
		rig.Check(p.t, err)
	}
}

// likeAndroid refuses the constructor, as Chrome does there, and counts the questions put to the person.
// It lists the notifications in turn with the pages.
const likeAndroid = `{
	const ask = Notification.requestPermission;
	window.questions = 0;
	Notification.requestPermission = () => (questions++, ask());
	window.Notification = new Proxy(Notification, {construct() { throw new TypeError("Illegal constructor") }});
	window.notifications = async () => {
		const [worker] = await navigator.serviceWorker.getRegistrations();
		return worker?.active ? navigator.locks.request("screenrelay notify /bots/", () => worker.getNotifications()) : [];
	};
}`

func (p *page) waitNotifications(want string) {
	p.t.Helper()
	p.WaitFor(fmt.Sprintf(`notifications().then((all) => all.map(({title, body}) => title + ": " + body).sort().join("; ") === %q)`, want))
}

func (p *page) waitBell(on bool) {
	p.t.Helper()
	p.WaitFor(fmt.Sprintf(`document.querySelector("#notify")?.ariaPressed === "%t"`, on))
}

// clickNotification tells the service worker of a click. DevTools has no way to make a real one.
func (p *page) clickNotification(script string) {
	p.t.Helper()
	browser.Eval[bool](p.ServiceWorker(script), `registration.getNotifications().then(([notification]) =>
		dispatchEvent(Object.assign(new Event("notificationclick"), {notification, waitUntil: (work) => work.catch(() => {})})))`)
}

func TestNotifications(t *testing.T) {
	t.Parallel()
	useWholeChromium(t)
	o := newOffice(t, 2)
	relay, err := url.Parse(o.relay.URL)
	rig.Check(t, err)
	proxy := httptest.NewServer(http.StripPrefix("/bots", httputil.NewSingleHostReverseProxy(relay)))
	t.Cleanup(proxy.Close)
	base := proxy.URL + "/bots"

	wall := o.openWall(base, running(likeAndroid), answering(proxy.URL, "denied"))
	o.ask("s01", "Sign in, <b>please</b>")
	wall.waitText("#call", "s01")
	if wall.Is("questions > 0") {
		t.Error("the page asked for permission without a click")
	}
	wall.click("#notify")
	wall.waitText("#complaint", "has not allowed")
	wall.waitBell(false)
	look("wall-blocked", wall, nil)

	answering(proxy.URL, "granted")(wall)
	wall.click("#notify")
	wall.waitNotifications("s01 needs help: Sign in, <b>please</b>")

	t.Log("a later tab knows the choice, and does not bring back what was swiped away")
	wall.WaitFor("notifications().then(([shown]) => (shown.close(), true))")
	other := o.openWall(base, running(likeAndroid), phone)
	other.waitBell(true)
	look("wall-bell", wall, other)
	o.ask("s02", "Enter the code")
	other.waitText("#call", "1 more")
	wall.waitText("#call", "1 more")
	other.waitNotifications("s02 needs help: Enter the code")
	o.takeOver("s02", "")
	wall.waitNotifications("")

	t.Log("a new request in the same words is news")
	o.dismiss("s01")
	o.ask("s01", "Sign in, <b>please</b>")
	wall.waitNotifications("s01 needs help: Sign in, <b>please</b>")
	other.click("#notify")
	wall.waitBell(false)
	wall.waitNotifications("")

	other.Navigate("about:blank")
	wall.click("#notify")
	wall.waitNotifications("s01 needs help: Sign in, <b>please</b>")
	wall.clickNotification(base + "/static/notifier.js")
	wall.waitText("#asked", "Sign in")

	t.Log("a screen's own page does the same")
	o.dismiss("s01")
	wall.waitBell(true)
	o.ask("s01", "Pay the invoice")
	wall.waitNotifications("s01 needs help: Pay the invoice")
	wall.takeOver().waitNotifications("")
}

func TestNoBellWithoutASecureContext(t *testing.T) {
	t.Parallel()
	useWholeChromium(t)
	o := newOffice(t, 1)
	if o.openWall(plain(o.relay.URL)).Is(visible("#notify")) {
		t.Error("the wall offers notifications that the browser will not show")
	}
}

func TestANotificationEndsWithItsHelpLink(t *testing.T) {
	t.Parallel()
	useWholeChromium(t)
	d := newDesk(t)
	p := openPage(t, d.ask("Sign in"), running(strings.Replace(likeAndroid, "/bots/", "/", 1)), answering(d.relay.URL, "granted"))
	p.click("#notify")
	p.waitNotifications("desk needs help: Sign in")
	p.click("#decline")
	p.click("#answer-declined")
	p.waitNotifications("")
}
