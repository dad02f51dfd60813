package relay

import "slices"

// A visitor is one identity at a screen. It has two connections while a dead one has yet to time out.
type visitor struct {
	id, name    string
	connections int
	joins       int
}

// Company returns how many are at the screen, counting each ID once, and the names of up to limit of those
// other than this viewer, in order of arrival.
func (v *Viewer) Company(limit int) (others []string, total int) {
	s := v.screen
	s.mu.Lock()
	defer s.mu.Unlock()
	others = []string{}
	for _, other := range s.visitors {
		if len(others) == limit {
			break
		}
		if other.id != v.visitor {
			others = append(others, other.name)
		}
	}
	return others, len(s.visitors)
}

// Superseded reports whether another connection with this viewer's ID has joined since this one.
func (v *Viewer) Superseded() bool {
	s := v.screen
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.ContainsFunc(s.visitors, func(other visitor) bool { return other.id == v.visitor && other.joins > v.join })
}

// countViewerLocked returns how many of the visitor's connections have joined so far.
func (s *Screen) countViewerLocked(v *Viewer, change int) (joins int) {
	i := slices.IndexFunc(s.visitors, func(other visitor) bool { return other.id == v.visitor })
	if i < 0 {
		i, s.visitors = len(s.visitors), append(s.visitors, visitor{id: v.visitor, name: v.config.Name})
	}
	s.visitors[i].joins += max(change, 0)
	joins = s.visitors[i].joins
	if s.visitors[i].connections += change; s.visitors[i].connections == 0 {
		s.visitors = slices.Delete(s.visitors, i, i+1)
	}
	if !v.config.Unattended {
		s.state.Viewers += change
	}
	s.announceLocked()
	return joins
}
