// Package route picks the path for each message of a built-in viewer's session. Pictures take the data
// channel while it works, and otherwise the WebSocket. The rest is small and takes both, so that it is late
// only when both are, and so that neither a change of path nor a stall on one can dim the picture.
package route

import (
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/screenrelay/screenrelay/internal/picture"
	"github.com/screenrelay/screenrelay/internal/rtc"
	"github.com/screenrelay/screenrelay/internal/rtc/shard"
	"github.com/screenrelay/screenrelay/internal/wait"
	"github.com/screenrelay/screenrelay/transports/internal/builtin"
	"github.com/screenrelay/screenrelay/transports/internal/wire"
)

// A Socket writes head and body to the WebSocket as one message, and keeps neither.
type Socket func(head, body []byte) error

// A Router stands between one session and its paths.
type Router struct {
	endpoint *rtc.Endpoint // nil when WebRTC is off
	feed     picture.Feed
	session  func(message []byte) error

	writing sync.Mutex // of socket
	socket  Socket

	sender  atomic.Pointer[shard.Sender] // nil without an open channel
	offers  chan []byte
	changed chan struct{} // one slot: the viewer is due a report

	// The session's writer only. On a still screen, only every other heartbeat also takes the channel, where it costs three
	// times as much as on the WebSocket.
	skipBeat bool

	// Run only.
	why      string // the reason why there is no peer
	answered time.Time
}

// New returns a router that writes to the WebSocket with socket, and passes the viewer's messages to session.
func New(endpoint *rtc.Endpoint, feed picture.Feed, socket Socket, session func([]byte) error) *Router {
	r := &Router{
		endpoint: endpoint, feed: feed, socket: socket, session: session,
		offers: make(chan []byte, 1), changed: make(chan struct{}, 1),
	}
	if endpoint == nil {
		r.why = errOff.Error()
	}
	return r
}

func (r *Router) SendPicture(m wire.Message) error {
	r.skipBeat = false
	if sender := r.sender.Load(); sender != nil {
		link := r.feed.Link()
		if sender.Expect(link.Rate, link.RoundTrip); sender.Send(m.Head, m.Body, m.Urgent) {
			return nil
		}
	}
	return r.write(m.Head, m.Body)
}

func (r *Router) Send(message []byte) error {
	twice := message[0] != builtin.TypePointer // too frequent to be worth it
	if message[0] == builtin.TypeHeartbeat {
		twice, r.skipBeat = !r.skipBeat, !r.skipBeat
	}
	if sender := r.sender.Load(); sender != nil && twice {
		sender.SendLoose(message)
	}
	return r.write(message, nil)
}

func (r *Router) write(head, body []byte) error {
	r.writing.Lock()
	defer r.writing.Unlock()
	return r.socket(head, body)
}

// Receive takes a message from the WebSocket, and never blocks. After an error the session must end.
func (r *Router) Receive(message []byte) error {
	switch {
	case len(message) == 1 && message[0] == rtc.TypeAsk:
		r.wake()
	case len(message) > 0 && message[0] == rtc.TypeOffer:
		select {
		case r.offers <- append([]byte{}, message[1:]...):
		default:
			return errors.New("the viewer sent offers without waiting for their answers")
		}
	default:
		return r.session(message)
	}
	return nil
}

func (r *Router) wake() { wait.Nudge(r.changed) }
