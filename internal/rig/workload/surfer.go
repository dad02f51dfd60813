package workload

import (
	"fmt"
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/rig"
)

// A Surfer decides what a bot does next in a Chromium with two tabs, for as long as it is asked.
type Surfer struct {
	web     *web
	random  *rand.Rand
	visited map[string]bool
	tried   map[string]bool // also those that never came, so that one bad link cannot hold it
	tab     int
	behind  [2]int // how many pages each tab can go back
}

// A Move is one step of a surfer.
type Move struct {
	Name    string
	Actions client.Actions
	Period  time.Duration // from the start of this move to the start of the next
}

// StartSurfer starts a site and a Chromium, with any further flags, in the caller's network. One tab has Python's
// manual. The other has a shop of photos, or else the manual too.
func StartSurfer(tb rig.TB, display *rig.Display, withShop bool, seed uint64, flags ...string) *Surfer {
	tb.Helper()
	s := &Surfer{web: startWeb(tb, withShop), random: rand.New(rand.NewPCG(seed, 0)), visited: map[string]bool{}, tried: map[string]bool{}}
	second := "/tutorial/controlflow.html"
	if withShop {
		second = shopPath + "1"
	}
	display.StartChromium(append(flags, s.web.url+"/library/functions.html", s.web.url+second)...)
	display.Run("xdotool", "windowfocus", display.WaitWindow("Built-in Functions"))
	rig.Eventually(tb, "the first page", func() bool { return s.web.seen.Load() != nil })
	display.WaitStill()
	return s
}

// Pages returns how many different pages it has been on.
func (s *Surfer) Pages() int { return len(s.visited) }

// Next chooses a move from what the screen now shows. Moves are 2 to 4 s apart.
func (s *Surfer) Next() Move {
	seen := s.web.seen.Load()
	s.visited[seen.Path], s.tried[seen.Path] = true, true
	var move Move
	switch roll := s.random.IntN(100); {
	case roll < 10:
		s.tab = 1 - s.tab
		move = press("next tab", "ctrl+Tab")
	case roll < 17 && s.behind[s.tab] > 0:
		s.behind[s.tab]--
		move = press("back", "alt+Left")
	case roll < 30 && seen.Search != nil:
		s.behind[s.tab]++
		move = s.search(seen)
	case roll < 50 || seen.AtEnd:
		s.behind[s.tab]++
		move = s.goOn(seen)
	case roll < 70:
		move = press("page down", "Next")
	case roll < 93:
		move = s.wheel("down")
	default:
		move = s.wheel("up")
	}
	move.Period = 2*time.Second + time.Duration(s.random.Int64N(int64(2*time.Second)))
	return move
}

func press(name, keys string) Move {
	return Move{Name: name, Actions: client.Actions{{Action: "key", Text: keys}}}
}

func (s *Surfer) wheel(direction string) Move {
	return Move{Name: "wheel " + direction, Actions: client.Actions{
		{Action: "scroll", Coordinate: []float64{900, 500}, ScrollDirection: direction, ScrollAmount: new(3 + s.random.IntN(5))},
	}}
}

// enter types a line into the field that an action selects.
func enter(name string, selecting client.Action, line string) Move {
	return Move{Name: name, Actions: client.Actions{selecting, {Action: "type", Text: line}, {Action: "key", Text: "Return"}}}
}

func (s *Surfer) search(seen *sight) Move {
	topic := strings.TrimSuffix(path.Base(s.web.manual[s.random.IntN(len(s.web.manual))]), ".html")
	return enter("search", client.Action{Action: "triple_click", Coordinate: seen.Search}, topic)
}

// goOn follows a link to a new page, or types the address of one if no such link is in view.
func (s *Surfer) goOn(seen *sight) Move {
	inShop := strings.HasPrefix(seen.Path, shopPath)
	for _, i := range s.random.Perm(len(seen.Links)) {
		if link := seen.Links[i]; !s.tried[link.Path] && (inShop || slices.Contains(s.web.manual, link.Path)) {
			s.tried[link.Path] = true
			return Move{Name: "link", Actions: client.Actions{{Action: "left_click", Coordinate: link.At}}}
		}
	}
	next := fmt.Sprint(shopPath, s.random.IntN(100_000))
	if !inShop {
		for _, i := range s.random.Perm(len(s.web.manual)) {
			if next = s.web.manual[i]; !s.tried[next] {
				break
			}
		}
	}
	return enter("address", client.Action{Action: "key", Text: "ctrl+l"}, strings.TrimPrefix(s.web.url, "http://")+next)
}
