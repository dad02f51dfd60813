package rig

import "testing"

// NeedsPrograms skips the test under `go test -short`, which is for the tests that need nothing but Go.
// Whatever in the rig runs a program calls it.
func NeedsPrograms(tb TB) {
	tb.Helper()
	if testing.Testing() && testing.Short() {
		tb.Skip("it runs other programs, which -short leaves out")
	}
}
