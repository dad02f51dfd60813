package agent_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/rig/browser"
)

// openDrags shows testdata/drags.html, and returns a function that writes a point of the page as one of the screen.
func (d *desk) openDrags() (tab *browser.Tab, at func(x, y int) string) {
	page, err := filepath.Abs("testdata/drags.html")
	rig.Check(d.t, err)
	tab = browser.HeadedIn(d.t, rig.NewNetwork(d.t), d.x.Display)
	tab.Navigate("file://" + page)
	browser.Eval[bool](tab, "onpointerover = (event) => { window.above = event.screenY - event.clientY }; true")
	for y := 590; !tab.Is("window.above"); y ^= 1 {
		d.act(fmt.Sprintf(`{"action": "mouse_move", "coordinate": [400, %d]}`, y))
	}
	above := browser.Eval[int](tab, "Math.round(above)")
	return tab, func(x, y int) string { return fmt.Sprintf("[%d, %d]", x, y+above) }
}

func TestDragsDrop(t *testing.T) {
	d := newDesk(t)
	tab, at := d.openDrags()
	drag := func(from, to string) string {
		return fmt.Sprintf(`{"action": "left_click_drag", "start_coordinate": %s, "coordinate": %s}`, from, to)
	}
	for _, c := range []struct{ name, busy, actions, outcome string }{
		{"to a far zone", "", drag(at(50, 25), at(705, 25)), `drops == "far"`},
		{"in three actions", "", fmt.Sprintf(`{"action": "left_mouse_down", "coordinate": %s}, {"action": "mouse_move", "coordinate": %s},
			{"action": "left_mouse_up"}`, at(95, 25), at(105, 25)), `drops == "far,near"`},
		{"on a busy page", "dragstart: 700, dragover: 100", drag(at(50, 25), at(705, 25)), `drops == "far,near,far"`},
		{"a slider", "", drag(at(8, 75), at(556, 75)), `slider.value == 70`},
		{"text", "", drag(at(85, 112), at(145, 112)), `getSelection() == "these"`},
		{"a list with a press delay", "", drag(at(50, 225), at(250, 225)), `delayed.textContent == "bca"`},
		{"a path", "", fmt.Sprintf(`{"action": "left_click_drag", "start_coordinate": %s, "via": [%s, %s], "coordinate": %s}`,
			at(10, 260), at(300, 260), at(300, 380), at(20, 370)), `/ 300,10 .* 300,130 .* 20,120$/.test(drawn.join(" "))`},
	} {
		t.Log(c.name)
		browser.Eval[bool](tab, "busy = {"+c.busy+"}; true")
		d.act(c.actions)
		tab.WaitFor(c.outcome)
	}
	d.waitHeld(0)

	t.Log("a takeover drops nothing on what the drag is passing over")
	browser.Eval[bool](tab, "drops = []; card.ondragend = () => drops.push('end'); far.ondragenter = () => { window.over = true }; true")
	d.act(fmt.Sprintf(`{"action": "left_mouse_down", "coordinate": %s}, {"action": "mouse_move", "coordinate": %s}`, at(50, 25), at(705, 25)))
	for x := 710; !tab.Is("window.over") || x < 714; x = 710 + (x+1)%10 {
		d.act(fmt.Sprintf(`{"action": "mouse_move", "coordinate": %s}`, at(x, 25)))
	}
	d.takeOver()
	if tab.WaitFor(`drops.includes("end")`); !tab.Is(`drops == "end"`) {
		t.Error("it was dropped")
	}
}
