package api_test

import (
	"fmt"
	"image"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/screenrelay/screenrelay/app/internal/config"
	"github.com/screenrelay/screenrelay/app/internal/statedir"
	"github.com/screenrelay/screenrelay/app/internal/token"
	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/rig"
)

func (f *fixture) page(query string) client.History {
	f.Helper()
	return call[client.History](f, "GET "+desk+"/history?"+query, f.token(token.Watch), "")
}

// An actionReader checks the actions that the journal has gained since it last looked.
type actionReader struct {
	*fixture
	after uint64
}

func (r *actionReader) want(lines ...string) {
	r.Helper()
	page := r.page(fmt.Sprint("type=action&after=", r.after))
	var got []string
	for _, e := range page.Events {
		code, _, _ := strings.Cut(e.Error, ":")
		line := fmt.Sprintln(e.Via, e.Action, e.Start, e.Coordinate, e.Keys, e.Length, e.Text, e.URL, e.Name, code)
		got = append(got, strings.Join(slices.DeleteFunc(strings.Fields(line), func(word string) bool { return word == "[]" || word == "0" }), " "))
		if e.Since.IsZero() || e.Since.After(e.Time.Time) {
			r.Errorf("%s began at %v and ended at %v", e.Action, e.Since, e.Time)
		}
	}
	if r.after = page.Next; !slices.Equal(got, lines) {
		r.Errorf("got the actions\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(lines, "\n"))
	}
}

func TestTheJournalHasTheBotsActionsAndNoSecret(t *testing.T) {
	f := serve(t, rig.StartXvnc(t, rig.XvncOptions{Size: image.Pt(800, 600)}))
	bot, ada, noted := f.token(token.Agent), f.token(token.Control), actionReader{fixture: f}
	act := func(outcome, body string) { t.Helper(); f.expect(outcome, "POST "+desk+"/actions", bot, body) }

	act("ok", `{"run": "night", "width": 400, "actions": [{"action": "left_click", "coordinate": [10, 20], "text": "shift"}, {"action": "right_click"},
		{"action": "left_click_drag", "coordinate": [30, 40]}, {"action": "type", "text": "hunter2"},
		{"action": "key", "text": "h u n t e r 2 Tab", "repeat": 2}, {"action": "screenshot"}]}`)
	noted.want("http left_click [21 41] shift", "http right_click [21 41]", "http left_click_drag [21 41] [61 81]", "http type 7", "http key Tab Tab 14", "http screenshot")
	act("ok", `{"dialect": "openai", "actions": [{"type": "double_click", "x": 5, "y": 6}]}`)
	act("ok", `{"dialect": "gemini", "width": 400, "actions": [{"name": "click_at", "args": {"x": 500, "y": 500}}]}`)
	f.expect("ok", "GET "+desk+"/capture?region=0,0,9,9", bot, "")
	f.expect("ok", "PUT "+desk+"/files/a.txt", bot, "hunter2")
	f.expect("ok", "GET "+desk+"/files", bot, "")
	f.expect("404 no_such_file", "DELETE "+desk+"/files/b.txt", bot, "")
	noted.want("http double_click [5 6]", "http left_click [400 300]", "http zoom", "http put_file a.txt", "http delete_file b.txt no_such_file")
	for _, e := range f.page("type=action").Events {
		if e.Run != "night" {
			t.Errorf("%s is of the run %q", e.Action, e.Run)
		}
	}

	request, err := http.NewRequest(http.MethodPost, f.url+desk+"/mcp", strings.NewReader(`{"jsonrpc": "2.0", "id": 1, "method": "tools/call",
		"params": {"name": "computer", "arguments": {"action": "type", "text": "hunter2", "screenshot": false}}}`))
	rig.Check(t, err)
	request.Header = http.Header{"Authorization": {"Bearer " + bot}, "Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	response, err := f.http().Do(request)
	rig.Check(t, err)
	_, err = io.Copy(io.Discard, response.Body)
	response.Body.Close()
	rig.Check(t, err)
	noted.want("mcp type 7")

	act("400 bad_request", `{"actions": [{"action": "type", "text": "x"}, {"action": "key", "text": "ctrl+hunter2"}]}`)
	act("400 bad_request", `{"actions": [{"action": "hunter2"}]}`)
	act("400 bad_request", `{"actions": []}`)
	act("409 no_browser", `{"actions": [{"action": "open_url", "url": "http://ada:hunter2@localhost:1/a?hunter2"}, {"action": "left_click"}]}`)
	noted.want("http key 1 bad_request", "http unknown bad_request", "http unknown bad_request", "http open_url http://localhost:1/a no_browser")

	cutShort := make(chan struct{})
	go func() {
		defer close(cutShort)
		act("423 human_has_control", `{"actions": [{"action": "cursor_position"}, {"action": "wait", "duration": 60}, {"action": "left_click"}]}`)
	}()
	rig.Eventually(t, "the batch to begin", func() bool { return f.page("type=action&last=1").Next > noted.after })
	f.expect("ok", "POST "+desk+"/takeover", ada, `{"viewer": "tab"}`)
	<-cutShort
	f.expect("ok", "PUT "+desk+"/files/hunter2?viewer=tab", ada, "hers")
	act("423 human_has_control", `{"actions": [{"action": "type", "text": "x"}]}`)
	f.expect("ok", "POST "+desk+"/handback", ada, `{"viewer": "tab"}`)
	act("409 capture_required", `{"actions": [{"action": "left_click"}]}`)
	noted.want("http cursor_position", "http wait human_has_control", "http type human_has_control", "http left_click capture_required")

	if stored, err := os.ReadFile(filepath.Join(f.dir.Screen("desk"), "journal.jsonl")); err != nil || strings.Contains(string(stored), "hunter") {
		t.Errorf("the journal has %s: %v", stored, err)
	}
}

func TestHistoryIsPagedFromEitherEnd(t *testing.T) {
	f := serve(t, rig.StartXvnc(t, rig.XvncOptions{}))
	f.expect("ok", "POST "+desk+"/actions", f.token(token.Agent), `{"actions": [`+strings.Repeat(`{"action": "cursor_position"},`, 5)+`{"action": "cursor_position"}]}`)
	all := f.page("type=action").Events
	for query, want := range map[string][]client.Event{
		"limit=2":           all[:2],
		"limit=2&last=true": all[4:],
		fmt.Sprint("limit=2&before=", all[3].Seq):                all[1:3],
		fmt.Sprint("before=", all[3].Seq, "&after=", all[1].Seq): all[2:3],
		"before=0":                             nil,
		"last=true&until=2001-01-01T00:00:00Z": nil,
	} {
		page := f.page("type=download,action&" + query)
		if !slices.EqualFunc(page.Events, want, func(a, b client.Event) bool { return a.Seq == b.Seq }) || want != nil && page.Next != want[len(want)-1].Seq {
			t.Errorf("%s: got %+v", query, page)
		}
	}
	for _, query := range []string{"type=actions", "before=-1", "last=maybe"} {
		f.expect("400 bad_request", "GET "+desk+"/history?"+query, f.token(token.Watch), "")
	}
}

func TestAFullDiskStopsNoActionAndTheSettingsHold(t *testing.T) {
	disk, x := rig.NewDisk(t, 2<<20), rig.StartXvnc(t, rig.XvncOptions{})
	f := serveIn(t, statedir.Dir(disk.Path), x, func(c *config.Config) { c.Shared.History.Text = true })
	bot, watcher := f.token(token.Agent), f.token(token.Watch)
	makeRoom := disk.Fill()
	f.expect("ok", "POST "+desk+"/actions", bot, `{"actions": [{"action": "type", "text": "hi"}]}`)
	if page := call[client.History](f, "GET "+desk+"/history?type=action", watcher, ""); len(page.Events) != 1 {
		t.Errorf("on a full disk the history is %+v", page)
	}
	makeRoom()
	f.stop()
	f = serveIn(t, f.dir, x)
	(&actionReader{fixture: f}).want("http type 2 hi")
	f.stop()
	f = serveIn(t, f.dir, x, func(c *config.Config) { c.Screens[0].History.Age = time.Millisecond })
	(&actionReader{fixture: f}).want()
	rig.Eventually(t, "the action to leave the disk", func() bool {
		files, _ := filepath.Glob(filepath.Join(f.dir.Screen("desk"), "journal", "*"))
		_, err := os.Stat(filepath.Join(f.dir.Screen("desk"), "journal.jsonl"))
		return len(files) == 0 && os.IsNotExist(err)
	})
}
