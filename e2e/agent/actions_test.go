package agent_test

import (
	"encoding/json"
	"fmt"
	"image"
	"image/color"
	"slices"
	"strings"
	"testing"

	"github.com/jezek/xgb/xproto"

	"github.com/screenrelay/screenrelay/internal/rig"
)

// watchButtons covers the screen with a window, and returns what its buttons have done since the last call:
// "+" or "-", the button, where, and the X11 mask of what was held before.
func (d *desk) watchButtons() (since func() string) {
	conn := d.x.Conn()
	window, err := xproto.NewWindowId(conn)
	rig.Check(d.t, err)
	xproto.CreateWindow(conn, 0, window, xproto.Setup(conn).DefaultScreen(conn).Root, 0, 0, 800, 600, 0, xproto.WindowClassInputOnly, 0,
		xproto.CwEventMask, []uint32{xproto.EventMaskButtonPress | xproto.EventMaskButtonRelease})
	rig.Check(d.t, xproto.MapWindowChecked(conn, window).Check())
	return func() string {
		d.x.Pointer() // whose answer follows the events
		var seen []string
		for event, _ := conn.PollForEvent(); event != nil; event, _ = conn.PollForEvent() {
			switch e := event.(type) {
			case xproto.ButtonPressEvent:
				seen = append(seen, fmt.Sprintf("+%d@%d,%d/%x", e.Detail, e.RootX, e.RootY, e.State&0xFF))
			case xproto.ButtonReleaseEvent:
				seen = append(seen, fmt.Sprintf("-%d@%d,%d", e.Detail, e.RootX, e.RootY))
			}
		}
		return strings.Join(seen, " ")
	}
}

func TestPointer(t *testing.T) {
	d := newDesk(t)
	buttons := d.watchButtons()
	clicks := func(n int, click string) string { return strings.TrimSpace(strings.Repeat(click+" ", n)) }
	for _, c := range [][2]string{
		{`"left_click", "coordinate": [10, 20]`, "+1@10,20/0 -1@10,20"},
		{`"mouse_move", "coordinate": [799.0, 599]`, ""},
		{`"right_click"`, "+3@799,599/0 -3@799,599"},
		{`"middle_click", "coordinate": [0, 0], "text": "ctrl+shift"`, "+2@0,0/5 -2@0,0"},
		{`"double_click", "coordinate": [5, 6]`, clicks(2, "+1@5,6/0 -1@5,6")},
		{`"triple_click"`, clicks(3, "+1@5,6/0 -1@5,6")},
		{`"scroll", "scroll_direction": "down"`, clicks(3, "+5@5,6/0 -5@5,6")},
		{`"scroll", "scroll_direction": "up", "scroll_amount": 1, "text": "ctrl"`, "+4@5,6/4 -4@5,6"},
		{`"scroll", "scroll_direction": "left", "scroll_amount": 1`, "+6@5,6/0 -6@5,6"},
		{`"scroll", "scroll_direction": "right", "scroll_amount": 2, "coordinate": [7, 8]`, clicks(2, "+7@7,8/0 -7@7,8")},
		{`"left_click_drag", "start_coordinate": [100, 100], "coordinate": [333, 77], "text": "shift"`, "+1@100,100/1 -1@333,77"},
		{`"left_click_drag", "coordinate": [1, 2]`, "+1@333,77/0 -1@1,2"},
		{`"left_mouse_down", "coordinate": [30, 30]`, "+1@30,30/0"},
		{`"mouse_move", "coordinate": [40, 50]`, ""},
		{`"key", "text": "Escape"`, ""},
		{`"left_mouse_up"`, "-1@40,50"},
	} {
		d.act(`{"action": ` + c[0] + `}`)
		if got := buttons(); got != c[1] {
			t.Errorf("%s: the window got %q, want %q", c[0], got, c[1])
		}
	}
	d.waitHeld(0)

	d.x.Run("xdotool", "mousemove", "600", "300")
	scaled := d.expect("ok", "POST /actions", `{"width": 400, "actions": [{"action": "cursor_position"}, {"action": "left_click", "coordinate": [399, 100]}]}`)
	if got := buttons(); !strings.Contains(string(scaled.body), `"coordinate":[300,150]`) || got != "+1@799,201/0 -1@799,201" {
		t.Errorf("at half size: %s, and the window got %q", scaled.body, got)
	}

	for action, cause := range map[string]string{
		`"click"`: "left_click", `"mouse_move"`: "needs coordinate", `"left_click", "coordinate": [800, 0]`: "outside the picture of 800x600",
		`"left_click", "coordinate": [-1, 0]`: "outside", `"left_click", "coordinate": [1]`: "[x, y]", `"left_click", "cordinate": [1, 1]`: "cordinate",
		`"type", "text": "a", "coordinate": [1, 1]`: "takes no coordinate", `"type", "text": "\u001b"`: "control character",
		`"type", "text": "` + strings.Repeat("a", 256<<10+1) + `"`: "256 KiB", `"key", "text": "ctrl+nope"`: "unknown key", `"key", "text": " "`: "space",
		`"key", "text": "a", "repeat": 0`: "at least 1", `"key", "text": "a b", "repeat": 501`: "at most 1000",
		`"left_click_drag", "coordinate": [1, 1], "via": [[2, 2], [800, 2]]`:                              "point 2 of via",
		`"left_click_drag", "coordinate": [1, 1], "via": [` + strings.Repeat("[2, 2], ", 500) + `[2, 2]]`: "more than 500",
		`"wait", "duration": 101`: "0 to 100", `"hold_key", "text": "a", "duration": -1`: "0 to 100", `"zoom", "region": [9, 9, 9, 20]`: "region",
		`"scroll", "scroll_direction": "in"`: "up, down", `"scroll", "scroll_direction": "up", "scroll_amount": 500`: "0 to 100",
	} {
		a := d.expect("400 bad_request", "POST /actions", batch(`{"action": "left_click"}, {"action": `+action+`}`))
		if got := buttons(); !strings.Contains(string(a.body), cause) || got != "" {
			t.Errorf("%.80s: %s should name %q, and the window got %q", action, a.body, cause, got)
		}
	}
	d.expect("400 bad_request", "POST /actions", "")
	if a := d.expect("400 bad_request", "POST /actions", batch(strings.Repeat("{},", 300_000)+"{}")); !strings.Contains(string(a.body), "at most 1000 actions") {
		t.Errorf("too many actions: %s", a.body)
	}
}

func TestKeyboard(t *testing.T) {
	d := newDesk(t)
	sink := d.x.StartKeySink()
	text := `Plain "text" ~|{}; Größe ÉÈ 5€ Привет, как дела? 中文字符测试 日本語のテキスト é 😀👩‍💻` + "\tend"
	d.act(typing(text+"\r\n") + `, {"action": "key", "text": "ctrl+a shift+a shift+1 plus ENTER Page_Down shift+Tab eacute U20AC ctrl+C"}`)
	want := text + "\r\x01A!+\r\x1b[6~\x1b[Zé€\x03"
	sink.Expect(want)

	d.act(`{"action": "key", "text": "a Left", "repeat": 2}, {"action": "key", "text": "Caps_Lock b shift+c eacute"}, ` + typing("dE") +
		`, {"action": "key", "text": "f Caps_Lock g Cyrillic_zhe"}`)
	want += "a\x1b[Da\x1b[DBcÉdEFgж"
	sink.Expect(want)

	d.act(`{"action": "key_down", "text": "ctrl"}, {"action": "key", "text": "ctrl+a b"}, {"action": "key_up", "text": "ctrl"}, {"action": "key", "text": "b"}`)
	want += "\x01\x02b"
	sink.Expect(want)

	d.act(`{"action": "hold_key", "text": "x", "duration": 0.1}, {"action": "hold_key", "text": "shift+y", "duration": 1.5}, ` + typing("."))
	rig.Eventually(t, "the last key", func() bool { return strings.HasSuffix(sink.Typed(), "Y.") })
	if held := strings.TrimPrefix(sink.Typed(), want); !strings.HasPrefix(held, "xYY") {
		t.Errorf("held keys typed %q", held)
	}
	d.waitHeld(0)
}

func TestCapture(t *testing.T) {
	d := newDesk(t)
	d.x.HideCursor()
	d.x.Paint(image.Pt(400, 0), rig.Photo(image.Pt(400, 600), 1))
	d.x.Fill(image.Rect(100, 100, 200, 200), 0x12AB34)
	green, truth := color.RGBA{0x12, 0xAB, 0x34, 0xFF}, d.x.Screenshot()
	whole := d.expect("ok", "GET /capture", "")
	rig.SamePicture(t, truth, rig.DecodePNG(t, whole.body))
	if epoch, kind := whole.header.Get("Screenrelay-Epoch"), whole.header.Get("Content-Type"); epoch != "0" || kind != "image/png" {
		t.Errorf("epoch %q, type %q", epoch, kind)
	}

	var zoomed struct{ Results []struct{ PNG []byte } }
	rig.Check(t, json.Unmarshal(d.expect("ok", "POST /actions", `{"width": 400, "actions": [{"action": "zoom", "region": [50, 50, 150, 100]}]}`).body, &zoomed))
	get := func(query string) []byte { return d.expect("ok", "GET /capture?"+query, "").body }
	for _, c := range []struct {
		file        []byte
		size, green image.Point // and the pixel three to the right of that is black
	}{
		{get("width=400"), image.Pt(400, 300), image.Pt(99, 50)},
		{get("width=700&height=150"), image.Pt(200, 150), image.Pt(49, 49)},
		{get("width=2000"), image.Pt(800, 600), image.Pt(199, 199)},
		{get("region=150,150,250,170"), image.Pt(100, 20), image.Pt(49, 0)},
		{zoomed.Results[0].PNG, image.Pt(400, 200), image.Pt(198, 0)},
	} {
		got := rig.DecodePNG(t, c.file)
		if got.Rect.Size() != c.size || got.RGBAAt(c.green.X, c.green.Y) != green || got.RGBAAt(c.green.X+3, c.green.Y) != (color.RGBA{A: 0xFF}) {
			t.Errorf("a picture of %v, not %v with the square's edge at %v", got.Rect.Size(), c.size, c.green)
		}
	}
	for _, query := range []string{"width=-1", "width=x", "height=9000", "region=1,2,3", "region=0,0,801,5", "region=0,0,NaN,5", "epoch=soon"} {
		d.expect("400 bad_request", "GET /capture?"+query, "")
	}

	d.x.Pause()
	d.expect("503 screen_unreachable", "GET /capture", "")
	d.expect("503 screen_unreachable", "POST /actions", batch(typing("late")))
	d.x.Resume()
}

// The keycodes and modifiers of each press are those that xdotool gives a window.
func TestKeysArePressedAsXdotoolDoes(t *testing.T) {
	d := newDesk(t)
	conn := d.x.Conn()
	window, err := xproto.NewWindowId(conn)
	rig.Check(t, err)
	xproto.CreateWindow(conn, 0, window, xproto.Setup(conn).DefaultScreen(conn).Root, 0, 0, 800, 600, 0, xproto.WindowClassInputOutput, 0,
		xproto.CwEventMask, []uint32{xproto.EventMaskKeyPress})
	rig.Check(t, xproto.MapWindowChecked(conn, window).Check())
	presses := func() (seen []string) {
		d.x.Pointer() // whose answer follows the events
		for event, _ := conn.PollForEvent(); event != nil; event, _ = conn.PollForEvent() {
			if e, ok := event.(xproto.KeyPressEvent); ok {
				seen = append(seen, fmt.Sprintf("%d/%x", e.Detail, e.State))
			}
		}
		return seen
	}
	for i, keys := range []string{
		"A", "shift+a", "ctrl+plus", "ctrl+shift+equal", "ctrl+shift+Tab", "ISO_Left_Tab", "less", "parenleft", "meta", "XF86Copy",
		"ISO_Level3_Shift", "KP_End", "Caps_Lock a Caps_Lock", "KP_1",
	} {
		d.x.Run("xdotool", append([]string{"key"}, strings.Fields(keys)...)...)
		want := presses()
		if _, held := d.x.Pointer(); held&xproto.KeyButMaskMod2 != 0 {
			d.x.Run("xdotool", "key", "Num_Lock")
			presses()
		}
		d.act(fmt.Sprintf(`{"action": "key", "text": %q}`, keys))
		d.x.Fill(image.Rect(0, 0, 50, 50), uint32(i+1)<<4) // an echo, for which the next key would wait
		if got := presses(); !slices.Equal(got, want) {
			t.Errorf("%s pressed %s, and with xdotool %s", keys, got, want)
		}
	}
}
