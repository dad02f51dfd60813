package route

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/screenrelay/screenrelay/internal/rtc"
	"github.com/screenrelay/screenrelay/internal/rtc/shard"
)

const (
	connectTimeout = 10 * time.Second
	// answerEvery bounds the work that one viewer's offers can cause.
	answerEvery = time.Second
)

var (
	errOff     = errors.New("WebRTC is turned off at the relay")
	errTooSoon = errors.New("the relay answers one offer a second")
	errTimeout = fmt.Errorf("WebRTC did not connect in %v, so its port may be blocked", connectTimeout)
)

type channel struct {
	*rtc.Peer
	sender *shard.Sender
	worked bool // it has carried pictures
}

// Run answers offers and keeps the viewer told of its path, until ctx ends or the WebSocket fails.
func (r *Router) Run(ctx context.Context) error {
	var offer []byte
	for {
		var err error
		if offer == nil {
			offer, err = r.awaitOffer(ctx)
		} else {
			offer, err = r.serveOffer(ctx, offer)
		}
		if err != nil {
			return err
		}
	}
}

func (r *Router) awaitOffer(ctx context.Context) ([]byte, error) {
	if err := r.report(nil); err != nil {
		return nil, err
	}
	select {
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	case offer := <-r.offers:
		return offer, nil
	case <-r.changed:
		return nil, nil
	}
}

// serveOffer lasts as long as the offer's channel, and returns the offer that replaced it, if one did.
func (r *Router) serveOffer(ctx context.Context, offer []byte) (next []byte, err error) {
	c, answer, err := r.answer(ctx, offer)
	if err != nil {
		r.why = err.Error()
		return nil, r.write(rtc.Answer{Problem: r.why}.Message(), nil)
	}
	defer c.Close()
	if err = r.write(rtc.Answer{SDP: answer}.Message(), nil); err == nil {
		next, err = r.follow(ctx, c)
	}
	r.sender.Store(nil)
	c.sender.Close()
	if err != nil {
		return nil, err
	}
	return next, r.resendStranded(c)
}

func (r *Router) answer(ctx context.Context, offer []byte) (*channel, string, error) {
	if r.endpoint == nil {
		return nil, "", errOff
	}
	if time.Since(r.answered) < answerEvery {
		return nil, "", errTooSoon
	}
	r.answered = time.Now()
	peer, answer, err := r.endpoint.Answer(ctx, offer)
	if err != nil {
		return nil, "", err
	}
	sender := shard.NewSender(func(packet []byte) {
		if peer.Write(packet) {
			r.feed.Wrote(WebRTC, len(packet))
		}
	}, r.wake)
	peer.Receive(func(packet []byte) error {
		if len(packet) == 0 || packet[0] != shard.TypeAck {
			return r.session(packet)
		}
		message, err := sender.Acknowledge(packet)
		if len(message) == 0 {
			return err
		}
		return r.session(message)
	})
	return &channel{Peer: peer, sender: sender}, answer, nil
}

func (r *Router) follow(ctx context.Context, c *channel) (next []byte, err error) {
	opened, timeout := c.Opened(), time.After(connectTimeout)
	for err == nil {
		select {
		case <-ctx.Done():
			err = context.Cause(ctx)
		case <-opened:
			opened, timeout = nil, nil
			r.sender.Store(c.sender)
			r.feed.WatchBacklog(c.sender.Backlog)
			c.sender.SendLoose(nil)
		case <-r.changed:
			if err = r.resendStranded(c); err == nil {
				err = r.report(c)
			}
		case <-timeout:
			r.why = errTimeout.Error()
			return nil, nil
		case <-c.Ended():
			r.why = c.Err().Error()
			return nil, nil
		case offer := <-r.offers:
			return offer, nil
		}
	}
	return nil, err
}

// resendStranded sends on the WebSocket what the channel may have lost. The viewer drops duplicates.
func (r *Router) resendStranded(c *channel) error {
	for _, message := range c.sender.Stranded() {
		if err := r.write(message, nil); err != nil {
			return err
		}
	}
	return nil
}
