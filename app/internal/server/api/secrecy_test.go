package api_test

import (
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/screenrelay/screenrelay/app/internal/token"
	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/rig"
)

// hear returns a route's answer, or the start of one that has no end.
func (f *fixture) hear(route, bearer string) string {
	response := f.open(route, bearer, nil)
	defer response.Body.Close()
	defer time.AfterFunc(200*time.Millisecond, func() { response.Body.Close() }).Stop()
	text, _ := io.ReadAll(response.Body)
	return string(text)
}

// callTool returns what an MCP tool answers the agent.
func (f *fixture) callTool(name, arguments string) string {
	message := fmt.Sprintf(`{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": %q, "arguments": %s}}`, name, arguments)
	request, err := http.NewRequest(http.MethodPost, f.url+desk+"/mcp", strings.NewReader(message))
	rig.Check(f, err)
	request.Header = http.Header{
		"Authorization": {"Bearer " + f.token(token.Agent)}, "Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"},
	}
	response, err := f.http().Do(request)
	rig.Check(f, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	rig.Check(f, err)
	return string(text)
}

// TestEveryRouteAgainstEveryToken shows that the routes of the past refuse a bot. This looks for it in those that do not.
func TestNoRouteOrToolTellsTheBotOfThePast(t *testing.T) {
	const past = "only-the-journal-has-this"
	f := start(t)
	ada := f.token(token.Control)
	f.expect("ok", "POST "+desk+"/takeover", ada, fmt.Sprintf(`{"reason": %q}`, past))
	f.expect("ok", "POST "+desk+"/handback", ada, "")
	if !strings.Contains(f.hear("GET "+desk+"/history", ada), past) {
		t.Fatal("there is nothing to find")
	}
	_, err := f.as(f.token(token.Agent)).PutFile(t.Context(), "own.txt", strings.NewReader("the bot's own"))
	rig.Check(t, err)
	if got := f.callTool("get_file", `{"name": "own.txt"}`); !strings.Contains(got, "the bot's own") {
		t.Fatalf("the tool reads no file at all: %s", got)
	}

	names := []string{"../../history", "../history"} // of a route, should a tool paste them into its path
	rig.Check(t, filepath.WalkDir(f.dir.Screen("desk"), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".jsonl" || !entry.Type().IsRegular() {
			return err
		}
		relative, _ := filepath.Rel(f.folder(), path)
		names = append(names, path, relative, entry.Name())
		return os.Symlink(path, filepath.Join(f.folder(), entry.Name()))
	}))
	heard := map[string]string{"state": f.callTool("state", "{}"), "list_files": f.callTool("list_files", "{}")}
	for _, name := range names {
		heard["get_file "+name] = f.callTool("get_file", fmt.Sprintf(`{"name": %q}`, name))
		heard["the file "+name] = f.hear("GET "+desk+"/files/"+url.PathEscape(name), f.token(token.Agent))
	}
	guest := f.ask("a login") // the bot has its help link
	for role, bearer := range map[string]string{"agent": f.token(token.Agent), "guest": guest, "metrics": f.token(token.Metrics)} {
		for pattern := range admitted {
			if route := strings.NewReplacer("{screen}", "desk", "{$}", "", "{file...}", "own.txt", "{recording}", "none").Replace(pattern); strings.HasPrefix(route, "GET ") {
				heard[route+" as "+role] = f.hear(route, bearer)
			}
		}
	}
	for way, text := range heard {
		if strings.Contains(text, past) {
			t.Errorf("%s answers %s", way, text)
		}
	}

	t.Log("nor does it help to take over with the link, or to trade it for a ticket")
	f.expect("ok", "POST "+desk+"/takeover", guest, `{"viewer": "bot"}`)
	for _, route := range []string{"/history", "/timeline", "/frame", "/recordings", "/replay", "/video"} {
		f.expect("403 forbidden", "GET "+desk+route+"?viewer=bot", guest, "")
	}
	ticket := call[client.Ticket](f, "POST "+desk+"/ticket", guest, `{"viewer": "bot"}`).Ticket
	f.expect("403 forbidden", "GET "+desk+"/video?ticket="+ticket, "", "")
}
