package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/screenrelay/screenrelay/internal/rig/link"
	"github.com/screenrelay/screenrelay/internal/rig/workload"
)

// A client is a viewer in Chromium, and its way to Xvnc.
type client struct {
	name, label string
	way         route
	transport   string // the built-in viewer's; empty for noVNC
}

var (
	baselineClient  = client{"baseline", "noVNC through websockify", viaWebsockify, ""}
	floorClient     = client{"floor", "the floor", viaWebsockify, ""} // the baseline on a link with no flaw but its round trip
	stockClient     = client{"novnc", "noVNC through the relay", viaRelay, ""}
	webSocketClient = client{"websocket", "built-in viewer, WebSocket", viaRelay, "websocket"}
	webRTCClient    = client{"webrtc", "built-in viewer, WebRTC", viaRelay, "webrtc"}
	stillsClient    = client{"stills", "built-in viewer, WebRTC, no TLS", viaRelay, "webrtc"} // and so no WebCodecs
	phoneClient     = client{"phone", "built-in viewer, WebRTC, on a phone", viaRelay, "webrtc"}

	usualClients = []client{baselineClient, floorClient, stockClient, webSocketClient, webRTCClient}
)

var flawless = link.Profile{Name: "flawless"}

// linkOptions narrow and steer the measures on emulated links.
type linkOptions struct {
	clients  []client // the references first
	footages []workload.Footage
	links    []link.Profile
	crowds   []int
	seed     uint64
	passes   int
	charts   string
	shots    string
	verbose  bool
}

func linkFlags() *linkOptions {
	o := &linkOptions{clients: append(usualClients, stillsClient, phoneClient), links: link.Profiles, footages: workload.Footages}
	subsetFlag(&o.clients, "clients", func(c client) string { return c.name })
	subsetFlag(&o.links, "links", func(p link.Profile) string { return p.Name }, flawless)
	subsetFlag(&o.footages, "footage", func(f workload.Footage) string { return f.Name })
	pflag.IntSliceVar(&o.crowds, "crowds", []int{1, 10, 100}, "the `numbers` of viewers in the measure film-crowd")
	pflag.Uint64Var(&o.seed, "seed", 1, "the seed of the links' losses, and of the bot's choices")
	pflag.IntVar(&o.passes, "passes", 1, "how often each client browses, or sees a film, on each link")
	pflag.StringVar(&o.charts, "charts", "", "draw the measure readable as `DIR`/LINK-link.svg")
	pflag.StringVar(&o.shots, "shots", "", "save pictures of the glass in `DIR`")
	pflag.BoolVarP(&o.verbose, "verbose", "v", false, "log every action on a link, and every picture of a film")
	return o
}

// chosen returns those of the usual clients, and of some further ones, that --clients keeps.
func (o linkOptions) chosen(further ...client) []client {
	return slices.DeleteFunc(slices.Clone(o.clients), func(c client) bool {
		return !slices.Contains(usualClients, c) && !slices.Contains(further, c)
	})
}

// subsetFlag adds a flag that keeps only the items that it names. It may also name further ones.
func subsetFlag[T any](items *[]T, flag string, nameOf func(T) string, further ...T) {
	all := slices.Concat(*items, further)
	var names []string
	for _, item := range all {
		names = append(names, nameOf(item))
	}
	pflag.Func(flag, "measure only these `names`, of "+strings.Join(names, ","), func(value string) error {
		wanted := strings.Split(value, ",")
		for _, name := range wanted {
			if !slices.Contains(names, name) {
				return fmt.Errorf("%q is none of %s", name, strings.Join(names, ", "))
			}
		}
		*items = slices.DeleteFunc(slices.Clone(all), func(item T) bool { return !slices.Contains(wanted, nameOf(item)) })
		return nil
	})
}

// droppedRow says how much of what went to a viewer found the bottleneck's queue full.
func droppedRow(baseline, relayed link.Counts) row {
	percent := func(c link.Counts) string { return fmt.Sprintf("%.1f%%", 100*c.DroppedShare()) }
	r := row{measure: "… packets dropped at the queue", relay: percent(relayed)}
	if baseline.Packets > 0 {
		r.baseline = percent(baseline)
	}
	return r.aim("under 2%", relayed.DroppedShare() < 0.02)
}

// dimmedRows are for the built-in viewer, which must not take a poor link for a lost one.
func dimmedRows(c client, dimmed int) []row {
	if c.transport == "" {
		return nil
	}
	return []row{row{measure: "… times the picture dimmed", relay: fmt.Sprint(dimmed)}.aim("0", dimmed == 0)}
}

func (b *bench) logf(format string, args ...any) {
	if b.verbose {
		b.Logf(format, args...)
	}
}
