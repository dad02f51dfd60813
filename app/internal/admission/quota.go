package admission

import (
	"fmt"
	"net"
	"sync/atomic"
)

// holderExtra connections are allowed beyond the limit, for each screen: a holder's lost connection may still be counted.
const holderExtra = 2

// A Quota limits the viewers of all screens together.
type Quota struct {
	Door  *Door
	Limit int
	taken atomic.Int64
}

// Take counts a viewer's connection, here and at the door, until leave is called.
func (q *Quota) Take(conn net.Conn, rank Rank) (leave func(), err error) {
	limit := q.Limit
	if rank == Holder {
		limit += holderExtra * q.Door.screens()
	}
	if q.taken.Add(1) > int64(limit) {
		q.taken.Add(-1)
		return nil, fmt.Errorf("the relay has its limit of %d viewers; try again later, or raise --max-viewers", q.Limit)
	}
	release, err := q.Door.Keep(conn, rank)
	if err != nil {
		q.taken.Add(-1)
		return nil, err
	}
	return func() { release(); q.taken.Add(-1) }, nil
}
