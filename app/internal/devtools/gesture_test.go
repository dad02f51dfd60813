package devtools

import "testing"

func TestLongGesturesAreRefused(t *testing.T) {
	for _, test := range []struct {
		kind, params string
		passes       bool
	}{
		{"Tap", ``, true},
		{"Tap", `"tapCount":2`, true},
		{"Tap", `"duration":600`, false},
		{"Tap", `"tapCount":12,"duration":100`, false},
		{"Tap", `"tapCount":1000,"duration":-100`, false},
		{"Scroll", `"yDistance":-300`, true},
		{"Scroll", `"yDistance":-3000,"speed":10000`, true},
		{"Scroll", `"yDistance":-300,"speed":100`, false},
		{"Scroll", `"xDistance":300,"xOverscroll":-300`, false},
		{"Scroll", `"yDistance":10,"repeatCount":2`, false},
		{"Scroll", `"yDistance":10,"speed":-1`, false},
		{"Scroll", `"speed":0`, false},
		{"Pinch", `"scaleFactor":2`, true},
		{"Pinch", `"scaleFactor":0.1`, false},
		{"Pinch", `"scaleFactor":2,"relativeSpeed":100`, false},
	} {
		t.Run(test.kind+test.params, func(t *testing.T) {
			onBench(t, func(b *bench) {
				c, method := b.connect(Caller{}, "page"), "Input.synthesize"+test.kind+"Gesture"
				if c.send(method, "%s", test.params); test.passes {
					b.answer(method, 1)
				} else {
					b.answer(method, 0)
					c.hear("at most 0.5 s")
				}
			})
		})
	}
}

func TestGesturesGoOneAtATime(t *testing.T) {
	onBench(t, func(b *bench) {
		const tap = "Input.synthesizeTapGesture"
		c := b.connect(Caller{}, "page")
		for range 3 {
			c.send(tap, `"duration":400`)
		}
		b.answer(tap, 1)
		b.answer(tap, 1)
	})
}
