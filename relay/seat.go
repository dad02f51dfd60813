package relay

import (
	"slices"

	"github.com/screenrelay/screenrelay/internal/lease"
	"github.com/screenrelay/screenrelay/relay/internal/visibility"
)

// seat is where one connection sits when the holder's ID is shared: see [ViewerConfig.Shared].
// The others with that ID watch like anyone else. The screen's lock guards it.
type seat struct {
	sharers  []*Viewer // in order of arrival
	taken    *Viewer   // nil if it is empty
	holder   string    // the ID that holds control
	used     bool      // someone has sat there for this holder
	reserved bool      // control was taken by connecting, so only a connection that does so resumes it
}

// admitLocked gives a new connection its viewer's rights, if they are its to have.
func (s *Screen) admitLocked(v *Viewer) {
	seat := &s.seat
	if !v.config.Shared {
		v.actFor(v.config.ID)
		return
	}
	seat.sharers = append(seat.sharers, v)
	if v.config.MayControl && v.config.ID == seat.holder && (v.config.TookOver || seat.taken == nil && !seat.reserved) {
		seat.reserved = seat.reserved || v.config.TookOver
		s.seatLocked(v)
	}
}

// dismissLocked leaves the seat empty rather than pass it to someone who only came to watch.
func (s *Screen) dismissLocked(v *Viewer) {
	s.seat.sharers = slices.DeleteFunc(s.seat.sharers, func(other *Viewer) bool { return other == v })
	if s.seat.taken == v {
		s.seat.taken = nil
	}
}

func (s *Screen) followHolderLocked(l lease.Lease) {
	if l.ViewerID == s.seat.holder {
		return
	}
	s.seat.holder, s.seat.reserved, s.seat.used = l.ViewerID, l.Automatic, false
	if s.seatLocked(nil); !l.Automatic {
		s.fillSeatLocked()
	}
}

// fillSeatLocked seats the newest of the holder's connections, since an older one may be dead and not know it.
// One that took over by connecting keeps its seat.
func (s *Screen) fillSeatLocked() {
	if s.seat.reserved && s.seat.taken != nil {
		return
	}
	for _, v := range slices.Backward(s.seat.sharers) {
		if v.config.MayControl && v.config.ID == s.seat.holder {
			s.seatLocked(v)
			return
		}
	}
}

func (s *Screen) seatLocked(v *Viewer) {
	former := s.seat.taken
	if v == former {
		return
	}
	if s.seat.taken = v; v != nil {
		if s.seat.used && s.control.gate != nil {
			s.control.gate.ChangeSeat()
		}
		s.seat.used = true
		v.actFor(v.config.ID) // first, since it releases what the former holds
	}
	if former != nil {
		former.actFor("")
	}
}

// actFor says whose lease lets this connection act and see; with "", nobody's does.
func (v *Viewer) actFor(viewerID string) {
	if !v.config.Recorder {
		v.feed.SetAudience(visibility.Person(ViewerHash(viewerID)))
	}
	if v.input.hand != nil {
		v.input.hand.ActFor(viewerID)
	}
}
