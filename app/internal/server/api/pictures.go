package api

import (
	"bufio"
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/screenrelay/screenrelay/app/internal/budget"
	"github.com/screenrelay/screenrelay/client"
)

// sendChunk is how many bytes a client must take to count as reading.
const sendChunk = 16 << 10

// A delivery is a call whose pictures count against the relay's memory until they are sent.
type delivery struct {
	*call
	ctx     context.Context
	account *budget.Account
}

func (a *api) delivering(handle func(delivery) error) func(*call) error {
	return func(c *call) error {
		if outer, within := c.outer(); within {
			return handle(delivery{c, c.r.Context(), outer.delivery.account})
		}
		ctx, account := a.Screens.Pictures.Open(c.r.Context())
		defer account.Close()
		err := handle(delivery{c, ctx, account})
		if cause := context.Cause(ctx); errors.Is(err, context.Canceled) && errors.Is(cause, budget.ErrBusy) {
			return cause
		}
		return err
	}
}

// send answers with the length bytes that body writes. A client that loses its room gets fewer, and so knows.
func (d delivery) send(contentType string, length int, body func(io.Writer)) error {
	if err := context.Cause(d.ctx); err != nil {
		return err
	}
	defer d.cutOffIfEvicted()()
	d.w.Header().Set("Content-Type", contentType)
	d.w.Header().Set("Content-Length", strconv.Itoa(length))
	d.w.WriteHeader(http.StatusOK)
	out := bufio.NewWriterSize(d, sendChunk)
	body(out)
	_ = out.Flush() // fails only if the client has gone
	return nil
}

// cutOffIfEvicted frees a blocked write once the call has lost its room, until stop is called.
func (d delivery) cutOffIfEvicted() (stop func() bool) {
	conn := d.conn()
	return context.AfterFunc(d.ctx, func() {
		if errors.Is(context.Cause(d.ctx), budget.ErrBusy) {
			_ = conn.SetWriteDeadline(time.Now()) // fails only if it has ended already
		}
	})
}

func (d delivery) Write(p []byte) (written int, err error) {
	for chunk := range slices.Chunk(p, sendChunk) {
		n, err := d.w.Write(chunk)
		if written += n; err != nil {
			return written, err
		}
		d.account.Progress()
	}
	return written, nil
}

// sendOutcome turns pictures into base64 as they leave, where json.Marshal would hold them all three times over.
func (d delivery) sendOutcome(outcome client.Outcome) error {
	if outer, within := d.outer(); within {
		return d.reply(outer.withhold(outcome))
	}
	const field = `"png":"` // within any text, such as a URL, JSON escapes the quotes
	var files [][]byte
	length := 0
	for _, result := range outcome.Results {
		if result.Picture != nil {
			files, length = append(files, result.PNG), length+base64.StdEncoding.EncodedLen(len(result.PNG))
			result.PNG = []byte{}
		}
	}
	text, _ := json.Marshal(outcome) // strings and numbers always encode
	text = append(text, '\n')
	return d.send("application/json", length+len(text), func(w io.Writer) { // whose first error sticks
		for i, part := range bytes.SplitAfter(text, []byte(field)) {
			if _, _ = w.Write(part); i < len(files) {
				encoder := base64.NewEncoder(base64.StdEncoding, w)
				_, _ = encoder.Write(files[i])
				_ = encoder.Close()
			}
		}
	})
}
