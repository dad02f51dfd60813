package dialect

import (
	"math"

	"github.com/screenrelay/screenrelay/client"
)

// pixelsPerNotch is how far Chromium scrolls for a notch of the wheel, which is the least that VNC can send.
const pixelsPerNotch = 120

// scroll turns the wheel as the action says, for a distance in the picture's pixels. Any but 0 is at least a notch.
func (r *reader) scroll(field string, pixels float64, action client.Action) {
	perNotch := pixelsPerNotch * float64(r.screen.Picture.X) / float64(r.screen.Size.X)
	most := float64(r.screen.MaxNotches) * perNotch
	if pixels < 0 {
		r.fail("%s cannot be negative", field)
	}
	if pixels > most {
		r.fail("%s goes further than %.0f pixels; scroll several times", field, most)
	}
	notches := 0
	if pixels > 0 {
		notches = max(1, int(math.Round(pixels/perNotch)))
	}
	action.Action, action.ScrollAmount = "scroll", &notches
	r.do(action)
}
