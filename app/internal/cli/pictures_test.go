package cli

import (
	"bufio"
	"encoding/json"
	"fmt"
	"image"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/rig"
)

func TestManyPicturesAtOnceTakeBoundedMemory(t *testing.T) {
	t.Parallel()
	const desk, most = "/api/v1/screens/desk", 700 << 20
	size := image.Pt(3840, 2160)
	x := rig.StartXvnc(t, rig.XvncOptions{Size: size})
	x.Paint(image.Point{}, rig.Photo(size, 1))
	r := rig.StartRelay(t, "--screen", "desk="+x.Source())
	bot := r.Token("agent")
	rig.Eventually(t, "the screen", func() bool { return strings.Contains(string(r.Get(desk, bot)), `"live"`) })
	ask := func(route, body string) *bufio.Reader {
		conn := rig.Dial(t, "tcp", strings.TrimPrefix(r.URL, "http://"))
		fmt.Fprintf(conn, "%s HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n\r\n%s", route, bot, len(body), body)
		return bufio.NewReader(conn)
	}
	batch := func(pictures int) *http.Response {
		body := `{"actions": [` + strings.Repeat(`{"action": "screenshot"}, `, pictures) + `{"action": "wait", "duration": 0}]}`
		response, err := http.ReadResponse(ask("POST "+desk+"/actions", body), nil)
		rig.Check(t, err)
		return response
	}
	batch(10) // never read, and closed with its connection
	batch(10)

	var callers sync.WaitGroup
	for range 50 {
		answer := ask("GET "+desk+"/capture", "")
		callers.Go(func() {
			response, err := http.ReadResponse(answer, nil)
			if err == nil {
				defer response.Body.Close()
				_, err = io.Copy(io.Discard, response.Body)
			}
			if err != nil || response.StatusCode != http.StatusOK {
				t.Errorf("%v, %v", response, err)
			}
		})
	}
	callers.Wait()
	response := batch(1)
	defer response.Body.Close()
	var outcome client.Outcome
	rig.Check(t, json.NewDecoder(response.Body).Decode(&outcome))
	if string(outcome.Results[0].PNG) != string(r.Get(desk+"/capture", bot)) {
		t.Error("a batch's picture is not the capture")
	}
	if peak := r.PeakMemory(t); peak > most {
		t.Errorf("the relay took %d MiB", peak>>20)
	}
}
