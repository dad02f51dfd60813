package cli

import (
	"fmt"
	"image"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/gorilla/websocket"
	"github.com/jezek/xgb/xproto"
	"golang.org/x/sys/unix"

	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/rfb"
	"github.com/screenrelay/screenrelay/transports"
)

func TestViewersBeyondTheDescriptorLimitAreTurnedAwayFirst(t *testing.T) {
	t.Parallel()
	const limit, desk = 80, "/api/v1/screens/desk"
	x := rig.StartXvnc(t, rig.XvncOptions{Size: image.Pt(200, 200)})
	r := rig.StartRelay(t, "--screen", "desk="+x.Source())
	watch, other, control, bot := r.Token("watch"), r.Token("control"), r.Token("control"), r.Token("agent")
	rig.Check(t, unix.Prlimit(r.PID(), unix.RLIMIT_NOFILE, &unix.Rlimit{Cur: limit, Max: limit}, nil))

	client := &http.Client{Timeout: rig.Patience, Transport: &http.Transport{DisableKeepAlives: true}}
	call := func(route, token string) string {
		t.Helper()
		method, path, _ := strings.Cut(route, " ")
		request, err := http.NewRequest(method, r.URL+desk+path, nil)
		rig.Check(t, err)
		request.Header.Set("Authorization", "Bearer "+token)
		response, err := client.Do(request)
		rig.Check(t, err)
		t.Cleanup(func() { response.Body.Close() })
		return refusal(response)
	}
	succeed := func(route, token string) {
		t.Helper()
		if got := call(route, token); got != "" {
			t.Fatalf("%s: %s", route, got)
		}
	}
	rig.Eventually(t, "the screen", func() bool { return call("GET /capture", bot) == "" })

	for way, enter := range map[string]func() string{
		"a WebSocket":          func() string { return knock(t, r.RFBURL("desk", watch)) },
		"a controller's":       func() string { return knock(t, r.RFBURL("desk", other)) },
		"an event stream":      func() string { return call("GET /events", watch) },
		"an agent's":           func() string { return call("GET /events", bot) },
		"a recording's stream": func() string { return call("GET /recording", watch) },
		"viewer.sock": func() string {
			if _, err := rfb.NewClient(rig.Dial(t, "unix", r.ViewerSocket("desk")), rfb.ClientConfig{}); err != nil {
				return err.Error()
			}
			return ""
		},
	} {
		said := ""
		for i := 0; said == "" && i < limit; i++ {
			said = enter()
		}
		if !strings.Contains(said, "ulimit -n") {
			t.Fatalf("%s was turned away with %q", way, said)
		}
	}
	webRTC := regexp.MustCompile(`offering WebRTC.* tcp=(\S+)`).FindStringSubmatch(r.Output())[1]
	loiter := func() {
		for range 5 {
			rig.Dial(t, "unix", r.ViewerSocket("desk"))
		}
		for range limit {
			rig.Dial(t, "tcp", webRTC)
			rig.Dial(t, "tcp", strings.TrimPrefix(r.URL, "http://"))
			fmt.Fprint(rig.Dial(t, "tcp", strings.TrimPrefix(r.URL, "http://")), "GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n")
		}
	}
	loiter()
	succeed("GET /capture", bot)

	succeed("POST /takeover", control)
	source, err := transports.ParseSource(r.RFBURL("desk", control+"&takeover=1"))
	rig.Check(t, err)
	for range 2 { // the holder connects, loses the link, and is back
		conn, err := source.Dial(t.Context())
		rig.Check(t, err)
		_, err = rfb.NewClient(conn, rfb.ClientConfig{})
		rig.Check(t, err)
		shiftIs := func(want uint16) func() bool {
			return func() bool { _, held := x.Pointer(); return held&xproto.KeyButMaskShift == want }
		}
		loiter()
		_, err = conn.Write([]byte{4, 1, 0, 0, 0, 0, 0xFF, 0xE1}) // KeyEvent: Shift_L goes down
		rig.Check(t, err)
		rig.Eventually(t, "the holder's key", shiftIs(xproto.KeyButMaskShift))
		conn.Close()
		rig.Eventually(t, "its release", shiftIs(0))
	}
	succeed("POST /handback", control)
	x.Restart()
	rig.Eventually(t, "the screen to be back", func() bool { return call("GET /capture", bot) == "" })
	if strings.Contains(r.Output(), "too many open files") {
		t.Error("the relay ran out of descriptors")
	}
}

// knock opens a WebSocket and leaves it open, or returns why not.
func knock(t *testing.T, url string) string {
	conn, response, err := websocket.DefaultDialer.Dial(url, nil)
	if response == nil {
		return err.Error()
	}
	defer response.Body.Close()
	if conn != nil {
		t.Cleanup(func() { conn.Close() })
	}
	return refusal(response)
}

func refusal(response *http.Response) string {
	if response.StatusCode < 300 {
		return ""
	}
	body, _ := io.ReadAll(response.Body)
	return response.Status + " " + string(body)
}
