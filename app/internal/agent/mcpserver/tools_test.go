package mcpserver

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/rig"
)

// A standIn is an Endpoint before a relay that gives one answer to everything.
type standIn struct {
	*Endpoint
	t      *testing.T
	answer string
	delay  time.Duration
	asked  string // the relay's last request
}

func newStandIn(t *testing.T, answer string) *standIn {
	return &standIn{Endpoint: NewEndpoint("test"), t: t, answer: answer}
}

func (s *standIn) RoundTrip(request *http.Request) (*http.Response, error) {
	s.asked = request.URL.RequestURI()
	if request.Body != nil {
		body, _ := io.ReadAll(request.Body)
		s.asked += " " + string(body)
	}
	time.Sleep(s.delay)
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader(s.answer))}, nil
}

func (s *standIn) send(session, method, params string) *httptest.ResponseRecorder {
	w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, "/", nil)
	r.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"*/*"}, sessionHeader: {session}}
	access := Access{Screen: client.Client{HTTP: &http.Client{Transport: s}}.Screen("desk"), Reserve: func(context.Context, int64) error { return nil }}
	rig.Check(s.t, s.Serve(w, r, fmt.Appendf(nil, `{"jsonrpc": "2.0", "id": 1, "method": %q, "params": %s}`, method, params), "owner", access))
	return w
}

func (s *standIn) call(session, tool, arguments string) string {
	s.asked = ""
	return s.send(session, "tools/call", fmt.Sprintf(`{"name": %q, "arguments": %s}`, tool, arguments)).Body.String()
}

// schemas are read from the wire, as a host gets them.
func (s *standIn) schemas() map[string]map[string]any {
	_, data, _ := strings.Cut(s.send("", "tools/list", `{}`).Body.String(), "data: ")
	var listed struct {
		Result struct {
			Tools []struct {
				Name        string
				InputSchema map[string]any
			}
		}
	}
	rig.Check(s.t, json.Unmarshal([]byte(data), &listed))
	schemas := map[string]map[string]any{}
	for _, tool := range listed.Result.Tools {
		schemas[tool.Name] = tool.InputSchema
	}
	if len(schemas) < 11 {
		s.t.Fatalf("the tools are %s", data)
	}
	return schemas
}

func TestEverySchemaIsPlain(t *testing.T) {
	needs := map[string]string{"object": "properties", "array": "items", "string": "type", "number": "type", "integer": "type", "boolean": "type"}
	may := map[string]string{"object": "required", "string": "enum"}
	var walk func(path string, schema map[string]any)
	walk = func(path string, schema map[string]any) {
		kind, _ := schema["type"].(string)
		if schema[needs[kind]] == nil {
			t.Errorf("%s is %v", path, schema)
		}
		for keyword := range schema {
			if !slices.Contains([]string{"type", "description", needs[kind], may[kind]}, keyword) {
				t.Errorf("%s has %s", path, keyword)
			}
		}
		if items, ok := schema["items"].(map[string]any); ok {
			walk(path+"[]", items)
		}
		properties, _ := schema["properties"].(map[string]any)
		for name, property := range properties {
			walk(path+"."+name, property.(map[string]any))
		}
	}
	for tool, schema := range newStandIn(t, "").schemas() {
		walk(tool, schema)
	}
}

func TestANullIsAnArgumentLeftOut(t *testing.T) {
	s := newStandIn(t, `{}`)
	least := map[string]map[string]any{"computer": {"action": "left_click"}, "ask_for_help": {"reason": "a"},
		"get_file": {"name": "a"}, "delete_file": {"name": "a"}, "put_file": {"name": "a", "text": "a"}}
	for tool, schema := range s.schemas() {
		all := map[string]any{}
		for name := range schema["properties"].(map[string]any) {
			all[name] = nil
		}
		maps.Copy(all, least[tool])
		without, _ := json.Marshal(least[tool])
		with, _ := json.Marshal(all)
		s.call("", tool, string(without))
		want := s.asked
		if got := s.call("", tool, string(with)); strings.Contains(got, "isError") || s.asked != want {
			t.Errorf("%s %s: got %s, and the relay was asked %q in place of %q", tool, with, got, s.asked, want)
		}
	}
}

func TestArgumentsAreChecked(t *testing.T) {
	s := newStandIn(t, `{}`)
	for arguments, named := range map[string]string{
		`{"action": null}`: "action", `{"action": "fly"}`: "left_click", `[]`: "object",
		`{"action": "left_click", "coordinates": [1, 2]}`:   "coordinates",
		`{"action": "left_click", "coordinate": [null, 2]}`: "coordinate",
		`{"action": "scroll", "scroll_amount": 1.5}`:        "scroll_amount",
	} {
		if got := s.call("", "computer", arguments); !strings.Contains(got, "bad_request: ") || !strings.Contains(got, named) || s.asked != "" {
			t.Errorf("%s: got %s", arguments, got)
		}
	}
	if s.call("", "computer", `{"action": "scroll", "scroll_amount": 2.0}`); !strings.Contains(s.asked, `"scroll_amount":2}`) {
		t.Errorf("the relay was asked %q", s.asked)
	}
}

func TestTheModelIsToldWhatCameOfAnAction(t *testing.T) {
	for result, want := range map[string]string{
		`{"capture": "c", "width": 2, "height": 1, "changed": false}`: `Capture c, 2x1. Nothing on the screen has changed`,
		`{"capture": "c", "width": 2, "height": 1, "changed": true}`:  `Capture c, 2x1."`,
		`{"url": "https://example.com/"}`:                             `The browser shows https://example.com/"`,
	} {
		if got := newStandIn(t, `{"results": [{}, `+result+`]}`).call("", "computer", `{"action": "left_click"}`); !strings.Contains(got, want) {
			t.Errorf("%s: got %s", result, got)
		}
		if got := newStandIn(t, `{"results": [`+result+`]}`).call("", "capture", `{}`); strings.Contains(got, "Nothing") {
			t.Errorf("a plain capture got %s", got)
		}
	}
}

func TestASessionHasItsOwnLastCaptureUntilItIsForgotten(t *testing.T) {
	s := newStandIn(t, `{"epoch": 2, "results": [{"capture": "mine"}]}`)
	s.call("one", "capture", `{}`)
	s.answer = `{"epoch": 4, "results": [{"capture": "theirs"}]}`
	s.call("two", "capture", `{}`)
	s.answer = `{}`
	want := func(epoch, capture string) {
		t.Helper()
		for _, call := range [][3]string{
			{"computer", `{"action": "left_click"}`, `"epoch":` + epoch},
			{"changed_regions", `{}`, "since=" + capture},
			{"wait_for_screen", `{"since": "last"}`, `"since":"` + capture},
		} {
			if s.call("one", call[0], call[1]); !strings.Contains(s.asked, call[2]) {
				t.Errorf("the relay was asked %s, without %s", s.asked, call[2])
			}
		}
	}
	want("2", "mine")
	for range maxSessions {
		s.begin("owner")
	}
	want("0", "none")
	s.running.Range(func(key, _ any) bool { t.Errorf("%v is left", key); return true })
}

func TestALongCallIsNeverSilent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newStandIn(t, `{}`)
		s.delay = 100 * time.Second
		if got := s.call("", "wait_for_screen", `{}`); !strings.HasPrefix(got, strings.Repeat(":\n\n", 6)+"event: message") {
			t.Errorf("got %q", got)
		}
		got := s.send("", "tools/call", `{"name": "wait_for_screen", "_meta": {"progressToken": "p"}}`).Body.String()
		if strings.Count(got, `"progressToken":"p"`) != 6 || !strings.Contains(got, `"result"`) {
			t.Errorf("got %q", got)
		}
	})
}

func TestAPanicFailsOnlyItsCall(t *testing.T) {
	if got := newStandIn(t, `{"results": [{"coordinate": [1]}]}`).call("", "capture", `{}`); !strings.Contains(got, "out of range") {
		t.Errorf("got %s", got)
	}
}

func TestTheBridgePassesOnProgress(t *testing.T) {
	relay := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct {
			ID     json.RawMessage
			Params mcp.CallToolParamsRaw
		}
		_ = json.NewDecoder(r.Body).Decode(&request)
		w.Header().Set("Content-Type", "text/event-stream")
		if token := request.Params.GetProgressToken(); token != nil {
			fmt.Fprintf(w, `data: {"jsonrpc": "2.0", "method": "notifications/progress", "params": {"progressToken": %v, "progress": 15}}`+"\n\n", token)
		}
		fmt.Fprintf(w, `data: {"jsonrpc": "2.0", "id": %s, "result": {"content": []}}`+"\n\n", request.ID)
	}))
	defer relay.Close()
	near, far := mcp.NewInMemoryTransports()
	_, err := NewBridge("test", Remote{URL: func(context.Context) (string, error) { return relay.URL, nil }}).Connect(t.Context(), far, nil)
	rig.Check(t, err)
	var heard atomic.Bool
	host, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, &mcp.ClientOptions{
		ProgressNotificationHandler: func(_ context.Context, r *mcp.ProgressNotificationClientRequest) {
			heard.Store(r.Params.ProgressToken == 7.0)
		},
	}).Connect(t.Context(), near, nil)
	rig.Check(t, err)
	defer host.Close()
	_, err = host.CallTool(t.Context(), &mcp.CallToolParams{Name: "state", Meta: mcp.Meta{"progressToken": 7}})
	rig.Check(t, err)
	rig.Eventually(t, "the progress", heard.Load)
}
