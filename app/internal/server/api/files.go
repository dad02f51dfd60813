package api

import (
	"cmp"
	"context"
	"errors"
	"io"
	"mime"
	"net/http"
	"strconv"
	"time"

	"github.com/screenrelay/screenrelay/app/internal/files"
	"github.com/screenrelay/screenrelay/app/internal/token"
	"github.com/screenrelay/screenrelay/client"
)

const (
	// fileDescriptors are what a call on the folder may open: its directories and a file, or a sandbox's command.
	fileDescriptors = 5
	// uploadStall is how long an upload may bring no byte at all. The whole may take any time.
	uploadStall = 30 * time.Second
)

// onFiles is for a route of the screen's folder. What handle returns is the answer, once the bot's fence has let it pass.
func (a *api) onFiles(handle func(*call, *files.Access) (any, error)) func(*call) error {
	return a.opening(fileDescriptors, func(c *call) error {
		var answer any
		err := c.useFiles(func(access *files.Access) (err error) {
			answer, err = handle(c, access)
			return err
		})
		if err == nil && answer == nil {
			return c.replyNothing(nil)
		}
		return c.replyUnless(answer, err)
	})
}

func (c *call) useFiles(work func(*files.Access) error) error {
	ctx, cancel := c.screen.While(c.r.Context())
	defer cancel()
	switch c.grant.Role {
	case token.Agent:
		return c.witnessFiles(func() error { return c.screen.Files.AsBot(ctx, work) })
	case token.Admin:
		return c.screen.Files.AsAdmin(ctx, work)
	default:
		return c.screen.Files.AsHolder(ctx, c.who().ID, work)
	}
}

func listFiles(_ *call, access *files.Access) (any, error) { return access.List() }

func deleteFile(c *call, access *files.Access) (any, error) {
	return nil, access.Delete(c.r.PathValue("file"))
}

func keepFile(c *call, access *files.Access) (any, error) {
	var body client.FileChange
	if err := c.read(&body); err != nil {
		return nil, err
	}
	if body.Keep == nil {
		return nil, badRequest(`the body must be {"keep": true} or {"keep": false}`)
	}
	return access.Keep(c.r.PathValue("file"), *body.Keep)
}

func putFile(c *call, access *files.Access) (any, error) {
	keep, keepErr := flagIn(c.r.URL.Query(), "keep")
	beside, besideErr := flagIn(c.r.URL.Query(), "beside")
	if err := cmp.Or(keepErr, besideErr); err != nil {
		return nil, err
	}
	if c.r.ContentLength > client.MaxFile {
		return nil, files.ErrTooLarge
	}
	if kind, _, _ := mime.ParseMediaType(c.r.Header.Get("Content-Type")); kind == "multipart/form-data" {
		return nil, badRequest("the body must be the file itself and not a form, as with `curl -T FILE`")
	}
	body := upload{access.Context(), c.r.Body, http.NewResponseController(c.w)}
	return access.Put(c.r.PathValue("file"), body, files.PutOptions{Keep: keep, Beside: beside})
}

// An upload is a request's body that may outlast the server's limit on a request, but not its context.
type upload struct {
	ctx        context.Context
	body       io.Reader
	connection *http.ResponseController
}

func (u upload) Read(p []byte) (int, error) {
	_ = u.connection.SetReadDeadline(time.Now().Add(uploadStall)) // if it fails, so does the read
	defer context.AfterFunc(u.ctx, func() { _ = u.connection.SetReadDeadline(time.Now()) })()
	n, err := u.body.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = badRequest("the file did not arrive whole, so nothing was stored: %v", err)
	}
	return n, err
}

// getFile cuts the connection if it cannot finish, so that a part never passes for the file.
func getFile(c *call) error {
	begun := false
	err := c.useFiles(func(access *files.Access) error {
		return access.Get(c.r.PathValue("file"), func(file client.File, content io.Reader) error {
			header := c.w.Header()
			// As a page, a download could run its scripts with the viewer's token.
			header.Set("Content-Type", "application/octet-stream")
			header.Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": file.Name}))
			header.Set("Content-Length", strconv.FormatInt(file.Size, 10))
			header.Set("Last-Modified", file.Modified.Format(http.TimeFormat))
			if begun = true; c.r.Method == http.MethodHead {
				return nil
			}
			if sent, err := io.CopyBuffer(struct{ io.Writer }{c.w}, content, make([]byte, 256<<10)); err != nil || sent < file.Size {
				panic(http.ErrAbortHandler)
			}
			return nil
		})
	})
	if begun {
		return nil // each byte was read before any takeover
	}
	return err
}
