package fbs

import "github.com/screenrelay/screenrelay/rfb"

// AtBlockEnd reports whether the last step ended where a block does, so that the next begins with a new one.
func (p *Player) AtBlockEnd() bool { return len(p.stream.rest) == 0 && p.client.Buffered() == 0 }

// A Snapshot is all that a player needs to go on from the end of a block, in a recording that is not packed.
type Snapshot struct {
	Picture rfb.Picture
	Streams rfb.Streams
}

// Snapshot shares the player's pixels, so it is valid until the next step.
func (p *Player) Snapshot() Snapshot { return Snapshot{*p.canvas.Picture, p.client.Streams()} }

// Restore takes over a snapshot and its pixels. The player's greeting must have been of that size.
func (p *Player) Restore(s Snapshot) {
	*p.canvas.Picture = s.Picture
	p.client.SetStreams(s.Streams)
}
