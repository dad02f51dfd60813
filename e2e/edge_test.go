package e2e

import (
	"image"
	"testing"

	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/rig"
)

func TestOneOriginAndTwoEdges(t *testing.T) {
	t.Parallel()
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
	screen := origin.Client(ada).Screen("desk")
	state, err := screen.State(t.Context())
	rig.Check(t, err)
	if state.Viewers != 2 {
		t.Errorf("the origin has %d viewers", state.Viewers)
	}

	outsider := connect(t, origin.RFBURL("desk", origin.Token("watch")))
	_, err = screen.TakeOver(t.Context(), client.Takeover{Private: true})
	rig.Check(t, err)
	x.Fill(image.Rect(0, 0, 300, 300), 0xff0000)
	waitExact(t, x.Display, connect(t, origin.RFBURL("desk", ada)))
	for _, v := range viewers {
		rig.WaitSamePicture(t, outsider.Picture, v.Picture)
	}
	_, err = screen.HandBack(t.Context(), client.Handback{})
	rig.Check(t, err)
	followsChanges(t, x.Display, viewers...)

	origin.Restart()
	followsChanges(t, x.Display, viewers...)
}
