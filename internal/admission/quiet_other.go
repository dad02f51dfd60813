//go:build !linux

package admission

import "time"

func quietFor(int) (quiet time.Duration, known bool) { return 0, false }
