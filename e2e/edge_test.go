package e2e

import (
	"encoding/json"
	"image"
	"net/http"
	"strings"
	"testing"

	"github.com/screenrelay/screenrelay/internal/rig"
)

func TestOneOriginAndTwoEdges(t *testing.T) {
	x := rig.StartXvnc(t, rig.XvncOptions{})
	x.HideCursor()
	origin, _ := serve(t, x.Source())
	ada := origin.Token("control") // which the edges share with a person, against advice
	var viewers []viewer
	for range 2 {
		edge, url := serve(t, origin.RFBURL("desk", ada))
		viewers = append(viewers, connect(t, url), connect(t, url), connect(t, "unix:"+edge.ViewerSocket("desk")))
	}
	followsChanges(t, x.Display, viewers...)
	var state struct{ Viewers int }
	rig.Check(t, json.Unmarshal(origin.Get("/api/v1/screens/desk", ada), &state))
	if state.Viewers != 2 {
		t.Errorf("the origin has %d viewers", state.Viewers)
	}

	post := func(route, body string) {
		request, err := http.NewRequest(http.MethodPost, origin.URL+"/api/v1/screens/desk/"+route, strings.NewReader(body))
		rig.Check(t, err)
		request.Header.Set("Authorization", "Bearer "+ada)
		response, err := http.DefaultClient.Do(request)
		rig.Check(t, err)
		if response.Body.Close(); response.StatusCode != http.StatusOK {
			t.Fatalf("%s: %s", route, response.Status)
		}
	}
	outsider := connect(t, origin.RFBURL("desk", origin.Token("watch")))
	post("takeover", `{"private": true}`)
	x.Fill(image.Rect(0, 0, 300, 300), 0xff0000)
	waitExact(t, x.Display, connect(t, origin.RFBURL("desk", ada)))
	for _, v := range viewers {
		rig.WaitSamePicture(t, outsider.Picture, v.Picture)
	}
	post("handback", "")
	followsChanges(t, x.Display, viewers...)

	origin.Restart()
	followsChanges(t, x.Display, viewers...)
}
