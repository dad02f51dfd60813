package screens

import (
	"fmt"
	"net"

	"github.com/screenrelay/screenrelay/app/internal/admission"
	"github.com/screenrelay/screenrelay/relay"
)

// holderSeats are beyond the limit of viewers, for each screen: a holder's lost connection may still have its seat.
const holderSeats = 2

// Admit counts a viewer against the relay's limits until leave is called.
func (s *Screen) Admit(conn net.Conn, who relay.ViewerConfig) (leave func(), err error) {
	set, rank, seats := s.set, admission.Watcher, s.set.MaxViewers
	if lease := s.State().Lease; who.MayControl && lease.Human && lease.ViewerHash == relay.ViewerHash(who.ID) {
		rank, seats = admission.Holder, seats+holderSeats*len(set.All())
	} else if who.MayControl {
		rank = admission.Controller
	}
	if set.seated.Add(1) > int64(seats) {
		set.seated.Add(-1)
		return nil, fmt.Errorf("the relay has its limit of %d viewers; try again later, or raise --max-viewers", set.MaxViewers)
	}
	release, err := set.Door.Keep(conn, rank)
	if err != nil {
		set.seated.Add(-1)
		return nil, err
	}
	return func() { release(); set.seated.Add(-1) }, nil
}
