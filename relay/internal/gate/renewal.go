package gate

import (
	"context"
	"time"

	"github.com/screenrelay/screenrelay/relay/internal/keymap"
)

// pasteTime is how long a paste may take. A program may ask several times for one, and Chromium drops a paste
// during which the offer is renewed.
const pasteTime = time.Second

// takeBack makes Xvnc forget the text that it was served, once no paste can be under way.
//
// A renewal would undo a copy that a program has made since. The display can tell whether one has.
// Without it, only the person's gestures can.
func (c *clipboard) takeBack() {
	for {
		c.mu.Lock()
		o, prepared, left := c.offer, c.prepared, c.pasteLeftLocked()
		owed := o != nil && !c.served.IsZero()
		c.mu.Unlock()
		renewIfOwner := func(ctx context.Context, d *keymap.Display) error { return c.renewIfOwner(ctx, d, o) }
		switch {
		case !owed || c.gate.ctx.Err() != nil:
			return
		case left > 0:
			select {
			case <-time.After(left):
			case <-c.gate.ctx.Done():
			}
		case prepared != o.upstream || c.gate.withOwnDisplay(c.gate.ctx, renewIfOwner) != nil:
			c.renew(o, func() bool { return c.intent.mayHaveCopied.Before(c.served) })
		}
	}
}

// pasteLeftLocked counts from the last press that may paste too, since Xvnc serves a second paste by itself.
func (c *clipboard) pasteLeftLocked() time.Duration {
	return pasteTime - min(time.Since(c.served), time.Since(c.intent.mayHavePasted))
}

func (c *clipboard) renewIfOwner(ctx context.Context, d *keymap.Display, o *offer) error {
	if !c.gate.cfg.Remote { // where a lost link would leave the desktop frozen
		d.Grab() // so that no program copies between the question and the renewal
	}
	owner, err := d.ServerOwnsClipboard(ctx)
	if err != nil {
		return err
	}
	if !owner {
		c.withdraw(o) // Xvnc may still have the text as the primary selection
		return nil
	}
	c.renew(o, func() bool { return true })
	return o.upstream.RoundTrip(ctx)
}

// renew offers o again if safe, which is called with mu held, agrees. It does nothing if a paste has begun meanwhile.
func (c *clipboard) renew(o *offer, safe func() bool) {
	c.sending.Lock()
	defer c.sending.Unlock()
	c.mu.Lock()
	due := c.offer == o && c.pasteLeftLocked() <= 0
	renew := due && c.pressed && safe()
	if due {
		c.served, c.pressed = time.Time{}, c.pressed && !renew
	}
	c.mu.Unlock()
	if renew {
		_ = o.upstream.OfferClipboard(true)
	}
}

func (c *clipboard) withdraw(o *offer) {
	c.sending.Lock()
	defer c.sending.Unlock()
	c.mu.Lock()
	current := c.offer == o
	c.mu.Unlock()
	if current {
		c.withdrawLocked(o)
	}
}
