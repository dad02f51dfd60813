package api_test

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/screenrelay/screenrelay/app/internal/config"
	"github.com/screenrelay/screenrelay/app/internal/token"
	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/rfb"
)

const tokens = "/api/v1/tokens"

func (f *fixture) admin() client.Client {
	return client.Client{URL: f.url, Token: f.token(token.Admin), HTTP: &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}}
}

func (f *fixture) create(role, screen string) client.IssuedToken {
	f.Helper()
	issued, err := f.admin().CreateToken(f.Context(), client.NewToken{Role: role, Screen: screen, Name: "Zoë", TTL: "15m"})
	rig.Check(f, err)
	return issued
}

// begin sends a request, or as much of its body as is given, and reads nothing.
func (f *fixture) begin(route, bearer, body string, missing int) net.Conn {
	conn := rig.Dial(f, "tcp", strings.TrimPrefix(f.url, "http://"))
	fmt.Fprintf(conn, "%s HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\nConnection: close\r\nContent-Type: application/json\r\n"+
		"Accept: application/json, text/event-stream\r\nContent-Length: %d\r\n\r\n%s", route, bearer, len(body)+missing, body)
	return conn
}

func TestTokensAreMadeListedRenewedAndVoided(t *testing.T) {
	f := start(t)
	admin, first, bot := f.admin(), f.create("control", "desk"), f.create("agent", "")
	if first.URL != f.url+"/screens/desk/#token="+first.Token || bot.URL != "" || (time.Until(first.ExpiresAt.Time)-15*time.Minute).Abs() > time.Minute {
		t.Errorf("made %+v and %+v", first, bot)
	}
	f.expect("ok", "POST "+desk+"/takeover", first.Token, `{"viewer": "tab"}`)
	renewed, err := admin.RenewToken(t.Context(), first.ID, client.Renewal{TTL: "2h"})
	rig.Check(t, err)
	if me := call[client.Identity](f, "GET /api/v1/me", renewed.Token, ""); me.ID != first.ID || time.Until(me.ExpiresAt) < time.Hour {
		t.Errorf("the renewal is %+v", me)
	}
	f.expect("ok", "POST "+desk+"/handback", renewed.Token, `{"viewer": "tab"}`)

	all, err := admin.Tokens(t.Context(), "")
	rig.Check(t, err)
	want := client.Token{ID: first.ID, Role: "control", Screen: "desk", Name: "Zoë", CreatedAt: all[0].CreatedAt, ExpiresAt: renewed.ExpiresAt}
	if ofDesk, _ := admin.Tokens(t.Context(), "desk"); len(all) != 2 || all[1].ID != bot.ID || !slices.Equal(ofDesk, []client.Token{want}) {
		t.Errorf("listed %+v, and for the desk %+v", all, ofDesk)
	}

	rig.Check(t, admin.RevokeToken(t.Context(), first.ID))
	f.stop()
	f = serveIn(t, f.dir, f.x)
	f.expect("401 token_revoked", "GET /api/v1/me", first.Token, "")
	f.expect("401 token_revoked", "GET /api/v1/me", renewed.Token, "")
	f.expect("404 no_such_token", "DELETE "+tokens+"/"+first.ID, admin.Token, "")
	f.expect("ok", "GET /api/v1/me", bot.Token, "")
}

func TestBadRequestsMakeNoToken(t *testing.T) {
	f := start(t)
	admin := f.token(token.Admin)
	for body, cause := range map[string]string{
		``:                                                              "not a role",
		`{"role": "guest", "screen": "desk"}`:                           "help links",
		`{"role": "admin", "screen": "desk"}`:                           "cannot be limited",
		`{"role": "metrics", "screen": "desk"}`:                         "cannot be limited",
		`{"role": "watch", "screen": ""}`:                               "for all screens, leave it out",
		`{"role": "watch", "screen": null}`:                             "for all screens, leave it out",
		`{"role": "watch", "screen": ["desk"]}`:                         "screen cannot be a JSON array",
		`{"role": "watch", "screen": "later"}`:                          `there is no screen "later"`,
		`{"role": "watch", "screens": "desk"}`:                          `unknown field "screens"`,
		`{"role": "watch", "ttl": ""}`:                                  "a duration above 0",
		`{"role": "watch", "ttl": "-1h"}`:                               "a duration above 0",
		`{"role": "watch", "ttl": "999999d"}`:                           "a duration above 0",
		`{"role": "watch", "ttl": 900}`:                                 "ttl cannot be a JSON number",
		`{"role": "watch", "name": "a\nb"}`:                             "one line",
		`{"role": "watch", "name": "` + strings.Repeat("é", 101) + `"}`: "longer than 200 bytes",
	} {
		response := f.open("POST "+tokens, admin, strings.NewReader(body))
		if said, _ := io.ReadAll(response.Body); response.StatusCode/100 != 4 || !strings.Contains(strings.ReplaceAll(string(said), `\`, ""), cause) {
			t.Errorf("%s: got %s %s, want %q", body, response.Status, said, cause)
		}
	}
	for _, query := range []string{"?screen=", "?scren=desk", "?screen=%zz"} {
		f.expect("400 bad_request", "GET "+tokens+query, admin, "")
	}
	if all := call[client.Tokens](f, "GET "+tokens, admin, "").Tokens; all == nil || len(all) > 0 {
		t.Errorf("the list is %#v", all)
	}
}

func TestEveryConnectionOfAVoidedTokenEnds(t *testing.T) {
	vncPort := rig.FreeAddr(t)
	f := start(t, func(c *config.Config) { c.VNCListen = vncPort })
	command, err := token.NewAuthority(f.dir)
	rig.Check(t, err)
	password, err := command.IssuePassword(t.Context(), token.Grant{Role: token.Watch, Screen: "desk"}, time.Hour)
	rig.Check(t, err)
	person, bot, slow := f.create("control", "desk"), f.create("agent", "desk"), f.create("agent", "")
	const size = 256 << 20 // more than sockets buffer
	_, err = f.as(bot.Token).PutFile(t.Context(), "large", strings.NewReader(""))
	rig.Check(t, errors.Join(err, os.Truncate(filepath.Join(f.folder(), "large"), size)))
	f.ask("a login")

	// wantEnds voids tokens behind the relay's back, as a command does, and reads each connection to its end.
	type ending struct {
		conn net.Conn
		says string
	}
	wantEnds := func(connections map[string]ending, ids ...string) {
		for _, id := range ids {
			_, err := command.Revoke(t.Context(), id)
			rig.Check(t, err)
		}
		for kind, c := range connections {
			rig.Check(t, c.conn.SetReadDeadline(time.Now().Add(8*time.Second))) // before any limit of the server's own
			if said, err := io.ReadAll(c.conn); errors.Is(err, os.ErrDeadlineExceeded) || !strings.Contains(string(said), c.says) {
				t.Errorf("%s: %v, after %.300q", kind, err, said)
			}
		}
	}
	answered := func(route, bearer string) net.Conn {
		conn, status := f.begin(route, bearer, "", 0), make([]byte, len("HTTP/1.1 200"))
		if _, err := io.ReadFull(conn, status); string(status) != "HTTP/1.1 200" {
			t.Fatalf("%s: %s, %v", route, status, err)
		}
		return conn
	}
	download := answered("GET "+desk+"/files/large", bot.Token)
	lateBody := f.begin("POST "+desk+"/help", slow.Token, `{"reason": "too late"`, 1)
	calls := map[string]ending{
		"wait":                    {f.begin("POST "+desk+"/wait", bot.Token, `{"until": "changed", "timeout": 120}`, 0), "token_revoked"},
		"help":                    {f.begin("POST "+desk+"/help/wait", bot.Token, `{"timeout": 120}`, 0), "token_revoked"},
		"actions":                 {f.begin("POST "+desk+"/actions", bot.Token, `{"actions": [{"action": "wait", "duration": 20}]}`, 0), "token_revoked"},
		"upload":                  {f.begin("PUT "+desk+"/files/half", bot.Token, "half", 4), "token_revoked"},
		"a body that never comes": {f.begin("POST "+desk+"/actions", bot.Token, "{", 1), ""},
		"mcp": {f.begin("POST "+desk+"/mcp", bot.Token, `{"jsonrpc": "2.0", "id": 1, "method": "tools/call",
			"params": {"name": "computer", "arguments": {"action": "wait", "duration": 20}}}`, 0), "token_revoked"},
	}
	time.Sleep(300 * time.Millisecond) // for them to begin; one that has not is refused, and passes too
	rig.Check(t, f.admin().RevokeToken(t.Context(), slow.ID))
	fmt.Fprint(lateBody, "}")
	wantEnds(map[string]ending{"a late body": {lateBody, ""}})
	if reason := f.state(token.Watch).Help.Reason; reason != "a login" {
		t.Errorf("a body that came after the void has asked for help: %q", reason)
	}
	wantEnds(calls, bot.ID)
	// Nothing has been read of the download. A write fails only once the relay has closed its end.
	for deadline := time.Now().Add(8 * time.Second); ; time.Sleep(20 * time.Millisecond) {
		if _, err := download.Write([]byte("\n")); err != nil {
			break
		} else if time.Now().After(deadline) {
			t.Fatal("a stalled download outlasts its token")
		}
	}

	vnc := rig.Dial(t, "tcp", vncPort)
	_, err = rfb.NewClient(vnc, rfb.ClientConfig{Password: password.Text})
	rig.Check(t, err)
	stock := f.connect(desk + "/rfb?takeover=1&token=" + person.Token)
	resume := call[client.ResumeToken](f, "POST "+desk+"/resume", person.Token, "").Token
	f.connect(desk + "/rfb?token=" + f.token(token.Watch))
	const why = "the token was voided"
	viewers := map[string]ending{
		"VNC port":  {vnc, ""},
		"stock":     {stock.NetConn(), why},
		"built-in":  {f.connect(desk + "/view?ticket=" + f.ticket(person.Token)).NetConn(), why},
		"resumed":   {f.connect(desk + "/rfb?token=" + resume).NetConn(), why},
		"events":    {answered("GET /api/v1/events", person.Token), "heartbeat"},
		"recording": {f.begin("GET "+desk+"/recording", person.Token, "", 0), "FBS"},
	}
	unused := f.ticket(person.Token)
	f.await("all to watch", func(s state) bool { return s.Viewers == 6 })
	wantEnds(viewers, person.ID, password.ID)
	f.expect("401 token_revoked", "GET "+desk+"/view?ticket="+unused, "", "")
	f.await("only the bystander to be left", func(s state) bool { return s.Viewers == 1 })
	if lease := f.state(token.Watch).Lease; lease.Holder != client.Human || lease.Epoch != 1 {
		t.Errorf("the lease is now %+v", lease)
	}
}

func TestNoTokenOfADeletedScreenOpensTheNext(t *testing.T) {
	f := start(t, func(c *config.Config) {
		shared, _ := c.Template(config.DefaultTemplate)
		shared.Source, shared.Isolate = c.Screens[0].Source, false
		c.Templates = []config.Template{shared}
	})
	const acme = "/api/v1/screens/acme"
	admin := f.admin()
	create := func() {
		_, err := admin.CreateScreen(t.Context(), client.NewScreen{Name: "acme"})
		rig.Check(t, err)
	}
	// A stream of all screens' events stays open while its own screen is missing.
	wantNoNews := func(whose string, events io.Reader) {
		for lines, gone := bufio.NewScanner(events), whose != "a guest"; lines.Scan(); gone = gone || lines.Text() == "event: gone" {
			if gone && lines.Text() == "event: state" {
				t.Fatalf("%s is told of the new screen", whose)
			}
		}
	}
	unlisted := f.issue(token.Grant{Role: token.Watch, Screen: "acme"})
	early := f.open("GET /api/v1/events", unlisted, nil)
	create()
	wantNoNews("an unlisted token", early.Body)
	f.expect("401 token_invalid", "GET "+acme, unlisted, "")

	person, bot, everywhere := f.create("control", "acme").Token, f.create("agent", "acme").Token, f.token(token.Control)
	ask := func(bot string) string {
		_, guest, _ := strings.Cut(call[client.State](f, "POST "+acme+"/help", bot, `{"reason": "a login"}`).Help.URL, "#token=")
		return guest
	}
	f.expect("ok", "POST "+acme+"/takeover", everywhere, "")
	resume := call[client.ResumeToken](f, "POST "+acme+"/resume", everywhere, "").Token
	f.expect("ok", "GET "+acme, resume, "")
	f.expect("ok", "POST "+acme+"/handback", everywhere, "")
	guest := ask(bot)
	followed := f.open("GET /api/v1/events", guest, nil)
	f.expect("ok", "GET "+acme, guest, "")

	rig.Check(t, admin.Screen("acme").Delete(t.Context(), client.Deletion{}))
	f.expect("404 no_such_screen", "POST "+tokens, admin.Token, `{"role": "watch", "screen": "acme"}`)
	create()
	wantNoNews("a guest", followed.Body)
	ask(f.create("agent", "acme").Token)
	f.expect("401 help_ended", "POST "+acme+"/takeover", guest, `{"viewer": "tab"}`)
	f.expect("ok", "POST "+acme+"/takeover", everywhere, "")
	for bearer, want := range map[string]string{person: "401 token_revoked", bot: "401 token_revoked", guest: "401 help_ended", resume: "401 help_ended"} {
		f.expect(want, "GET "+acme, bearer, "")
	}
}
