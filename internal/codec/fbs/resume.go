package fbs

// AtBlockEnd reports whether the last step ended where a block does, so that the next begins with a new one.
func (p *Player) AtBlockEnd() bool { return len(p.stream.rest) == 0 && p.client.Buffered() == 0 }
