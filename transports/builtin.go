package transports

import (
	"bytes"
	"context"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/screenrelay/screenrelay/internal/picture"
	"github.com/screenrelay/screenrelay/internal/rtc"
	"github.com/screenrelay/screenrelay/relay"
	"github.com/screenrelay/screenrelay/transports/internal/builtin"
	"github.com/screenrelay/screenrelay/transports/internal/route"
	"github.com/screenrelay/screenrelay/transports/internal/socket"
)

// builtinSilence ends the session of a page that is frozen or gone. It reconnects if it wakes.
const builtinSilence = 30 * time.Second

// openingBurst is long enough to write a session's first small messages, and the start of its picture behind them.
const openingBurst = 20 * time.Millisecond

const maxCacheName = 64

// ServeBuiltin shows a screen to screenrelay's own web viewer, over a WebSocket, and offers it WebRTC unless t is nil.
// The caller must have checked who is asking, and from which origin. It returns nil when the viewer hangs up, and
// otherwise why the session ended. However it ends, control stays where it was.
func (t *WebRTC) ServeBuiltin(ctx context.Context, w http.ResponseWriter, r *http.Request, screen *relay.Screen, who relay.ViewerConfig) error {
	var endpoint *rtc.Endpoint
	if t != nil {
		endpoint = t.endpoint
	}
	cache := r.URL.Query().Get("cache")
	cache = strings.Clone(cache[:min(len(cache), maxCacheName)]) // it outlives the request
	conn, err := socket.Upgrade(w, r)
	if err != nil {
		return err
	}
	viewer, err := screen.Join(who)
	if err != nil {
		conn.End(err)
		return err
	}
	defer viewer.Leave()

	var workers sync.WaitGroup
	ctx, end := context.WithCancelCause(viewer.Context(ctx))
	workers.Go(func() { <-ctx.Done(); conn.End(context.Cause(ctx)) })
	session := builtin.Open(ctx, screen, viewer, who, cache)
	socket.Cork(conn.Conn.NetConn(), openingBurst)
	feed := picture.FeedOf(viewer)
	router := route.New(endpoint, feed, builtinSender(conn, feed), session.Receive)
	workers.Go(func() { end(session.Run(ctx, router)) })
	workers.Go(func() { end(router.Run(ctx)) })
	end(readBuiltin(conn, session, router))
	workers.Wait()
	return socket.UnlessHungUp(context.Cause(ctx))
}

func readBuiltin(conn *socket.WebSocket, session *builtin.Session, router *route.Router) error {
	var message bytes.Buffer
	for {
		_ = conn.Conn.SetReadDeadline(time.Now().Add(builtinSilence)) // if it fails, so does the read
		if err := conn.ReadMessage(&message, session.MaxMessage()); err != nil {
			return err
		}
		if err := router.Receive(message.Bytes()); err != nil {
			return err
		}
		if message.Reset(); message.Cap() > 4*bytes.MinRead {
			message = bytes.Buffer{} // a paste is not worth remembering
		}
	}
}

// joined holds buffers in which a picture's head meets its shared body, so that the two go out in one write.
var joined = sync.Pool{New: func() any { return new([]byte) }}

func builtinSender(conn *socket.WebSocket, feed picture.Feed) route.Socket {
	return func(head, body []byte) error {
		buffer := joined.Get().(*[]byte)
		defer joined.Put(buffer)
		*buffer = append(append((*buffer)[:0], head...), body...)
		n, err := conn.Write(*buffer)
		feed.Wrote(route.WebSocket, n)
		return err
	}
}
