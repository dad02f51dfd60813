package contract_test

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/rig/contract"
)

const document = `{"paths": {"/api/things": {
	"post": {"operationId": "make", "parameters": [{"name": "count", "in": "query", "schema": {"type": "integer"}}],
		"requestBody": {"required": true, "content": {"application/json": {"schema": {"$ref":"#/components/schemas/Thing"}}}},
		"responses": {
			"200": {"headers": {"Location": {"required": true}}, "content": {"application/json": {"schema": {"$ref":"#/components/schemas/Thing"}}}},
			"409": {"content": {"application/json": {"schema": {"$ref":"#/components/schemas/Error", "properties": {"code": {"enum": ["taken"]}}}}}}}},
	"get": {"operationId": "follow",
		"responses": {"200": {"content": {"text/event-stream": {"x-events": {"thing": {"$ref":"#/components/schemas/Thing"}}}}}}}}},
	"components": {"schemas": {
		"Thing": {"properties": {"at": {"type": "string", "format":"date-time"}}},
		"Error": {"properties": {"code": {"type": "string"}}}}}}`

type breaches []string

func (b *breaches) Errorf(format string, args ...any) { *b = append(*b, fmt.Sprintf(format, args...)) }

func TestEachKindOfBreachIsReported(t *testing.T) {
	const good, made = `{"at": "2026-01-02T03:04:05Z"}`, "Content-Type=application/json Location=1"
	const refused, events = "Content-Type=application/json", "Content-Type=text/event-stream"
	document, err := contract.Read([]byte(document))
	rig.Check(t, err)
	for i, c := range []struct {
		route, sent           string
		status                int
		headers, answer, want string
	}{
		{"POST /api/things?count=x", "[", 409, refused, `{"code": "taken"}`, ""},
		{"POST /api/things?count=2", good, 200, made, good, ""},
		{"POST /api/things", good, 409, refused, `{"code": "other"}`, "enum"},
		{"POST /api/things", good, 410, refused, `{}`, "no such status"},
		{"POST /api/things", good, 200, made, `{"more": 1}`, "more"},
		{"POST /api/things", good, 200, made, `{"at": "noon"}`, "pattern"},
		{"POST /api/things", good, 200, refused, good, "Location is missing"},
		{"POST /api/things", good, 200, made + " Retry-After=5", good, "no header Retry-After"},
		{"POST /api/things", good, 200, events, good, "no content of the type"},
		{"POST /api/things", `{"more": 1}`, 200, made, good, "more"},
		{"POST /api/things", "", 200, made, good, "requires a body"},
		{"POST /api/things?count=x", good, 200, made, good, "invalid syntax"},
		{"POST /api/things?more=1", good, 200, made, good, "takes no more"},
		{"PUT /api/things", good, 200, made, good, "no such operation"},
		{"GET /api/things", "", 200, events, "event: thing\ndata: {}\n\nevent: thing\ndata: {\"more\": 1}\n\n", "more"},
		{"GET /api/things", "", 200, events, "event: other\ndata: {}\n\n", "no event"},
	} {
		if want := [][]string{{"follow", "make"}, {"follow", "make"}, {"follow"}}; i < len(want) && !slices.Equal(document.Unseen(), want[i]) {
			t.Errorf("after %d calls, %q are unseen", i, document.Unseen())
		}
		method, path, _ := strings.Cut(c.route, " ")
		request, err := http.NewRequest(method, path, strings.NewReader(c.sent))
		rig.Check(t, err)
		response := &http.Response{Request: request, StatusCode: c.status, Header: http.Header{}, Body: io.NopCloser(iotest.OneByteReader(strings.NewReader(c.answer)))}
		for header := range strings.FieldsSeq(c.headers) {
			name, value, _ := strings.Cut(header, "=")
			response.Header.Set(name, value)
		}
		var got breaches
		document.Check(&got, response)
		if read, _ := io.ReadAll(response.Body); string(read) != c.answer || (c.want == "") != (got == nil) || !strings.Contains(fmt.Sprint(got), c.want) {
			t.Errorf("%+v: read %q, and got %q", c, read, got)
		}
	}
}
