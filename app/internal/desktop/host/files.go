package host

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http/httputil"
	"time"

	"github.com/screenrelay/screenrelay/app/internal/desktop/folder"
)

// filesPatience bounds the work on a request that has all been sent, however many pulses come.
const filesPatience = 2 * time.Minute

func (l local) Files(_ context.Context, request folder.Request, content io.Reader) (folder.Answer, error) {
	return folder.In(string(l)).Do(request, content)
}

func (s sandbox) Files(ctx context.Context, request folder.Request, content io.Reader) (folder.Answer, error) {
	c, _, err := s.stream(ctx, nil, "files", inJSON(request))
	if errors.Is(err, errNoHelper) { // no desktop has run there yet
		if err = s.Prepare(ctx); err == nil {
			c, _, err = s.stream(ctx, nil, "files", inJSON(request))
		}
	}
	if err != nil {
		return folder.Answer{}, err
	}
	return c.files(ctx, request, content)
}

// Files is part of Host.
func (r Resident) Files(ctx context.Context, request folder.Request, content io.Reader) (folder.Answer, error) {
	c, _, err := r.open(ctx, "files", inJSON(request))
	if err != nil {
		return folder.Answer{}, err
	}
	return c.files(ctx, request, content)
}

// files gets the second of two replies: that the helper listens, and how the request went. A file's content follows the first
// on its way in, and the second on its way out. Going in it is chunked, so that a link that breaks does not pass for its end.
func (c *channel) files(ctx context.Context, request folder.Request, content io.Reader) (folder.Answer, error) {
	c.allowSilence(workSilence)
	sending := context.AfterFunc(ctx, func() { c.Close() })
	if content != nil {
		chunks := httputil.NewChunkedWriter(c)
		if _, err := io.Copy(chunks, content); err == nil && ctx.Err() == nil {
			_ = chunks.Close() // the helper's reply tells of any failure
		} else {
			_, _ = io.WriteString(c, "broken off\r\n") // which is no chunk
		}
	}
	sending() // from here on the work is done whatever becomes of the caller, who should hear of it
	defer time.AfterFunc(filesPatience, func() { c.Close() }).Stop()
	r, err := c.readReply()
	if err == nil && r.FileError == nil && (request.Op == folder.Get || request.Op == folder.List) {
		return folder.Answer{File: r.File, Content: c}, nil
	}
	defer c.Close()
	if err != nil {
		return folder.Answer{}, c.failed(err)
	}
	if r.FileError != nil {
		return folder.Answer{}, r.FileError
	}
	return folder.Answer{File: r.File}, nil
}

// serveFiles is the helper's side of Files, after its first reply.
func (l local) serveFiles(ctx context.Context, requestText string, streams Streams) error {
	var request folder.Request
	if err := json.Unmarshal([]byte(requestText), &request); err != nil {
		return err
	}
	stopPulses := beat(streams.Out)
	answer, err := l.Files(ctx, request, httputil.NewChunkedReader(streams.In))
	stopPulses()
	if err != nil {
		return errors.Join(err, reply{FileError: folder.AsError(err)}.write(streams.Out))
	}
	if err = (reply{File: answer.File}).write(streams.Out); answer.Content == nil {
		return err
	}
	defer answer.Content.Close()
	_, err = io.CopyN(streams.Out, answer.Content, answer.Size)
	return err
}
