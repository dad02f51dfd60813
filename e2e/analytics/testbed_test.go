// Package analytics_test plays scenes in Chromium on Xvnc, with nobody watching, and asks the real binary what it saw.
package analytics_test

import (
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"net/http"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/rig/browser"
	"github.com/screenrelay/screenrelay/relay/activity"
)

const desk = "/api/v1/screens/desk"

// A testbed is a browser on a relayed screen, and the site that it shows.
type testbed struct {
	*testing.T
	x       *rig.Xvnc
	relay   *rig.Relay
	tab     *browser.Tab
	site    string
	agent   string // a token
	bot     client.Screen
	release chan struct{} // lets the loading page finish
}

func newTestbed(t *testing.T, browserFlags ...string) *testbed {
	s := &testbed{T: t, x: rig.StartXvnc(t, rig.XvncOptions{Size: image.Pt(800, 640)}), release: make(chan struct{})}
	video := filepath.Join(rig.Dir(t), "video.webm")
	mux := http.NewServeMux()
	mux.Handle("/", http.FileServer(http.Dir("testdata")))
	mux.Handle("/manual/", http.StripPrefix("/manual", http.FileServer(http.Dir("/usr/share/doc/python3-doc/html"))))
	makeVideo := sync.OnceFunc(func() {
		film := exec.Command("ffmpeg", "-f", "lavfi", "-i", "mandelbrot=s=320x240:r=10:end_pts=40:maxiter=200", "-t", "3.3", "-c:v", "libvpx", "-deadline", "realtime", video)
		if out, err := film.CombinedOutput(); err != nil {
			t.Errorf("ffmpeg: %v\n%s", err, out)
		}
	})
	mux.HandleFunc("/video.webm", func(w http.ResponseWriter, r *http.Request) {
		makeVideo()
		http.ServeFile(w, r, video)
	})
	mux.HandleFunc("/photo.png", func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-s.release:
			_ = png.Encode(w, rig.Photo(image.Pt(320, 240), 1))
		case <-r.Context().Done():
		}
	})
	s.site, s.tab = rig.StartSite(t, mux), browser.Headed(t, s.x.Display, browserFlags...)
	s.relay = rig.StartRelay(t, "--screen", "desk="+s.x.Source())
	s.agent = s.relay.Token("agent")
	s.bot = s.relay.Client(s.agent).Screen("desk")
	return s
}

// play runs a scene on a page of the site, once that is on the screen.
func (s *testbed) play(name, page string, scene func(*testbed)) {
	s.Run(name, func(t *testing.T) {
		on := *s
		on.T = t
		s.tab.Navigate(s.site + page)
		browser.Eval[float64](s.tab, "new Promise((painted) => requestAnimationFrame(() => requestAnimationFrame(painted)))")
		scene(&on)
	})
}

// mcp starts the MCP server with the flags, and returns a way to call its tools.
func (s *testbed) mcp(flags ...string) func(tool, arguments string) activity.Outcome {
	transport := &mcp.CommandTransport{Command: s.relay.Command(append([]string{"mcp"}, flags...)...)}
	transport.Command.Stderr = s.Output()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(s.Context(), transport, nil)
	rig.Check(s, err)
	s.Cleanup(func() { session.Close() })
	return func(tool, arguments string) (outcome activity.Outcome) {
		result, err := session.CallTool(s.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
		rig.Check(s, err)
		if text := result.Content[0].(*mcp.TextContent).Text; json.Unmarshal([]byte(text), &outcome) != nil {
			s.Fatalf("%s: %s", tool, text)
		}
		return outcome
	}
}

func (s *testbed) act(action client.Action) {
	s.Helper()
	_, err := s.bot.Act(s.Context(), client.Batch{Actions: client.Actions{action}})
	rig.Check(s, err)
}

func (s *testbed) capture() { s.relay.Get(desk+"/capture", s.agent) }

func (s *testbed) wait(wait activity.Wait) activity.Outcome {
	s.Helper()
	outcome, err := s.bot.Wait(s.Context(), client.Wait{Wait: wait})
	rig.Check(s, err)
	return outcome
}

// want waits, for as long as the rig would, until the screen has settled or changed.
func (s *testbed) want(until string, wait activity.Wait) {
	s.Helper()
	wait.Until, wait.Timeout = until, new(rig.Patience.Seconds())
	if got := s.wait(wait); got.Outcome != until {
		s.Fatalf("got %+v, want %s", got, until)
	}
}

// neverSettles tries again, since a busy machine may stall the browser for a whole wait.
func (s *testbed) neverSettles(id string, wait activity.Wait) {
	s.Helper()
	wait.Quiet, wait.Timeout = new(0.6), new(0.6)
	rig.Eventually(s, "a wait that the "+id+" outlasts", func() bool {
		waited := s.wait(wait)
		return waited.Outcome == "timeout" && s.in(id, waited.Regions)
	})
}

func (s *testbed) settle() { s.Helper(); s.want(activity.Settled, activity.Wait{}) }

// step is how a bot works: it looks, acts, and waits for the effect.
func (s *testbed) step(action client.Action) {
	s.Helper()
	s.capture()
	s.act(action)
	s.want(activity.Changed, activity.Wait{Since: activity.LastCapture})
	s.want(activity.Settled, activity.Wait{Quiet: new(0.35)})
}

func (s *testbed) analytics() client.Analytics {
	s.Helper()
	report, err := s.bot.Analytics(s.Context())
	rig.Check(s, err)
	return report
}

func (s *testbed) summary() activity.Summary { return s.analytics().Summary }

func (s *testbed) until(what string, holds func(activity.Summary) bool) (now activity.Summary) {
	s.Helper()
	rig.Retry(s, what, func() error {
		time.Sleep(100 * time.Millisecond)
		if now = s.summary(); !holds(now) {
			return fmt.Errorf("%+v", now)
		}
		return nil
	})
	return now
}

// place returns where an element of the page is on the screen.
func (s *testbed) place(id string) image.Rectangle {
	r := browser.Eval[[4]float64](s.tab, `{ const r = document.getElementById("`+id+`").getBoundingClientRect(), top = outerHeight - innerHeight;
		[r.left, r.top + top, r.right, r.bottom + top] }`)
	return image.Rect(int(r[0]), int(r[1]), int(r[2]), int(r[3]))
}

func (s *testbed) click(id string) client.Action {
	return clickAt(s.place(id).Min.Add(image.Pt(10, 10)))
}

func clickAt(p image.Point) client.Action {
	return client.Action{Action: "left_click", Coordinate: []float64{float64(p.X), float64(p.Y)}}
}

// in reports whether one of the regions lies in an element, give or take the window's frame.
func (s *testbed) in(id string, regions []activity.Region) bool {
	place := s.place(id).Inset(-16)
	for _, r := range regions {
		if rectangle(r).In(place) {
			return true
		}
	}
	return false
}

func rectangle(r activity.Region) image.Rectangle {
	return image.Rect(r.X, r.Y, r.X+r.Width, r.Y+r.Height)
}
