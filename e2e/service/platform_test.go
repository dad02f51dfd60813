// Package service_test uses the real binary as an agent product does: by HTTP alone, with a screen for each customer.
package service_test

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"image/color"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/rig/browser"
)

// A platform is a relay, the shop that its customers use, and a person's browser, all in a network with no way out.
type platform struct {
	*testing.T
	network   *rig.Network
	relay     *rig.Relay
	admin     client.Client
	shop      string
	person    *browser.Tab
	customers []*customer
}

// A customer's secrets share a prefix, by which a search finds anyone's.
type customer struct {
	name, password, invoice string
	colour                  color.RGBA // of the shop, once signed in
	recorded                bool
	agent, control          client.IssuedToken
}

const secretPrefix = "customers-secret-"

func newPlatform(t *testing.T, network *rig.Network, names ...string) *platform {
	p := &platform{T: t, network: network}
	for i, name := range names {
		p.customers = append(p.customers, &customer{
			name: name, password: strings.ToLower(rand.Text()[:6]), invoice: secretPrefix + name, colour: color.RGBA{uint8(40 * (i + 1)), 200, 90, 255},
			recorded: i == len(names)-1,
		})
	}
	settings := filepath.Join(rig.Dir(t), "config.yaml")
	rig.Check(t, os.WriteFile(settings, fmt.Appendf(nil, "geometry: 640x480\nmin_free_memory_mb: 1\nmax_screens: %d\ntemplates:\n  default: {ttl: 1h}\n", len(names)), 0o600))
	p.shop, p.relay = rig.StartSite(t, p.shopPages()), rig.StartRelay(t, "--config", settings)
	p.admin = p.as(p.relay.Token("admin"))
	t.Cleanup(func() { // after a failure
		folders, _ := os.ReadDir(filepath.Join(p.relay.StateDir, "screens"))
		for _, folder := range folders {
			_ = p.relay.Command("screen", "stop", "--force", folder.Name()).Run()
		}
	})
	p.person = browser.HeadlessIn(t, network)
	p.person.Focus()
	return p
}

func (p *platform) as(token string) client.Client {
	return client.Client{URL: p.relay.URL, Token: token, HTTP: &http.Client{Transport: &http.Transport{DialContext: p.network.Dial, DisableKeepAlives: true}}}
}

var signedOut = color.RGBA{250, 220, 120, 255}

func (p *platform) shopPages() http.Handler {
	visitor := func(password string) *customer {
		if i := slices.IndexFunc(p.customers, func(c *customer) bool { return c.password == password }); i >= 0 {
			return p.customers[i]
		}
		return nil
	}
	const page = `<!doctype html><body style="background: rgb(%d %d %d)">%s`
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var c *customer
		if cookie, err := r.Cookie("login"); err == nil {
			c = visitor(cookie.Value)
		}
		switch {
		case r.Method == http.MethodPost && visitor(r.FormValue("password")) == nil:
			p.Errorf("the shop got the password %q", r.FormValue("password"))
		case r.Method == http.MethodPost:
			http.SetCookie(w, &http.Cookie{Name: "login", Value: r.FormValue("password"), MaxAge: 3600})
			http.Redirect(w, r, "/", http.StatusSeeOther)
		case c == nil:
			fmt.Fprintf(w, page, signedOut.R, signedOut.G, signedOut.B, `<form method=post><input name=password autofocus autocomplete=off></form>`)
		case r.URL.Path == "/invoice":
			w.Header().Set("Content-Disposition", `attachment; filename="invoice.txt"`)
			fmt.Fprintln(w, c.invoice)
		default:
			fmt.Fprintf(w, page, c.colour.R, c.colour.G, c.colour.B, `<form action=/invoice><button autofocus>Invoice</button></form>`)
		}
	})
}

func (c *customer) request() client.NewScreen {
	return client.NewScreen{Name: c.name, Profile: c.name, Record: new(c.recorded), IdempotencyKey: "job of " + c.name}
}

// create makes a customer's screen and tokens.
func (p *platform) create(c *customer) {
	p.Helper()
	state, err := p.admin.CreateScreen(p.Context(), c.request())
	rig.Check(p, err)
	if state.Name != c.name || state.Profile != c.name || state.ExpiresAt.IsZero() || state.Desktop.State != client.DesktopRunning || !state.Desktop.Isolated {
		p.Fatalf("created %+v", state)
	}
	for role, token := range map[string]*client.IssuedToken{"agent": &c.agent, "control": &c.control} {
		*token, err = p.admin.CreateToken(p.Context(), client.NewToken{Role: role, Screen: c.name, Name: c.name, TTL: "1h"})
		rig.Check(p, err)
	}
}

func (p *platform) bot(c *customer) client.Screen { return p.as(c.agent.Token).Screen(c.name) }

func (p *platform) act(c *customer, action client.Action) client.Result {
	p.Helper()
	outcome, err := p.bot(c).Act(p.Context(), client.Batch{Actions: client.Actions{action}})
	rig.Check(p, err)
	return outcome.Results[0]
}

// The pixel at which the shop shows its colour.
const middleX, middleY = 320, 300

func (p *platform) botSees(c *customer, want color.RGBA) {
	p.Helper()
	rig.Retry(p, c.name+"'s bot to see the page", func() error {
		if got := rig.DecodePNG(p, p.act(c, client.Action{Action: "screenshot", Duration: new(1.0)}).PNG).RGBAAt(middleX, middleY); got != want {
			return fmt.Errorf("it sees %v, not %v", got, want)
		}
		return nil
	})
}

func (p *platform) personSees(want color.RGBA) {
	p.Helper()
	p.person.WaitFor(fmt.Sprintf(`app.dataset.freshness === "live" && canvas.getContext("2d").getImageData(%d, %d, 1, 1).data.join() === "%d,%d,%d,255"`,
		middleX, middleY, want.R, want.G, want.B))
}

func (p *platform) press(button string) {
	p.Helper()
	box := browser.Eval[struct{ X, Y, Width, Height float64 }](p.person, button+".getBoundingClientRect().toJSON()")
	p.person.Do(chromedp.MouseClickXY(box.X+box.Width/2, box.Y+box.Height/2))
}

const inControl = `chip.innerText.includes("You are in control")`

func (p *platform) takeOver(c *customer) {
	p.Helper()
	p.person.Navigate(c.control.URL)
	p.personSees(signedOut)
	p.press("takeover")
	p.person.WaitFor(inControl)
}

func (p *platform) signInAndHandBack(c *customer) {
	p.Helper()
	for _, key := range append(strings.Split(c.password, ""), "Enter") {
		for _, kind := range []input.DispatchKeyEventType{"keyDown", "keyUp"} {
			_, err := chromedp.Call(p.person.Context, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: kind, Key: key})
			rig.Check(p, err)
		}
	}
	p.personSees(c.colour)
	p.press("handback")
	p.person.WaitFor("!" + inControl)
}

func (p *platform) wantRefusal(code string, err error) {
	p.Helper()
	if got := rig.Refusal(err).Code; got != code {
		p.Errorf("want %s, got %s: %v", code, got, err)
	}
}

// sh runs a script on a customer's desktop, as their terminal would.
func (p *platform) sh(c *customer, script string, args ...string) string {
	p.Helper()
	return strings.TrimSpace(rig.Output(p, p.relay.Command(append([]string{"screen", "exec", c.name, "--", "sh", "-c", script, "sh"}, args...)...)))
}

// processes returns the command lines of all that runs in the network, apart from the test, the relay and the person's browser.
func (p *platform) processes() (found []string) {
	link := func(path string) string { target, _ := os.Readlink(path); return target }
	dirs, _ := filepath.Glob("/proc/[0-9]*")
	for _, dir := range dirs {
		command, _ := os.ReadFile(dir + "/cmdline")
		persons := link(dir+"/ns/uts") == link("/proc/self/ns/uts") && strings.Contains(link(dir+"/exe"), "chrom")
		if link(dir+"/ns/net") == link("/proc/thread-self/ns/net") && len(command) > 0 && !persons && dir != fmt.Sprint("/proc/", p.relay.PID()) && dir != fmt.Sprint("/proc/", os.Getpid()) {
			found = append(found, strings.ReplaceAll(string(command), "\x00", " "))
		}
	}
	return found
}

// traces returns the files of the state directory whose path or content has a text.
func (p *platform) traces(text string) (found []string) {
	_ = filepath.WalkDir(p.relay.StateDir, func(path string, entry fs.DirEntry, _ error) error {
		var content []byte
		if entry != nil && entry.Type().IsRegular() {
			content, _ = os.ReadFile(path)
		}
		if strings.Contains(path, text) || bytes.Contains(content, []byte(text)) {
			found = append(found, path)
		}
		return nil
	})
	return found
}
