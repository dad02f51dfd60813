package admission

import (
	"fmt"
	"net"
	"sync/atomic"
)

// holderSeats are beyond the limit of viewers, for each screen: a holder's lost connection may still be counted.
const holderSeats = 2

// Seats limits the viewers of all screens together.
type Seats struct {
	Door  *Door
	Limit int
	taken atomic.Int64
}

// Take counts a viewer's connection, here and at the door, until leave is called.
func (s *Seats) Take(conn net.Conn, rank Rank) (leave func(), err error) {
	limit := s.Limit
	if rank == Holder {
		limit += holderSeats * s.Door.screens()
	}
	if s.taken.Add(1) > int64(limit) {
		s.taken.Add(-1)
		return nil, fmt.Errorf("the relay has its limit of %d viewers; try again later, or raise --max-viewers", s.Limit)
	}
	release, err := s.Door.Keep(conn, rank)
	if err != nil {
		s.taken.Add(-1)
		return nil, err
	}
	return func() { release(); s.taken.Add(-1) }, nil
}
