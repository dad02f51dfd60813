package main

import (
	"fmt"
	"slices"
	"time"
)

const tableHeader = "| Measure | Baseline | screenrelay | Comparison | Target | Met |\n|---|--:|--:|---|---|---|\n"

// row is a line of the table. One without a target is there to explain others.
type row struct {
	measure, baseline, relay, comparison string
	target                               string
	met                                  bool
}

func (r row) String() string {
	verdict := ""
	if r.target != "" {
		verdict = map[bool]string{true: "yes", false: "**no**"}[r.met]
	}
	return fmt.Sprintf("| %s | %s | %s | %s | %s | %s |", r.measure, r.baseline, r.relay, r.comparison, r.target, verdict)
}

func (r row) aim(target string, met bool) row {
	r.target, r.met = target, met
	return r
}

// compare makes a row of two amounts, and says how many times larger one is.
func compare[T ~int | ~int64](measure string, baseline, relay T, format func(T) string) row {
	r := row{measure: measure, baseline: format(baseline), relay: format(relay)}
	switch {
	case baseline == 0:
		r.baseline = "" // it was not measured
	case baseline < 0 || relay <= 0:
	case relay <= baseline:
		r.comparison = fmt.Sprintf("%.1fx less", float64(baseline)/float64(relay))
	default:
		r.comparison = fmt.Sprintf("%.1fx more", float64(relay)/float64(baseline))
	}
	return r
}

// beside makes a row of two values that have no useful ratio.
func beside[T any](measure, format string, baseline, relay T) row {
	return row{measure: measure, baseline: fmt.Sprintf(format, baseline), relay: fmt.Sprintf(format, relay)}
}

// besideIf makes a row of a figure of two results, of which the first may not have been measured.
func besideIf[T any](measured bool, measure string, baseline, relay T, figure func(T) string) row {
	r := row{measure: measure, relay: figure(relay)}
	if measured {
		r.baseline = figure(baseline)
	}
	return r
}

const kB, MB = 1000, 1000 * 1000

func size(bytes int64) string {
	if bytes >= 10*MB {
		return fmt.Sprintf("%.1f MB", float64(bytes)/MB)
	}
	return fmt.Sprintf("%.1f kB", float64(bytes)/kB)
}

func bitRate(bytes int, in time.Duration) string {
	return fmt.Sprintf("%.2f Mbit/s", 8*float64(bytes)/MB/in.Seconds())
}

func cores(cpu, in time.Duration) string {
	return fmt.Sprintf("%.2f cores", cpu.Seconds()/in.Seconds())
}

func seconds(d time.Duration) string { return fmt.Sprintf("%.2f s", d.Seconds()) }

func milliseconds(d time.Duration) string { return fmt.Sprintf("%.2f ms", 1000*d.Seconds()) }

func percentile[T ~int | ~int64](samples []T, p int) T {
	return slices.Sorted(slices.Values(samples))[(len(samples)-1)*p/100]
}

func wholeMilliseconds(d time.Duration) string {
	return fmt.Sprintf("%d ms", d.Round(time.Millisecond).Milliseconds())
}
