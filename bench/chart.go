package main

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"os"
	"slices"
	"time"

	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/rig/link"
)

const (
	chartWidth = 760
	plotLeft   = 205
	plotWidth  = 460
	plotTop    = 72
	barPitch   = 36
)

// The chart paints its own paper, since a page's theme need not be the system's.
const chartStyle = `<style>
svg { --paper: #fff; --ink: #1f2328; --soft: #59636e; --rule: #d8dee4; --ours: #6cb2f5; --other: #c3cad2 }
@media (prefers-color-scheme: dark) { svg { --paper: #0d1117; --ink: #f0f6fc; --soft: #9198a1; --rule: #30363d; --ours: #1f6feb; --other: #484f58 } }
text { font: 13px system-ui, sans-serif; fill: var(--ink) } .title { font-size: 16px; font-weight: 600 } .soft { fill: var(--soft) }
.paper { fill: var(--paper) } .ours { fill: var(--ours) } .other { fill: var(--other) } line { stroke: var(--rule) } circle { fill: var(--ink); opacity: .55 }
</style>`

// saveChart draws a bar for each client's mean wait, and a dot for each action.
func saveChart(tb rig.TB, path string, profile link.Profile, results []browsed) {
	slices.SortFunc(results, func(a, b browsed) int { return cmp.Compare(b.mean(), a.mean()) })
	var longest time.Duration
	for _, r := range results {
		longest = max(longest, slices.Max(r.waits))
	}
	step := math.Pow(2, math.Ceil(math.Log2(longest.Seconds()/6)))
	span := step * math.Ceil(longest.Seconds()/step)
	x := func(seconds float64) float64 { return plotLeft + plotWidth*seconds/span }
	bottom := plotTop + barPitch*len(results)

	var svg bytes.Buffer
	draw := func(format string, args ...any) { fmt.Fprintf(&svg, format+"\n", args...) }
	draw(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d">%s`, chartWidth, bottom+34, chartStyle)
	draw(`<rect class="paper" width="100%%" height="100%%" rx="6"/>`)
	draw(`<text class="title" x="16" y="28">From an action to its readable result</text>`)
	draw(`<text class="soft" x="16" y="49">%v. Bars are means; dots are single actions.</text>`, profile)
	for tick := 0.0; tick <= span; tick += step {
		draw(`<line x1="%.1f" x2="%.1[1]f" y1="%d" y2="%d"/>`, x(tick), plotTop-4, bottom)
		draw(`<text class="soft" x="%.1f" y="%d" text-anchor="middle">%v s</text>`, x(tick), bottom+18, tick)
	}
	for i, r := range results {
		middle, class := plotTop+barPitch*i+barPitch/2, "other"
		if r.way == viaRelay {
			class = "ours"
		}
		draw(`<text x="%d" y="%d" text-anchor="end">%s</text>`, plotLeft-10, middle+4, r.label)
		draw(`<rect class="%s" x="%d" y="%d" width="%.1f" height="22"/>`, class, plotLeft, middle-11, x(r.mean().Seconds())-plotLeft)
		for _, wait := range r.waits {
			draw(`<circle cx="%.1f" cy="%d" r="2.5"/>`, x(wait.Seconds()), middle)
		}
		draw(`<text x="%d" y="%d" text-anchor="end">%s</text>`, chartWidth-16, middle+4, seconds(r.mean()))
	}
	draw(`</svg>`)
	rig.Check(tb, os.WriteFile(path, svg.Bytes(), 0o600))
}
