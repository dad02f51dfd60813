package recording

import (
	"fmt"
	"strconv"
)

// DefaultRate is the most pictures a second that a recording holds, unless set.
const DefaultRate = 10

const maxRate = 60

// ParseRate reads a number of pictures a second.
func ParseRate(text string) (int, error) {
	rate, err := strconv.Atoi(text)
	if err != nil || rate < 1 || rate > maxRate {
		return 0, fmt.Errorf("%q is not a whole number from 1 to %d", text, maxRate)
	}
	return rate, nil
}
