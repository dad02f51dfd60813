package api

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"slices"

	"github.com/screenrelay/screenrelay/app/internal/admission"
	"github.com/screenrelay/screenrelay/app/internal/token"
	"github.com/screenrelay/screenrelay/client"
)

// browserDescriptors are what a DevTools session may open: in a sandbox, a command with its streams.
const browserDescriptors = 4

type connKey struct{}

// WithConn must be the ConnContext of a server of these routes, whose listener must be of the screens' door.
func WithConn(ctx context.Context, conn net.Conn) context.Context {
	return context.WithValue(ctx, connKey{}, conn)
}

func (c *call) conn() net.Conn { return c.r.Context().Value(connKey{}).(net.Conn) }

// Farewell is the answer to a connection that is closed for room before its request has come.
func Farewell() []byte {
	const body = `{"code":"busy","message":"the relay is short of open files, and no whole request had come; try again, or raise its ulimit -n"}`
	return fmt.Appendf(nil, "HTTP/1.1 503 Service Unavailable\r\nConnection: close\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s", len(body), body)
}

func busy(err error) client.Error { return refuse(http.StatusServiceUnavailable, "busy", "%v", err) }

func tooManyViewers(err error) client.Error {
	return refuse(http.StatusServiceUnavailable, "too_many_viewers", "%v", err)
}

// kept ranks the connections of the bot's calls and of people's commands. Any other is brief, or is ranked as a viewer.
func (a *api) kept(handle func(*call) error) func(*call) error {
	return func(c *call) error {
		if _, within := c.outer(); within {
			return handle(c)
		}
		rank := admission.Bot
		if slices.Contains(holders, c.grant.Role) && c.r.Method != http.MethodGet {
			rank = admission.Command
		} else if c.grant.Role != token.Agent {
			return handle(c)
		}
		release, err := a.Screens.Door.Keep(c.conn(), rank)
		if err != nil {
			return busy(err)
		}
		defer release()
		return handle(c)
	}
}

// admit counts the caller as a viewer of its screen.
func (a *api) admit(c *call) (leave func(), err error) {
	if leave, err = c.screen.Viewers.Admit(c.conn(), c.who()); err != nil {
		return nil, tooManyViewers(err)
	}
	return leave, nil
}

// following is for a stream of events, which ranks as a viewer does.
func (a *api) following(handle func(*call) error) func(*call) error {
	return func(c *call) error {
		rank := admission.Controller
		if c.grant.Role == token.Watch {
			rank = admission.Watcher
		}
		release, err := a.Screens.Door.Keep(c.conn(), rank)
		if err != nil {
			return tooManyViewers(err)
		}
		defer release()
		return handle(c)
	}
}

// opening is for a call of the bot's that opens descriptors of its own.
func (a *api) opening(descriptors int, handle func(*call) error) func(*call) error {
	return func(c *call) error {
		release, err := a.Screens.Door.Reserve(admission.Bot, descriptors)
		if err != nil {
			return busy(err)
		}
		defer release()
		return handle(c)
	}
}
