package agent_test

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/jezek/xgb/xproto"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/screenrelay/screenrelay/internal/rig"
)

const (
	holdShiftTool = `{"action": "hold_key", "text": "shift", "duration": 100}`
	nudgeTool     = `{"action": "mouse_move", "coordinate": [5, 5], "screenshot": false}`
)

type toolBearer string

func (token toolBearer) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("Authorization", "Bearer "+string(token))
	request.Close = true
	return http.DefaultTransport.RoundTrip(request)
}

func (d *desk) toolsOverHTTP(token, query string) toolClient {
	return connectToolsOver(d.t, &mcp.StreamableClientTransport{Endpoint: d.relay.URL + screenPath + "/mcp" + query, HTTPClient: &http.Client{Transport: toolBearer(token)}})
}

// toolsOverBridge gives the bridge no home, and so no state directory.
func toolsOverBridge(t *testing.T, environment []string, args ...string) toolClient {
	bridge := exec.Command(rig.Binary(t), append([]string{"mcp"}, args...)...)
	bridge.Env = append([]string{"HOME=/dev/null"}, environment...)
	return connectTools(t, bridge)
}

// holdShift begins a long call, and returns where its answer will come.
func (d *desk) holdShift(ctx context.Context, tools toolClient) <-chan string {
	answer := make(chan string, 1)
	go func() { answer <- tools.call(ctx, "computer", holdShiftTool) }()
	d.waitHeld(xproto.KeyButMaskShift)
	return answer
}

func (d *desk) wantToolError(answer <-chan string, code string) {
	d.t.Helper()
	if got := <-answer; !strings.HasPrefix(got, "error "+code+": ") {
		d.t.Errorf("got %q, want %s", got, code)
	}
}

func TestRemoteMCP(t *testing.T) {
	d := newDesk(t)
	direct := d.toolsOverHTTP(d.agent, "?width=400")
	bridged := toolsOverBridge(t, []string{"SCREENRELAY_TOKEN=" + d.agent}, "--url", d.relay.URL, "--width=400")
	d.toolsOverHTTP(d.agent, "").expect("picture (800,600)", "capture", `{}`)
	d.expect("400 bad_request", "POST /mcp?width=-1", `{}`)
	d.expect("400 bad_request", "POST /mcp", `[{"jsonrpc": "2.0", "id": 1, "method": "ping"}]`)
	d.expect("413 too_large", "POST /mcp", strings.Repeat(" ", 8<<20+1))

	for _, pair := range [][2]toolClient{{direct, bridged}, {bridged, direct}} {
		tools, other := pair[0], pair[1]
		tools.expect("picture (400,300)", "capture", `{"region": null}`)
		ctx, cancel := context.WithCancel(t.Context())
		d.holdShift(ctx, tools)
		cancel()
		d.waitHeld(0)

		tools.expect("link", "ask_for_help", `{"reason": "a login"}`)
		answer := d.holdShift(t.Context(), tools)
		d.takeOver()
		d.wantToolError(answer, "human_has_control")
		tools.wantEveryToolRefused()
		d.handBack()
		other.expect("picture", "capture", `{}`)
		tools.expect("error stale_epoch", "computer", nudgeTool)
	}
	d.toolsOverHTTP(d.relay.Token("agent"), "").expect("error stale_epoch", "computer", nudgeTool)
	d.toolsOverHTTP(d.agent, "").expect("Done.", "computer", nudgeTool) // a host that opens a session for each call

	bridged.expect("picture", "capture", `{}`)
	answer := d.holdShift(t.Context(), bridged)
	d.relay.Kill()
	d.wantToolError(answer, "no_relay")
	bridged.expect("error no_relay: no relay answered at "+d.relay.URL, "state", `{}`)
	d.relay.Restart()
	d.waitHeld(0)
	direct.expect("picture", "capture", `{}`)
	bridged.expect("error stale_epoch", "computer", nudgeTool)
	direct.expect("Done.", "computer", nudgeTool)

	answer = d.holdShift(t.Context(), direct)
	rig.Output(t, d.relay.Command("token", "--rotate"))
	d.wantToolError(answer, "token_invalid")
	d.waitHeld(0)
	bridged.expect("error put it in SCREENRELAY_TOKEN", "state", `{}`)
}

func TestMCPFiles(t *testing.T) {
	d := newDesk(t, "--browser-profile", rig.Dir(t))
	tools, screen := d.toolsOverHTTP(d.agent, ""), d.relay.Client(d.agent).Screen("desk")
	put := func(want, name string, content []byte) {
		t.Helper()
		tools.expect(want, "put_file", fmt.Sprintf(`{"name": %q, "text": null, "base64": %q}`, name, base64.StdEncoding.EncodeToString(content)))
	}
	tools.expect(`"size":11`, "put_file", `{"name": "né #1?.csv", "text": "a,中\n%s,2\n"}`)
	tools.expect("ok a,中\n%s,2\n", "get_file", `{"name": "né #1?.csv"}`)
	tools.expect(`"name":"né #1?.csv"`, "list_files", `{}`)
	tools.expect("Deleted.", "delete_file", `{"name": "né #1?.csv"}`)
	tools.expect("error no_such_file", "get_file", `{"name": "né #1?.csv"}`)
	for _, name := range []string{"", "..", "../key", filepath.Join(t.TempDir(), "outside")} {
		tools.expect("error bad_", "get_file", fmt.Sprintf(`{"name": %q}`, name))
	}
	tools.expect("error either text or base64", "put_file", `{"name": "a"}`)
	tools.expect("error either text or base64", "put_file", `{"name": "a", "text": "a", "base64": "YQ=="}`)
	tools.expect("error standard encoding", "put_file", `{"name": "a", "base64": "data:,a"}`)
	put(`"size":0`, "empty", nil)
	tools.expect("empty", "get_file", `{"name": "empty"}`)

	var picture bytes.Buffer
	rig.Check(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 3, 2))))
	put("size", "picture", picture.Bytes())
	tools.expect("picture (3,2)", "get_file", `{"name": "picture"}`)

	put(`"size":10`, "cars.csv", []byte("BMW,3,2020"))
	tools.expect("BMW,3,2020", "get_file", `{"name": "cars.csv"}`)
	large := make([]byte, 3<<20+1)
	_, _ = rand.Read(large)
	copy(large, "%PDF-")
	put("error too_large", "invoice.pdf", large)
	put(`"size":3145728`, "invoice.pdf", large[:3<<20])
	tools.expect(fmt.Sprintf("blob application/pdf %x", sha256.Sum256(large[:3<<20])), "get_file", `{"name": "invoice.pdf"}`)
	folder, err := screen.Files(t.Context())
	rig.Check(t, err)
	for _, content := range [][]byte{slices.Repeat(large, 2), bytes.Repeat([]byte("a"), 256<<10+1)} {
		_, err = screen.PutFile(t.Context(), "large", bytes.NewReader(content))
		rig.Check(t, err)
		tools.expect("error "+folder.Path+"/large", "get_file", `{"name": "large"}`)
	}
}

// The TypeScript SDK cancels by a notification alone, where Go's also hangs up.
func TestMCPFromTypeScriptBehindNginx(t *testing.T) {
	d := newDesk(t, "--public-url", "https://relay.example.com/bots")
	flags := rig.NewCertificate(t, "127.0.0.1").RelayFlags
	cert, key := flags[1], flags[3]
	location := strings.Replace(rig.NginxLocation(t, "bots", d.relay.URL), "$http_host", "relay.example.com", 1)
	base := "https://" + rig.StartNginx(t, "ssl", fmt.Sprintf("ssl_certificate %s; ssl_certificate_key %s; %s", cert, key, location)) + "/bots"

	node := exec.Command("node", "testdata/mcp.test.mjs", base+screenPath+"/mcp?width=400", d.agent)
	node.Env = append(os.Environ(), "NODE_EXTRA_CA_CERTS="+cert)
	in, err := node.StdinPipe()
	rig.Check(t, err)
	out, written, err := os.Pipe()
	rig.Check(t, err)
	node.Stdout = written
	ts := script{t, in, out, json.NewDecoder(out), rig.Start(t, node)}
	rig.Check(t, written.Close())
	hold := func() {
		ts.expect("", `bot.abort = new AbortController(); bot.held = bot.call("computer", `+holdShiftTool+`, bot.abort.signal).catch(String)`)
		d.waitHeld(xproto.KeyButMaskShift)
	}

	ts.expect("400x300. image/png", `return bot.call("capture", {})`)
	hold()
	ts.expect("", `bot.abort.abort()`)
	d.waitHeld(0)
	hold()
	d.takeOver()
	ts.expect("human_has_control: ", `return bot.held`)
	d.handBack()
	d.relay.Restart()
	ts.expect("stale_epoch: ", `return bot.call("computer", `+nudgeTool+`)`)
	ts.expect("image/png", `return bot.call("capture", {})`)
	ts.expect("errors: none", `return "errors: " + (bot.errors.join() || "none")`)
	hold()
	ts.node.Kill()
	d.waitHeld(0)

	link := base + "/screens/desk/#token=" + d.agent
	toolsOverBridge(t, []string{"SSL_CERT_FILE=" + cert}, "--url", link).expect("picture (800,600)", "capture", `{}`)
	toolsOverBridge(t, nil, "--url", link).expect("error certificate", "capture", `{}`)
}
