package agent_test

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"image"
	"os/exec"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/screenrelay/screenrelay/internal/rig"
)

type toolClient struct {
	*mcp.ClientSession
	t *testing.T
}

func connectTools(t *testing.T, server *exec.Cmd) toolClient {
	server.Stderr = t.Output()
	tools := connectToolsOver(t, &mcp.CommandTransport{Command: server})
	t.Cleanup(func() { rig.Check(t, tools.Close()) })
	return tools
}

func connectToolsOver(t *testing.T, transport mcp.Transport) toolClient {
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, nil)
	rig.Check(t, err)
	t.Cleanup(func() { _ = session.Close() }) // over HTTP it fails if the relay has ended first
	return toolClient{session, t}
}

// call writes a tool's answer as text, which begins with ok or error.
func (c toolClient) call(ctx context.Context, tool, arguments string) string {
	result, err := c.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
	if err != nil {
		return "failed " + err.Error()
	}
	got := map[bool]string{true: "error", false: "ok"}[result.IsError]
	for _, content := range result.Content {
		switch content := content.(type) {
		case *mcp.TextContent:
			got += " " + content.Text
		case *mcp.ImageContent:
			got += fmt.Sprint(" picture ", rig.DecodePNG(c.t, content.Data).Rect.Size())
		case *mcp.EmbeddedResource:
			got += fmt.Sprintf(" blob %s %x", content.Resource.MIMEType, sha256.Sum256(content.Resource.Blob))
		}
	}
	return got
}

// expect calls a tool and looks for want in its answer, which must be an error if want begins with that word.
func (c toolClient) expect(want, tool, arguments string) {
	c.t.Helper()
	got := c.call(c.t.Context(), tool, arguments)
	if text, failure := strings.CutPrefix(want, "error "); !strings.Contains(got, text) || !strings.HasPrefix(got, map[bool]string{true: "error", false: "ok"}[failure]) {
		c.t.Fatalf("%s %.200s: got %.600q, want %q", tool, arguments, got, want)
	}
}

func (c toolClient) wantEveryToolRefused() {
	c.t.Helper()
	listed, err := c.ListTools(c.t.Context(), nil)
	rig.Check(c.t, err)
	arguments := map[string]string{"computer": `{"action": "screenshot"}`, "ask_for_help": `{"reason": "again"}`,
		"get_file": `{"name": "a"}`, "put_file": `{"name": "a", "text": ""}`, "delete_file": `{"name": "a"}`}
	for _, tool := range listed.Tools {
		if tool.Name != "state" && tool.Name != "wait_for_help" {
			c.expect("error human_has_control", tool.Name, cmp.Or(arguments[tool.Name], "{}"))
		}
	}
	c.expect(`"holder":"human"`, "state", `{}`)
	c.expect(`"outcome":"pending"`, "wait_for_help", `{"timeout": 0.01}`)
}

func TestMCP(t *testing.T) {
	d := newDesk(t)
	sink := d.x.StartKeySink()
	tools := connectTools(t, d.relay.Command("mcp", "--width", "400"))
	tools.expect("picture (400,300)", "capture", `{}`)
	tools.expect("picture (400,100)", "capture", `{"region": [0, 0, 200, 50]}`)
	tools.expect("picture (400,300)", "computer", `{"action": "type", "text": "né 中", "coordinate": null, "screenshot": null}`)
	sink.Expect("né 中")
	tools.expect("Done.", "computer", `{"action": "mouse_move", "coordinate": [100, 50], "screenshot": false}`)
	tools.expect("[100, 50]", "computer", `{"action": "cursor_position"}`)
	if at, _ := d.x.Pointer(); at != image.Pt(201, 101) {
		t.Errorf("the pointer is at %v", at)
	}
	tools.expect("error bad_request", "computer", `{"action": "left_click", "coordinate": [400, 0]}`)
	tools.expect("error no_such_request", "wait_for_help", `{}`)
	tools.expect(d.relay.URL+"/screens/desk/#token=", "ask_for_help", `{"reason": "a login"}`)
	tools.expect("works only on the relay's machine", "ask_for_help", `{"reason": "a login"}`)
	tools.expect(`"reason":"a login","asked_at"`, "state", `{}`)

	d.takeOver()
	tools.wantEveryToolRefused()
	rig.Output(t, d.relay.Command("handback", "--force", "--outcome=declined", "--note=no card"))
	tools.expect(`"outcome":"declined","note":"no card"`, "wait_for_help", `{"timeout": 86400}`)
	d.expect("ok", "GET /capture", "") // by another agent
	tools.expect("error stale_epoch", "computer", `{"action": "type", "text": "blind"}`)
	tools.expect("picture", "computer", `{"action": "screenshot"}`)
	tools.expect("Done.", "computer", `{"action": "key", "text": "Return", "screenshot": false}`)
	sink.Expect("né 中\r")

	d.relay.Kill()
	tools.expect("error no_relay", "capture", `{}`)
	tools.expect("error run `screenrelay up desk --state-dir "+d.relay.StateDir+"`", "state", `{}`)
	d.relay.Restart()
	tools.expect("picture", "capture", `{}`)
}
