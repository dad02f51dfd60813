package api

import (
	"bufio"
	"bytes"
	"crypto/rand"
	"encoding/base64"
	"net/http"
	"sync"

	"github.com/screenrelay/screenrelay/client"
)

// A toolAnswer is what the MCP SDK writes to. The SDK would hold a picture many times over, beyond what the budget has
// admitted, so it is given a short stand-in, and the picture is put in its place as the answer leaves.
type toolAnswer struct {
	http.ResponseWriter
	delivery delivery

	mu       sync.Mutex
	withheld []withheldPicture
}

type withheldPicture struct{ standIn, png []byte }

// withhold puts stand-ins in place of an outcome's pictures.
func (t *toolAnswer) withhold(outcome client.Outcome) client.Outcome {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, result := range outcome.Results {
		if result.Picture != nil {
			standIn := []byte(rand.Text())
			t.withheld = append(t.withheld, withheldPicture{base64.StdEncoding.AppendEncode(nil, standIn), result.PNG})
			result.PNG = standIn
		}
	}
	return outcome
}

// Write takes one whole event. A client that does not read it loses its room, as with delivery.send.
func (t *toolAnswer) Write(event []byte) (int, error) {
	t.mu.Lock()
	withheld := t.withheld
	t.mu.Unlock()
	if len(withheld) == 0 && len(event) < sendChunk { // a heartbeat is no progress, and a refusal must get through
		return t.ResponseWriter.Write(event)
	}
	defer t.delivery.cutOffIfEvicted()()
	out, rest := bufio.NewWriterSize(t.delivery, sendChunk), event // whose first error sticks
	for _, picture := range withheld {
		if before, after, found := bytes.Cut(rest, picture.standIn); found {
			_, _ = out.Write(before)
			encoder := base64.NewEncoder(base64.StdEncoding, out)
			_, _ = encoder.Write(picture.png)
			_ = encoder.Close()
			rest = after
		}
	}
	_, _ = out.Write(rest)
	return len(event), out.Flush()
}

func (t *toolAnswer) Unwrap() http.ResponseWriter { return t.ResponseWriter }
