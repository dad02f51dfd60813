package devtools

import (
	"encoding/json"
	"fmt"
	"math"
)

// In seconds.
const (
	// maxGesture bounds a gesture, which Chromium plays to its end whatever becomes of the session.
	maxGesture = 0.5
	// strokeCost is the frames that begin and end each tap or swipe, however short.
	strokeCost = 0.05
)

var errLongGesture = refusal(codeRefused, fmt.Sprintf(
	"a gesture may last at most %g s, since a takeover cannot stop it; raise its speed, or send several shorter ones", maxGesture))

// gestureSeconds estimates how long a command plays, from the protocol's defaults. It is 0 for all but gestures.
func gestureSeconds(c *Command) float64 {
	number := func(name string, value float64) float64 {
		_ = json.Unmarshal(c.Params[name], &value) // Chromium refuses another type
		return value
	}
	size := func(name string, value float64) float64 { return math.Abs(number(name, value)) }
	stroke := func(pixels float64, speedName string) float64 {
		if speed := number(speedName, 800); speed > 0 {
			return strokeCost + pixels/speed
		}
		return math.Inf(1)
	}
	switch c.Method {
	case "Input.synthesizeTapGesture":
		return max(size("tapCount", 1), 1) * (strokeCost + size("duration", 50)/1000)
	case "Input.synthesizeScrollGesture":
		pixels := math.Hypot(size("xDistance", 0), size("yDistance", 0)) + math.Hypot(size("xOverscroll", 0), size("yOverscroll", 0))
		once, repeats := stroke(pixels, "speed"), size("repeatCount", 0)
		return (repeats+1)*once + repeats*size("repeatDelayMs", 250)/1000
	case "Input.synthesizePinchGesture":
		const pixelsToDouble = 200
		scale := size("scaleFactor", 1)
		return stroke(pixelsToDouble*(max(scale, 1/scale)-1), "relativeSpeed")
	}
	return 0
}
