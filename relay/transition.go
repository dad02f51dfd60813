package relay

import (
	"time"

	"github.com/screenrelay/screenrelay/internal/lease"
)

// A TransitionKind says what has happened to control.
type TransitionKind uint8

// The kinds of transition. When one human displaces another, Ended comes first and Taken next.
const (
	Taken       TransitionKind = iota + 1 // a human took over
	MadePrivate                           // the holder drew the curtain
	LockedOut                             // the lease file became unusable
	Ended                                 // a takeover or a lockout ended
	Unseen                                // control changed hands and came back to the bot between two readings of the lease
)

// An Ending says how a takeover or a lockout ended.
type Ending string

// The endings.
const (
	HandedBack     Ending = "handed_back"     // by the holder
	Forced         Ending = "forced"          // handed back by someone else
	Displaced      Ending = "displaced"       // someone else took over
	DesktopStopped Ending = "desktop_stopped" // by force
	External       Ending = "external"        // another program wrote the lease file
	LeaseDamaged   Ending = "lease_damaged"   // a lockout follows
)

// A Transition is one thing that has happened to control.
type Transition struct {
	Kind     TransitionKind
	Takeover Lease // the takeover or lockout that it is about; zero if Unseen
	Lease    Lease // as it stands afterwards

	// Set if Ended.
	How  Ending
	By   Caller // who ended it, if that is known and was not its holder
	Held time.Duration
}

// A Caller is someone who has changed a lease.
type Caller struct {
	ViewerHash string // empty if they are no viewer
	Name       string
}

// transitions says what a change of the lease means. Other processes write the file too and tell nobody,
// so this is where a lease is compared with the one before, for everyone.
func transitions(before, after Lease, handBack lease.HandBack, now time.Time) (all []Transition) {
	add := func(t Transition) {
		t.Lease = after
		all = append(all, t)
	}
	switch {
	case after.continues(before):
		if after.Private && !before.Private {
			add(Transition{Kind: MadePrivate, Takeover: after})
		}
		return all
	case before.Human:
		how, by := ending(before, after, handBack)
		if after.Since.After(before.Since) && after.Since.Before(now) {
			now = after.Since // it may have been while no relay ran
		}
		add(Transition{Kind: Ended, Takeover: before, How: how, By: by, Held: max(0, now.Sub(before.Since))})
	case !after.Human && after.Epoch > before.Epoch+1:
		add(Transition{Kind: Unseen})
	}
	if after.Damage != "" {
		add(Transition{Kind: LockedOut, Takeover: after})
	} else if after.Human {
		add(Transition{Kind: Taken, Takeover: after})
	}
	return all
}

// continues reports whether l is the same takeover or lockout as earlier.
func (l Lease) continues(earlier Lease) bool {
	return l.Human && earlier.Human && l.ViewerHash == earlier.ViewerHash && (l.Damage == "") == (earlier.Damage == "") &&
		(l.Since.IsZero() || l.Since.Equal(earlier.Since))
}

func ending(before, after Lease, handBack lease.HandBack) (Ending, Caller) {
	by := Caller{ViewerHash: handBack.ByHash, Name: handBack.ByName}
	switch {
	case after.Damage != "":
		return LeaseDamaged, Caller{}
	case after.Human && after.ViewerHash != before.ViewerHash:
		return Displaced, Caller{ViewerHash: after.ViewerHash, Name: after.Name}
	case handBack.Epoch == 0 || handBack.From != before.ViewerHash:
		return External, Caller{}
	case handBack.DesktopStopped:
		return DesktopStopped, by
	case before.ViewerHash != "" && by.ViewerHash == before.ViewerHash:
		return HandedBack, Caller{}
	}
	return Forced, by
}
