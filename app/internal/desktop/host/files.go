package host

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http/httputil"

	"github.com/screenrelay/screenrelay/app/internal/desktop/folder"
)

func (l local) Files(_ context.Context, request folder.Request, content io.Reader) (folder.Answer, error) {
	return folder.In(string(l)).Do(request, content)
}

// Files gets two replies: that the helper listens, and how the request went. A file's content follows the first on its
// way in, and the second on its way out. Going in it is chunked, so that a link that breaks does not pass for its end.
func (s sandbox) Files(ctx context.Context, request folder.Request, content io.Reader) (folder.Answer, error) {
	text, _ := json.Marshal(request) // strings and booleans always encode
	c, _, err := s.stream(ctx, nil, "files", string(text))
	if errors.Is(err, errNoHelper) { // no desktop has run there yet
		if err = s.Prepare(ctx); err == nil {
			c, _, err = s.stream(ctx, nil, "files", string(text))
		}
	}
	if err != nil {
		return folder.Answer{}, err
	}
	c.allowSilence(workSilence)
	if content != nil {
		stop := context.AfterFunc(ctx, func() { c.Close() })
		chunks := httputil.NewChunkedWriter(c)
		if _, err := io.Copy(chunks, content); err == nil && stop() {
			_ = chunks.Close()
		}
		_ = c.shell.CloseWrite() // the helper's reply tells of any failure
		stop()
	}
	r, err := c.readReply()
	if err == nil && r.FileError == nil && (request.Op == folder.Get || request.Op == folder.List) {
		return folder.Answer{File: r.File, Content: c}, nil
	}
	defer c.Close()
	if err != nil {
		return folder.Answer{}, Refuse(CodeSandboxFailed, "the %s sandbox failed: %v", s.Backend, c.explain(err))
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
