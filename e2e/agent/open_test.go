package agent_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/gorilla/websocket"

	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/rig"
)

// A surfer uses open_url on a whole desktop, since a window manager decides what is in front.
type surfer struct {
	t      *testing.T
	screen client.Screen
	site   string
	typed  chan string
}

func (s *surfer) page(script string) string { return s.site + "/page?" + url.QueryEscape(script) }

func (s *surfer) do(actions ...client.Action) (outcome string) {
	result, err := s.screen.Act(s.t.Context(), client.Batch{Actions: actions})
	if err != nil {
		return fmt.Sprint(rig.Refusal(err).Code, ": ", err)
	}
	return "at " + result.Results[0].URL + "."
}

func (s *surfer) open(want, address string, then ...client.Action) {
	s.t.Helper()
	got := s.do(append([]client.Action{{Action: "open_url", URL: address}}, then...)...)
	for part := range strings.SplitSeq(want, "…") {
		if !strings.Contains(got, part) {
			s.t.Fatalf("%s: got %s, want %s", address, got, want)
		}
	}
}

// openAndType shows that the page has the keyboard as soon as open_url has answered.
func (s *surfer) openAndType(word, script string) {
	s.t.Helper()
	s.open("at "+s.site, s.page(script), client.Action{Action: "type", Text: word + "\n"})
	rig.Eventually(s.t, word+" to reach the page", func() bool { return len(s.typed) > 0 })
	if got := <-s.typed; got != word {
		s.t.Fatalf("the page got %q, want %q", got, word)
	}
}

func (s *surfer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	query, _ := url.QueryUnescape(r.URL.RawQuery)
	switch r.URL.Path {
	case "/typed":
		s.typed <- query
	case "/moved":
		http.Redirect(w, r, "/new", http.StatusFound)
	case "/file":
		w.Header().Set("Content-Disposition", "attachment")
	case "/private":
		w.Header().Set("WWW-Authenticate", `Basic realm="x"`)
		w.WriteHeader(http.StatusUnauthorized)
	default:
		fmt.Fprintf(w, `<!doctype html><input autofocus onchange="fetch('/typed?' + value)"><script>%s</script>`, query)
	}
}

func TestOpenURL(t *testing.T) {
	t.Parallel()
	network := rig.NewNetwork(t)
	network.Do(func() {
		relay := rig.StartDesktop(t, "--geometry", "800x600")
		agent := relay.Token("agent")
		s := &surfer{t: t, screen: relay.Client(agent).Screen("default"), typed: make(chan string, 9)}
		s.site = rig.StartSite(t, s)
		s.openAndType("started", "")

		conn, response, err := (&websocket.Dialer{NetDialContext: network.Dial}).Dial("ws"+relay.URL[len("http"):]+"/api/v1/screens/default/cdp?token="+agent, nil)
		rig.Check(t, err)
		defer response.Body.Close()
		defer conn.Close()
		bot := &tab{t: t, conn: conn}
		first := shownPages(bot)[0].TargetID

		t.Log("a minimised window, behind a terminal")
		rig.Start(t, relay.Command("screen", "exec", "default", "--", "xterm", "-e", "bash", "-c", "read -n1; exec 3<>/dev/tcp/"+
			strings.Replace(s.site[len("http://"):], ":", "/", 1)+`; printf 'GET /typed? HTTP/1.0\r\n\r\n' >&3; cat`))
		rig.Eventually(t, "the terminal to have the keyboard", func() bool { s.do(client.Action{Action: "key", Text: "Escape"}); return len(s.typed) > 0 })
		<-s.typed
		var window struct{ WindowID int }
		askBrowser(bot, "Browser.getWindowForTarget", fmt.Sprintf(`{"targetId": %q}`, first), &window)
		bot.callIn("", "Browser.setWindowBounds", fmt.Sprintf(`{"windowId": %d, "bounds": {"windowState": "minimized"}}`, window.WindowID))
		s.openAndType("restored", "")

		t.Log("the tab in front, whichever window has it")
		second := bot.callIn("", "Target.createTarget", `{"url": "about:blank"}`).TargetID // which leaves the focus in the address bar
		s.openAndType("second", "2")
		third := bot.callIn("", "Target.createTarget", fmt.Sprintf(`{"url": %q, "newWindow": true}`, s.site)).TargetID
		s.openAndType("third", "3")
		bot.target = second
		bot.attach()
		bot.callIn(bot.session, "Page.bringToFront", `{}`)
		bot.callIn(bot.session, "Runtime.evaluate", `{"awaitPromise": true, "expression": "new Promise((done) => setInterval(() => document.hasFocus() && done(), 9))"}`)
		s.open("at "+s.site+"/new.", s.site[len("http://"):]+"/moved")
		want := map[string]string{first: s.page(""), second: s.site + "/new", third: s.page("3")}
		for _, page := range shownPages(bot) {
			if page.URL != want[page.TargetID] {
				t.Errorf("a tab shows %s, want %q", page.URL, want[page.TargetID])
			}
		}

		t.Log("what is not a page")
		s.open("at "+s.site+"/new.", s.site+"/file")
		s.open("load_failed…net::ERR_CONNECTION_REFUSED", rig.FreeAddr(t))
		s.open("dialog_open…name and password", s.site+"/private")

		t.Log("no dialog is answered")
		s.open("at "+s.site, s.page(`fetch("/typed?" + confirm("Pay?"))`))
		s.open(`dialog_open…confirm dialog "Pay?"`, s.site)
		bot.attach()
		bot.callIn(bot.session, "Page.handleJavaScriptDialog", `{"accept": true}`)
		rig.Eventually(t, "the page to get its answer", func() bool { return len(s.typed) > 0 && <-s.typed == "true" })
		s.openAndType("unsaved", "onbeforeunload = (event) => event.preventDefault()")
		s.open("dialog_open…beforeunload", s.site)
		bot.attach()
		bot.callIn(bot.session, "Page.handleJavaScriptDialog", `{"accept": true}`)
	})
}

func shownPages(bot *tab) []struct{ TargetID, URL string } {
	var found struct {
		TargetInfos []struct{ TargetID, URL string }
	}
	askBrowser(bot, "Target.getTargets", `{"filter": [{"type": "page"}]}`, &found)
	return found.TargetInfos
}

func askBrowser(bot *tab, method, params string, result any) {
	bot.t.Helper()
	rig.Check(bot.t, json.Unmarshal(bot.resultIn("", method, params), result))
}
