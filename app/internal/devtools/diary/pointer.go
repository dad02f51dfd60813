package diary

import (
	"cmp"
	"math"
	"time"

	"github.com/screenrelay/screenrelay/app/internal/devtools"
	"github.com/screenrelay/screenrelay/app/internal/history/deeds"
)

const (
	// clickGap is the pause that ends a double click or a turning of the wheel.
	clickGap = 500 * time.Millisecond
	// holdGap is the pause after which a button that is still down is an action of its own.
	holdGap = 5 * time.Second
	// slack is how far a click may slip, in CSS pixels.
	slack = 4
)

// A point is in the CSS pixels of a tab's viewport.
type point struct{ X, Y float64 }

// A stroke is what a button or a finger does from its press on.
type stroke struct {
	from, at *point // nil for an action that has no place
	button   string
	count    int // of the clicks in a row, with this one
	held     bool
}

// draggedFrom is nil unless the stroke has moved.
func (s stroke) draggedFrom() *point {
	if s.from == nil || math.Hypot(s.at.X-s.from.X, s.at.Y-s.from.Y) <= slack {
		return nil
	}
	return s.from
}

var (
	// The browser gets the buttons back and forward too.
	clicks        = map[string]string{"left": "left_click", "middle": "middle_click", "right": "right_click", "back": "back_or_forward", "forward": "back_or_forward"}
	repeatedClick = []string{"left_click", "double_click", "triple_click"}
)

// pressed is the name of a stroke whose release has not come.
const pressed = "left_mouse_down"

func (d *Diary) readPointer(c *devtools.Command, p parameters) {
	if len(p.TouchPoints) > 0 {
		p.point = p.TouchPoints[0]
	}
	switch cmp.Or(p.Type, c.Innermost().Method) {
	case "touchStart":
		p.Button = "left"
		d.press(c, p)
	case "mousePressed":
		d.press(c, p)
	case "mouseMoved", "touchMove", "dragEnter", "dragOver":
		if d.holds(c) {
			d.open.stroke.at = &p.point
			d.extend(c, holdGap)
		}
	case "touchEnd", "touchCancel":
		if d.holds(c) {
			d.release(c, d.open.stroke.at)
		}
	case "mouseReleased", "drop":
		if d.holds(c) {
			d.release(c, &p.point)
		} else if p.Button == "left" && !d.continues(c, "left_click_drag") { // which a drop has ended already
			d.beginAt(c, "left_mouse_up", p, 0)
		}
	case "mouseWheel", "Input.synthesizeScrollGesture":
		if d.continues(c, "scroll") {
			d.extend(c, clickGap)
		} else {
			d.beginAt(c, "scroll", p, clickGap)
		}
	case "Input.synthesizeTapGesture":
		d.beginAt(c, clickOf(p.TapCount), p, 0)
	case "Input.synthesizePinchGesture":
		d.beginAt(c, "pinch", p, 0)
	}
}

func clickOf(count int) string { return repeatedClick[min(max(count, 1), len(repeatedClick))-1] }

func (d *Diary) holds(c *devtools.Command) bool {
	return d.open != nil && d.open.session == c.Session && d.open.stroke.held
}

func (d *Diary) press(c *devtools.Command, p parameters) {
	name := clicks[p.Button]
	if p.Button == "left" {
		name = pressed
	}
	switch {
	case name == "":
		return
	case p.Button == "left" && p.ClickCount > 1 && d.continues(c, repeatedClick...):
		d.extend(c, holdGap)
	default:
		d.beginAt(c, name, p, holdGap)
	}
	if d.open != nil {
		d.open.stroke = stroke{from: &p.point, at: &p.point, button: p.Button, held: true, count: p.ClickCount}
	}
}

func (d *Diary) release(c *devtools.Command, at *point) {
	e := d.open
	e.stroke.at, e.stroke.held = at, false
	if e.stroke.button == "left" {
		if e.Name = clickOf(e.stroke.count); e.stroke.draggedFrom() != nil {
			e.Name = "left_click_drag"
		}
	}
	d.extend(c, clickGap)
}

func (d *Diary) beginAt(c *devtools.Command, name string, p parameters, while time.Duration) {
	e := d.begin(c, deeds.Action{Name: name, Keys: chord(p.Modifiers, "")}, while)
	e.stroke.at, e.unplaced = &p.point, true
	d.locate(c, func(v *view) { e.view, e.unplaced = v, false })
}
