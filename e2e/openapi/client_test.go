package openapi_test

import (
	"context"
	"image"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/rig/contract"
	"github.com/screenrelay/screenrelay/relay/activity"
)

// A tour calls the relay only through the package client, and holds each call to the document.
type tour struct {
	*testing.T
	ctx        context.Context
	relay      *rig.Relay
	network    *rig.Network
	documented *contract.Contract
	http       *http.Client

	admin, human client.Client
	bot, person  client.Screen
}

func TestTheGoClientSucceedsAtEveryOperation(t *testing.T) {
	rig.Binary(t)
	harmless := t.TempDir() // should this machine lack a package, nothing is installed
	rig.Check(t, os.Symlink("/bin/true", filepath.Join(harmless, "apt-get")))
	t.Setenv("PATH", harmless+":"+os.Getenv("PATH"))
	o := &tour{T: t, ctx: t.Context(), network: rig.NewNetwork(t)}
	o.network.Do(func() {
		o.relay, o.documented = startRelay(t, "pprof: true\nmin_free_memory_mb: 0\ntemplates: {default: {isolate: false}}")
	})
	o.http = &http.Client{Timeout: rig.Patience, Transport: o.documented.Transport(t, &http.Transport{DialContext: o.network.Dial, DisableKeepAlives: true})}
	o.admin = o.as(o.relay.Token("admin"))
	for _, part := range []func(){o.create, o.manageTokens, o.monitor, o.act, o.browse, o.watch, o.help, o.lookBack, o.manageDesktop, o.erase} {
		part()
	}
	if unseen := o.documented.Unseen(); unseen != nil {
		t.Errorf("no call of the client has succeeded at %q", unseen)
	}
}

func (o *tour) as(token string) client.Client {
	return client.Client{URL: o.relay.URL, Token: token, HTTP: o.http}
}

// must returns what a call answers, as in must(o.bot.State(ctx))(o).
func must[T any](answer T, err error) func(*tour) T {
	return func(o *tour) T {
		o.Helper()
		rig.Check(o, err)
		return answer
	}
}

func (o *tour) want(what string, got, want any) {
	o.Helper()
	if got != want {
		o.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// begins checks the start of an answer, and hangs up.
func (o *tour) begins(want string, answer io.ReadCloser) {
	o.Helper()
	defer answer.Close()
	o.want("the answer's start", string(must(io.ReadAll(io.LimitReader(answer, int64(len(want)))))(o)), want)
}

func (o *tour) dial(address string) *websocket.Conn {
	o.Helper()
	conn, response, err := (&websocket.Dialer{NetDialContext: o.network.Dial}).Dial(address, nil)
	rig.Check(o, err)
	o.documented.Check(o, response)
	o.Cleanup(func() { conn.Close() })
	rig.Check(o, conn.SetReadDeadline(time.Now().Add(rig.Patience)))
	return conn
}

func (o *tour) hears(want string, conn *websocket.Conn) {
	o.Helper()
	_, message, err := conn.NextReader()
	rig.Check(o, err)
	o.begins(want, io.NopCloser(message))
	conn.Close()
}

func (o *tour) create() {
	o.Cleanup(func() { _ = o.admin.Screen("ada").Delete(context.Background(), client.Deletion{Force: true}) }) // if the tour broke off
	request := client.NewScreen{Name: "ada", Geometry: "640x480", TTL: "15m", Profile: "logins", Record: new(true), IdempotencyKey: "job"}
	o.want("the width", must(o.admin.CreateScreen(o.ctx, request))(o).Width, 640)
	o.want("the profile's user", must(o.admin.Profiles(o.ctx))(o)[0].Screen, "ada")
	o.bot = o.as(must(o.admin.CreateToken(o.ctx, client.NewToken{Role: "agent", Screen: "ada"}))(o).Token).Screen("ada")
	o.human = o.as(must(o.admin.CreateToken(o.ctx, client.NewToken{Role: "control", Screen: "ada", Name: "Ada"}))(o).Token)
	o.person = o.human.Screen("ada").As("phone")
}

func (o *tour) manageTokens() {
	made := must(o.admin.CreateToken(o.ctx, client.NewToken{Role: "watch", Screen: "ada", TTL: "1m"}))(o)
	renewed := o.as(must(o.admin.RenewToken(o.ctx, made.ID, client.Renewal{TTL: "1h"}))(o).Token)
	o.want("the renewed token's id", must(renewed.Me(o.ctx))(o).ID, made.ID)
	o.want("the screen's tokens", len(must(o.admin.Tokens(o.ctx, "ada"))(o)), 3)
	rig.Check(o, o.admin.RevokeToken(o.ctx, made.ID))
	_, err := renewed.Screens(o.ctx)
	o.want("a voided token", rig.Refusal(err).Code, "token_revoked")
}

func (o *tour) monitor() {
	nobody, monitor := o.as(""), o.as(o.relay.Token("metrics"))
	o.want("the health", must(nobody.Health(o.ctx))(o).Status, "ok")
	o.want("the document", strings.HasPrefix(string(must(nobody.OpenAPI(o.ctx))(o)), `{"openapi":"3.1.`), true)
	o.want("the metrics", strings.Contains(string(must(monitor.Metrics(o.ctx))(o)), `screen="ada"`), true)
	o.begins("<html>", must(monitor.Pprof(o.ctx, "", 0))(o))
	o.begins("\x1f\x8b", must(monitor.Pprof(o.ctx, "goroutine", 0))(o))
}

func (o *tour) act() {
	epoch := must(o.bot.State(o.ctx))(o).Lease.Epoch
	capture := must(o.bot.Capture(o.ctx, client.View{Box: client.Box{Width: 100}, Region: image.Rect(0, 0, 200, 100), Epoch: &epoch}))(o)
	o.want("the capture's size", image.Pt(capture.Width, capture.Height), image.Pt(100, 50))
	moved := client.Batch{Actions: client.Actions{{Action: "mouse_move", Coordinate: []float64{7, 9}}, {Action: "cursor_position"}, {Action: "screenshot"}}}
	o.want("the pointer's x", must(o.bot.Act(o.ctx, moved))(o).Results[1].Coordinate[0], 7)
	spoken := client.VendorBatch{Dialect: "openai", Actions: client.VendorActions{[]byte(`{"type": "move", "x": 1, "y": 1}`)}}
	o.want("the vendor's action", must(o.bot.ActAs(o.ctx, spoken))(o).Results[0].Action, "move")
	o.want("the wait's width", must(o.bot.Wait(o.ctx, client.Wait{Wait: activity.Wait{Timeout: new(0.1)}}))(o).Width, 640)
	o.want("the changes' width", must(o.bot.Changes(o.ctx, capture.ID))(o).Width, 640)

	initialize := `{"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"protocolVersion": "2025-11-25"}}`
	request := must(http.NewRequest(http.MethodPost, o.bot.MCPURL(&client.Box{Width: 400}), strings.NewReader(initialize)))(o)
	request.Header = http.Header{
		"Authorization": {"Bearer " + o.relay.Token("agent")}, "Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"},
	}
	o.begins("event: message", must(o.http.Do(request))(o).Body)
}

func (o *tour) browse() {
	o.want("the browser's protocol", must(o.bot.BrowserVersion(o.ctx))(o).ProtocolVersion, "1.3")
	browser := o.dial(o.bot.DevToolsURL(client.Obstacles{Dialog: "dismiss", Stuck: "keep"}))
	rig.Check(o, browser.WriteJSON(map[string]any{"id": 1, "method": "Browser.getVersion"}))
	o.hears(`{"id":1,"result"`, browser)
}

func (o *tour) watch() {
	o.want("the screens", len(must(o.human.Screens(o.ctx))(o)), 1)
	one, stop := context.WithCancel(o.ctx)
	o.want("the end of one screen's events", o.person.Follow(one, func(state client.State) { o.want("its name", state.Name, "ada"); stop() }), context.Canceled)
	all, stop := context.WithCancel(o.ctx)
	o.want("the end of all events", o.human.Follow(all, func(states map[string]client.State) { o.want("the width", states["ada"].Width, 640); stop() }), context.Canceled)
	o.hears("RFB 003.008", o.dial(o.person.RFBURL(false)))
	o.hears("RFB 003.008", o.dial(o.human.WebsockifyURL(false)))
	o.want("the extended role", must(o.person.Extend(o.ctx, client.Extend{}))(o).Role, "control")
	o.dial(o.person.ViewURL(must(o.person.Ticket(o.ctx))(o))).Close()
	o.begins("FBS 001.000", must(o.person.Record(o.ctx, 1))(o))
	o.want("the thumbnail's start", string(must(o.person.Thumbnail(o.ctx))(o)[:2]), "\xff\xd8")
	o.want("the heatmap's size", rig.DecodePNG(o, must(o.person.Heatmap(o.ctx, true))(o)).Rect.Max, image.Pt(40, 30))
	o.want("a step's length", must(o.person.Analytics(o.ctx))(o).StepSeconds, 2.0)
	o.want("the events", len(must(o.person.SearchHistory(o.ctx, client.HistoryQuery{Since: time.Now().Add(-time.Hour), Limit: 1}))(o).Events), 1)
}

func (o *tour) help() {
	asked := must(o.bot.AskForHelp(o.ctx, client.HelpRequest{Reason: "Never mind"}))(o).Help
	o.want("the dismissed request", must(o.bot.DismissHelp(o.ctx, asked.ID))(o).Help, client.Help{})
	must(o.bot.AskForHelp(o.ctx, client.HelpRequest{Reason: "Add the invoice"}))(o)
	o.want("the holder", must(o.person.TakeOver(o.ctx, client.Takeover{Private: true}))(o).Holder, client.Human)
	resumed := o.as(must(o.person.Resume(o.ctx))(o).Token).Screen("ada").As("phone")
	o.want("the holder whom the resumed viewer sees", must(resumed.State(o.ctx))(o).Lease.Name, "Ada")
	o.want("the file's privacy", must(o.person.PutFileWith(o.ctx, "invoice 1.txt", strings.NewReader("42"), client.PutOptions{Beside: true}))(o).Private, true)
	o.want("the kept file's privacy", must(o.person.KeepFile(o.ctx, "invoice 1.txt", true))(o).Private, false)
	must(o.person.HandBack(o.ctx, client.Handback{Answer: client.Answer{Note: "There"}}))(o)
	o.want("the note", must(o.bot.WaitForHelp(o.ctx, client.HelpWait{}))(o).Note, "There")
	o.begins("42", must(o.bot.GetFile(o.ctx, "invoice 1.txt"))(o))
	rig.Check(o, o.bot.DeleteFile(o.ctx, "invoice 1.txt"))
	o.want("the files", len(must(o.bot.Files(o.ctx))(o).Files), 0)
}

func (o *tour) lookBack() {
	last := must(o.person.SearchHistory(o.ctx, client.HistoryQuery{Types: []client.EventType{client.HelpEnded, client.ScreenCreated}, Last: true, Limit: 1}))(o).Events[0]
	o.want("the last request's note", last.Note, "There")
	earlier := must(o.person.SearchHistory(o.ctx, client.HistoryQuery{Before: last.Seq, Limit: 1}))(o).Events[0]
	o.want("the event before it", earlier.Seq, last.Seq-1)
	var timeline client.Timeline
	rig.Eventually(o, "a recording", func() bool {
		timeline = must(o.person.Timeline(o.ctx, client.TimelineQuery{Buckets: 3}))(o)
		return len(timeline.Recorded) > 0
	})
	o.want("the buckets", len(timeline.Activity), 3)
	o.want("the takeovers", len(timeline.Takeovers), 1)
	span := timeline.Recorded[0]
	frame := must(o.person.Frame(o.ctx, span.Start.Time))(o)
	o.want("the recorded size", rig.DecodePNG(o, frame.PNG).Rect.Max, image.Pt(640, 480))
	o.want("when it appeared", client.TimeOf(frame.ShownSince), span.Start)
	must(o.person.Replay(o.ctx, span.Start.Time, client.Pace{Speed: 2}))(o).Close()
	o.begins("\x1a\x45\xdf\xa3", must(o.person.Video(o.ctx, span.Start.Time, span.End.Time, client.Pace{Speed: 16, SkipStill: true}))(o))
	o.begins("FBS 001.000", must(o.person.GetRecording(o.ctx, must(o.person.Recordings(o.ctx))(o)[0].Name))(o))
}

func (o *tour) manageDesktop() {
	o.want("its isolation", must(o.person.State(o.ctx))(o).Desktop.Isolated, false)
	o.want("the started desktop", must(o.person.Start(o.ctx))(o).Desktop.State, client.DesktopRunning)
	o.want("the stopped desktop", must(o.person.Stop(o.ctx, client.Override{}))(o).Desktop.State, client.DesktopOff)
	o.want("the install's log", must(o.person.InstallLog(o.ctx))(o).Log, "")
	_, err := o.person.Install(o.ctx)
	o.want("a customer's install", rig.Refusal(err).Code, "forbidden")
	must(o.as(o.relay.Token("control")).Screen("ada").Install(o.ctx))(o)
}

func (o *tour) erase() {
	rig.Check(o, o.admin.Screen("ada").Delete(o.ctx, client.Deletion{}))
	rig.Check(o, o.admin.DeleteProfile(o.ctx, "logins"))
	o.want("the profiles", len(must(o.admin.Profiles(o.ctx))(o)), 0)
}
