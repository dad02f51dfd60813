package api

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"net/http"
	"net/url"

	"github.com/screenrelay/screenrelay/app/internal/agent"
	"github.com/screenrelay/screenrelay/app/internal/agent/mcpserver"
	"github.com/screenrelay/screenrelay/app/internal/budget"
	"github.com/screenrelay/screenrelay/client"
)

// mcpCopies is how many times over the SDK holds a file, as it wraps it in base64, JSON and an event.
const mcpCopies = 8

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
	answer := &toolAnswer{ResponseWriter: d.w, delivery: d}
	transport := mcpserver.Marked(innerTransport{a.mux, answer})
	within := client.Client{URL: "http://localhost", Token: bearer(d.r), HTTP: &http.Client{Transport: transport}}
	access := mcpserver.Access{Screen: within.Screen(d.screen.Name), Box: box, Reserve: func(ctx context.Context, size int64) error {
		if err := d.account.Reserve(ctx, mcpCopies*size); err != nil {
			return problemFor(err)
		}
		return nil
	}}
	if err := a.tools.Serve(answer, d.r.WithContext(d.ctx), body, d.screen.Name+" "+d.grant.ID, access); err != nil {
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

// readMessage treats what goes beyond the other routes' limit as an upload, which counts against the relay's memory.
func (d delivery) readMessage() ([]byte, error) {
	if d.r.ContentLength > mcpserver.MaxMessage {
		return nil, errMessageTooLarge
	}
	var body bytes.Buffer
	if d.r.ContentLength <= maxBody {
		if _, err := body.ReadFrom(io.LimitReader(d.r.Body, maxBody+1)); err != nil {
			return nil, badRequest("cannot read the body: %v", err)
		} else if body.Len() <= maxBody {
			return body.Bytes(), nil
		}
	}
	size := cmp.Or(max(0, d.r.ContentLength), mcpserver.MaxMessage)
	if err := d.account.Reserve(d.ctx, mcpCopies*size); err != nil {
		return nil, err
	}
	rest := io.LimitReader(upload{d.ctx, d.r.Body, http.NewResponseController(d.w)}, int64(mcpserver.MaxMessage+1-body.Len()))
	_, err := body.ReadFrom(io.TeeReader(rest, progress{d.account}))
	if body.Len() > mcpserver.MaxMessage {
		return nil, errMessageTooLarge
	}
	return body.Bytes(), cmp.Or(context.Cause(d.ctx), err)
}

// progress notes on an account that bytes have come.
type progress struct{ *budget.Account }

func (p progress) Write(bytes []byte) (int, error) { p.Progress(); return len(bytes), nil }
