package main

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"sync"
	"time"

	"github.com/screenrelay/screenrelay/internal/rig"
)

// relay is the screenrelay under measurement, with access to its own figures.
type relay struct {
	*rig.Relay
	tb           rig.TB
	metricsToken string
	profile      string
	network      *rig.Network // where it listens, if not on the machine's loopback
}

func startRelay(tb rig.TB, xvnc *rig.Xvnc, profile string, flags ...string) *relay {
	r := rig.StartRelay(tb, append(flags, "--screen", screenName+"="+xvnc.Source(), "--pprof")...)
	return &relay{Relay: r, tb: tb, metricsToken: r.Token("metrics"), profile: profile}
}

func (r *relay) refinementBytes() int64 { return int64(r.counter("refinement_bytes_total")) }

func (r *relay) counter(name string) float64 {
	sample := regexp.MustCompile(`(?m)^screenrelay_` + name + `\S* (\S+)$`).FindSubmatch(r.Get("/metrics", r.metricsToken))
	if sample == nil {
		r.tb.Fatalf("/metrics has no %s", name)
	}
	total, err := strconv.ParseFloat(string(sample[1]), 64)
	rig.Check(r.tb, err)
	return total
}

// startProfile records the relay's CPU for a while, if a profile was asked for.
func (r *relay) startProfile(while time.Duration) (wait func()) {
	var recording sync.WaitGroup
	if r.profile != "" {
		recording.Go(func() {
			save := func() {
				profile := r.Get(fmt.Sprintf("/debug/pprof/profile?seconds=%.0f", while.Seconds()), r.metricsToken)
				rig.Check(r.tb, os.WriteFile(r.profile, profile, 0o600))
			}
			if r.network != nil {
				r.network.Do(save)
			} else {
				save()
			}
		})
	}
	return recording.Wait
}
