package api

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"

	"github.com/screenrelay/screenrelay/app/internal/help"
	"github.com/screenrelay/screenrelay/app/internal/screens"
	"github.com/screenrelay/screenrelay/app/internal/token"
	"github.com/screenrelay/screenrelay/relay"
)

const (
	maxBody       = 1 << 20
	maxViewerName = 256
)

// call is one authorized request.
type call struct {
	w      http.ResponseWriter
	r      *http.Request
	grant  token.Grant
	viewer string          // tells apart the bearer's tabs
	screen *screens.Screen // nil on routes that name none
	desk   *help.Desk      // that judges a guest; nil for any other caller
}

// viewerID is the identity under which the caller takes over and hands back.
func (c *call) viewerID() string { return c.grant.ViewerID(c.viewer) }

func (c *call) who() relay.ViewerConfig {
	if c.grant.Role == token.Guest {
		return relay.ViewerConfig{ID: c.guestID(), Name: c.grant.Name, MayControl: c.viewer != "", Guest: true}
	}
	return relay.ViewerConfig{ID: c.viewerID(), Name: c.grant.Name, MayControl: c.grant.Role == token.Control && !c.atEdge()}
}

// nameViewer takes the caller's word for which of its viewers this is.
func (c *call) nameViewer(viewer string) error {
	if len(viewer) > maxViewerName {
		return badRequest("viewer is longer than %d bytes", maxViewerName)
	}
	c.viewer = cmp.Or(viewer, c.viewer)
	return nil
}

// readAs reads a body that may name the viewer, in the field given. Only then can a guest be judged.
func (c *call) readAs(viewer *string, body any) error {
	if err := c.read(body); err != nil {
		return err
	}
	if err := c.nameViewer(*viewer); err != nil {
		return err
	}
	return c.admitGuest()
}

var errBodyTooLarge = refuse(http.StatusRequestEntityTooLarge, "too_large", "the request's body is over the limit of 1 MiB")

// read decodes the JSON body, which may be empty. A misspelt field is an error,
// or a takeover meant to be private could be public.
func (c *call) read(into any) error {
	if c.r.ContentLength > maxBody {
		return errBodyTooLarge
	}
	body, err := io.ReadAll(http.MaxBytesReader(c.w, c.r.Body, maxBody))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return errBodyTooLarge
	}
	if err != nil {
		return badRequest("cannot read the body: %v", err)
	}
	if err := tokenEnd(c.r.Context()); err != nil { // while the body was on its way
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(body, []byte("\ufeff"))))
	decoder.DisallowUnknownFields()
	err = decoder.Decode(into)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		field := wrong.Field[strings.LastIndex(wrong.Field, ".")+1:] // its path would name Go's embedded structs
		return badRequest("%s cannot be a JSON %s", cmp.Or(strings.ToLower(field), "the body"), wrong.Value)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return badRequest("the body is not the JSON that this route takes: %s", strings.TrimPrefix(err.Error(), "json: "))
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return badRequest("the body goes on after its JSON object")
	}
	return nil
}

func (c *call) reply(body any) error {
	writeJSON(c.w, http.StatusOK, body)
	return nil
}

func (c *call) replyUnless(body any, err error) error {
	if err != nil {
		return err
	}
	return c.reply(body)
}

// fenceBot is for work that people may do during a takeover, and the bot may not.
func (c *call) fenceBot(work func()) error {
	if c.grant.Role == token.Agent {
		return c.screen.Relay.Bot().Fence(func(uint64) error { work(); return nil })
	}
	work()
	return nil
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	text, _ := json.Marshal(body) // strings and numbers always encode
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", strconv.Itoa(len(text)+1))
	w.WriteHeader(status)
	fmt.Fprintf(w, "%s\n", text)
}

func (c *call) replyNothing(unless error) error {
	if unless == nil {
		c.w.WriteHeader(http.StatusNoContent)
	}
	return unless
}
