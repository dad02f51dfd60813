package diary

import (
	"encoding/json"
	"image"
	"math"
	"slices"
	"time"

	"github.com/screenrelay/screenrelay/app/internal/devtools"
)

const (
	// The diary's own commands count down from here. Chromium allows a client no id beyond 32 bits.
	firstOwnID = -1 << 40
	// emulationPatience is how long a command that emulates a viewport waits for the real one to be measured.
	emulationPatience = time.Second
)

// Sizes of a window's parts, in the browser's own pixels.
const (
	// usualBorder stands in for the border of a window that could be measured only while maximised.
	usualBorder = 4
	// More than this beside or above a page is a panel, of which nothing tells on which side it is.
	widestBorder, tallestToolbar = 16, 200
)

// pages knows where on the screen the pages of a connection are.
type pages struct {
	bySession map[string]*page
	questions []*devtools.Command // that have yet to be sent
}

func newPages() pages { return pages{bySession: map[string]*page{}} }

type page struct {
	target    string
	toolbar   *float64 // its height when it was last measured, which an emulated viewport makes impossible
	border    float64  // of its window when that is not maximised
	emulator  *string  // the session that has set such a viewport
	scale     float64  // at which that is shown
	measuring []func(*view)
}

// A view says where a page's pixels are on the screen.
type view struct{ left, top, scale float64 }

func (v *view) onScreen(p *point) *image.Point {
	if v == nil || p == nil {
		return nil
	}
	x, y := math.Round(v.left+p.X*v.scale), math.Round(v.top+p.Y*v.scale)
	if !(x >= 0 && y >= 0 && x <= math.MaxUint16 && y <= math.MaxUint16) { // so that NaN is outside too
		return nil
	}
	return &image.Point{X: int(x), Y: int(y)}
}

func (d *Diary) attached(e event) {
	if e.Params.TargetInfo.Type != "page" {
		return
	}
	p := &page{target: e.Params.TargetInfo.TargetID, border: usualBorder}
	for _, known := range d.pages.bySession {
		if known.target == p.target {
			p = known
		}
	}
	d.pages.bySession[e.Params.SessionID] = p
}

func (d *Diary) detached(e event) {
	d.endEmulation(e.Params.SessionID)
	delete(d.pages.bySession, e.Params.SessionID)
	delete(d.scripts.isolated, e.Params.SessionID)
}

func (d *Diary) endEmulation(session string) {
	if p := d.pages.bySession[session]; p != nil && p.emulator != nil && *p.emulator == session {
		p.emulator = nil
	}
}

// followEmulation returns what a command must wait for, if it would hide the page's real size before that is known.
// Playwright resizes the window just before it emulates, and for a moment the page then does not fit it.
func (d *Diary) followEmulation(c *devtools.Command) (measured chan struct{}) {
	p, emulates := d.pages.bySession[c.Session], c.Method == "Emulation.setDeviceMetricsOverride"
	if p == nil {
		return nil
	}
	if (emulates || c.Method == "Browser.setWindowBounds") && p.emulator == nil && p.toolbar == nil {
		measured = make(chan struct{})
		d.locate(c, func(*view) { close(measured) })
	}
	if emulates {
		p.emulator, p.scale = &c.Session, 1
		_ = json.Unmarshal(c.Params["scale"], &p.scale) // it is optional
	} else if c.Method == "Emulation.clearDeviceMetricsOverride" {
		d.endEmulation(c.Session)
	}
	return measured
}

// A survey is the answers to the questions of locate.
type survey struct {
	Bounds struct {
		Left, Top, Width, Height float64
		WindowState              string
	}
	VisualViewport, CSSVisualViewport struct{ ClientWidth, Scale, Zoom float64 }
	Result                            struct{ Value []float64 }
	TargetInfos                       []target
}

type target struct {
	TargetID, URL string
	EmbedderData  *struct{ TabActive bool } // of a tab, if Chromium is new enough to tell
}

// locate finds out where a command's page is before the command reaches it. found gets nil if that cannot be known.
func (d *Diary) locate(c *devtools.Command, found func(*view)) {
	p := d.pages.bySession[c.Session]
	if p == nil || c.Wrapped != nil {
		found(nil)
		return
	}
	if p.measuring = append(p.measuring, found); len(p.measuring) > 1 {
		return
	}
	type params = map[string]any
	questions := []*devtools.Command{
		devtools.NewCommand("Browser.getWindowForTarget", nil),
		devtools.NewCommand("Target.getTargets", params{"filter": []params{{"type": "tab"}, {"type": "page"}}}),
		devtools.NewCommand("Page.getLayoutMetrics", nil),
		// Only a script gets the size with the scroll bars. V8 stops one that would do anything that the page could notice.
		devtools.NewCommand("Runtime.evaluate", params{"expression": "[innerWidth, innerHeight]", "returnByValue": true, "throwOnSideEffect": true, "silent": true}),
	}
	var s survey
	left, emulated := len(questions), p.emulator != nil
	for _, question := range questions {
		d.lastOwn--
		question.ID, question.Session = d.lastOwn, c.Session
		d.awaited[call{c.Session, question.ID}] = func(m devtools.Message) {
			_ = json.Unmarshal(m.Result, &s) // an error leaves its part empty
			if left--; left == 0 {
				v := p.viewFrom(s, emulated)
				for _, found := range p.measuring {
					found(v)
				}
				p.measuring = nil
			}
		}
	}
	d.pages.questions = append(d.pages.questions, questions...)
}

// viewFrom goes by a window's having one border on three sides, and all else on top. An emulated viewport lies in the corner of the real one.
func (p *page) viewFrom(s survey, emulated bool) *view {
	window, css := s.Bounds, s.CSSVisualViewport
	if window.Width == 0 || css.ClientWidth == 0 || css.Zoom == 0 || window.WindowState == "minimized" {
		return nil
	}
	border, scale := 0.0, css.Scale*css.Zoom
	switch size := s.Result.Value; {
	case emulated:
		if scale *= p.scale; window.WindowState == "normal" {
			border = p.border
		}
	case len(size) != 2:
		return nil
	default:
		border = (window.Width - size[0]*css.Zoom) / 2
		toolbar := window.Height - size[1]*css.Zoom - border
		if p.toolbar = &toolbar; border < -slack || border > widestBorder || toolbar < -slack || toolbar > tallestToolbar {
			p.toolbar = nil
		} else if window.WindowState == "normal" {
			p.border = border
		}
	}
	if p.toolbar == nil || s.hides(p.target) {
		return nil
	}
	// The screen's pixels for each of the browser's, which comes in steps of a twentieth at least.
	density := math.Round(20*s.VisualViewport.ClientWidth/css.ClientWidth/css.Zoom) / 20
	return &view{density * (window.Left + border), density * (window.Top + *p.toolbar), density * scale}
}

// hides reports whether a page is behind another tab. Only their address tells which tab a page is in.
func (s survey) hides(page string) bool {
	own := slices.IndexFunc(s.TargetInfos, func(t target) bool { return t.TargetID == page })
	tabs := slices.DeleteFunc(slices.Clone(s.TargetInfos), func(t target) bool {
		return own < 0 || t.EmbedderData == nil || t.URL != s.TargetInfos[own].URL
	})
	return len(tabs) > 0 && !slices.ContainsFunc(tabs, func(t target) bool { return t.EmbedderData.TabActive })
}
