package main

import (
	"fmt"
	"time"
)

const tableHeader = "| Check | Result | Target | Met |\n|---|---|---|---|\n"

// A finding is a line of the table.
type finding struct {
	what, result, target string
	met                  bool
	sized                bool // it is about time or growth, which mean nothing in the short form
}

func (f finding) String() string {
	verdict := ""
	if f.target != "" {
		verdict = map[bool]string{true: "yes", false: "**no**"}[f.met]
	}
	return fmt.Sprintf("| %s | %s | %s | %s |", f.what, f.result, f.target, verdict)
}

// note reports a figure that has no target.
func (r *run) note(what, format string, args ...any) {
	r.report(finding{what: what, result: fmt.Sprintf(format, args...), met: true})
}

// check reports on what must hold at any size and speed.
func (r *run) check(what, target string, met bool, format string, args ...any) {
	r.report(finding{what: what, result: fmt.Sprintf(format, args...), target: target, met: met})
}

// measure reports on a target for time or growth.
func (r *run) measure(what, target string, met bool, format string, args ...any) {
	r.report(finding{what: what, result: fmt.Sprintf(format, args...), target: target, met: met, sized: true})
}

func (r *run) within(what string, took, limit time.Duration) {
	r.measure(what, "under "+limit.String(), took < limit, "%v", rounded(took))
}

func rounded(d time.Duration) time.Duration {
	if d > time.Second {
		return d.Round(100 * time.Millisecond)
	}
	return max(d.Round(time.Millisecond), time.Millisecond)
}

func megabytes[T int64 | float64](bytes T) string { return fmt.Sprintf("%.0f MB", float64(bytes)/1e6) }
