package api

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/screenrelay/screenrelay/app/internal/agent"
	"github.com/screenrelay/screenrelay/app/internal/agent/mcpserver"
	"github.com/screenrelay/screenrelay/client"
)

const (
	// mcpCopies is how many times over the SDK holds a picture or a file, as it wraps it in base64, JSON and an event.
	mcpCopies = 8
	// largeMessageTimeout bounds the arrival of a body over maxBody.
	largeMessageTimeout = 2 * time.Minute
)

var errMessageTooLarge = refuse(http.StatusRequestEntityTooLarge, "too_large",
	"the message is over the limit of %d MiB; PUT a large file to the screen's /files/NAME", mcpserver.MaxMessage>>20)

// mcp serves the tools, which call the other routes from within this call and on its account.
func (a *api) mcp(c *call) error { return a.delivering(a.serveTools)(c) }

func (a *api) serveTools(d delivery) error {
	box, err := toolBoxIn(d.r.URL.Query())
	if err != nil {
		return err
	}
	body, err := d.readMessage()
	if err != nil {
		return err
	}
	within := client.Client{URL: "http://localhost", Token: bearer(d.r), HTTP: &http.Client{Transport: innerTransport{a.mux, d}}}
	access := mcpserver.Access{Screen: within.Screen(d.screen.Name), Box: box, Reserve: func(ctx context.Context, size int64) error {
		if err := d.account.Reserve(ctx, mcpCopies*size); err != nil {
			return problemFor(err)
		}
		return nil
	}}
	if err := a.tools.Serve(toolAnswer{d.w, d}, d.r.WithContext(d.ctx), body, d.screen.Name+" "+d.grant.ID, access); err != nil {
		return badRequest("%v", err)
	}
	return nil
}

func toolBoxIn(query url.Values) (box agent.Box, err error) {
	box = mcpserver.DefaultBox
	for name, side := range map[string]*int{"width": &box.Width, "height": &box.Height} {
		if query.Has(name) {
			if *side, err = sideIn(query, name); err != nil {
				return box, err
			}
		}
	}
	return box, box.Check()
}

// readMessage counts a body that is larger than any other route's against the relay's memory, and gives it longer.
func (d delivery) readMessage() ([]byte, error) {
	if d.r.ContentLength > mcpserver.MaxMessage {
		return nil, errMessageTooLarge
	}
	var body bytes.Buffer
	for counted := false; body.Len() <= mcpserver.MaxMessage; d.account.Progress() {
		if !counted && max(d.r.ContentLength, int64(body.Len())) > maxBody {
			counted = true
			if err := d.account.Reserve(d.ctx, mcpCopies*mcpserver.MaxMessage); err != nil {
				return nil, err
			}
			_ = http.NewResponseController(d.w).SetReadDeadline(time.Now().Add(largeMessageTimeout)) // fails only if it has ended already
		}
		switch _, err := io.CopyN(&body, d.r.Body, sendChunk); {
		case d.ctx.Err() != nil:
			return nil, context.Cause(d.ctx)
		case errors.Is(err, io.EOF) && body.Len() <= mcpserver.MaxMessage:
			return body.Bytes(), nil
		case err != nil && !errors.Is(err, io.EOF):
			return nil, badRequest("cannot read the body: %v", err)
		}
	}
	return nil, errMessageTooLarge
}

// A toolAnswer is written as delivery.send writes, so a client that does not read loses its room.
type toolAnswer struct {
	http.ResponseWriter
	d delivery
}

func (t toolAnswer) Write(p []byte) (int, error) {
	if len(p) < sendChunk { // a heartbeat is no progress, and a refusal must get through
		return t.ResponseWriter.Write(p)
	}
	defer t.d.cutOffIfEvicted()()
	return t.d.Write(p)
}

func (t toolAnswer) Unwrap() http.ResponseWriter { return t.ResponseWriter }
