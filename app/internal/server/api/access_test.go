package api_test

import (
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/screenrelay/screenrelay/app/internal/config"
	"github.com/screenrelay/screenrelay/app/internal/server/api"
	"github.com/screenrelay/screenrelay/app/internal/token"
	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/rfb"
	"github.com/screenrelay/screenrelay/transports"
)

// admitted gives the roles that may use each route.
var admitted = map[string]string{
	"GET /metrics":                                        "metrics",
	"GET /debug/pprof/":                                   "metrics",
	"GET /api/v1/me":                                      "watch control agent metrics guest admin",
	"GET /api/v1/screens":                                 "watch control agent guest admin",
	"GET /api/v1/events":                                  "watch control agent guest admin",
	"GET /websockify":                                     "watch control guest",
	"GET /api/v1/screens/{screen}":                        "watch control agent guest admin",
	"GET /api/v1/screens/{screen}/events":                 "watch control agent guest admin",
	"GET /api/v1/screens/{screen}/thumbnail":              "watch control agent guest",
	"GET /api/v1/screens/{screen}/analytics":              "watch control agent",
	"GET /api/v1/screens/{screen}/heatmap":                "watch control agent",
	"POST /api/v1/screens/{screen}/wait":                  "agent",
	"GET /api/v1/screens/{screen}/changes":                "agent",
	"GET /api/v1/screens/{screen}/rfb":                    "watch control guest",
	"GET /api/v1/screens/{screen}/view":                   "watch control guest",
	"POST /api/v1/screens/{screen}/ticket":                "watch control guest",
	"POST /api/v1/screens/{screen}/extend":                "watch control guest",
	"GET /api/v1/screens/{screen}/capture":                "agent",
	"POST /api/v1/screens/{screen}/actions":               "agent",
	"GET /api/v1/screens/{screen}/cdp":                    "agent",
	"GET /api/v1/screens/{screen}/files":                  "control agent guest admin",
	"GET /api/v1/screens/{screen}/files/{file...}":        "control agent guest admin",
	"PUT /api/v1/screens/{screen}/files/{file...}":        "control agent guest admin",
	"DELETE /api/v1/screens/{screen}/files/{file...}":     "control agent guest admin",
	"PATCH /api/v1/screens/{screen}/files/{file...}":      "control guest",
	"GET /api/v1/screens/{screen}/cdp/json/version":       "agent",
	"GET /api/v1/screens/{screen}/cdp/json/version/{$}":   "agent",
	"POST /api/v1/screens/{screen}/mcp":                   "agent",
	"POST /api/v1/screens/{screen}/help":                  "agent",
	"POST /api/v1/screens/{screen}/help/wait":             "agent",
	"GET /api/v1/screens/{screen}/history":                "watch control admin",
	"POST /api/v1/screens/{screen}/resume":                "control",
	"DELETE /api/v1/screens/{screen}/help":                "control agent",
	"GET /api/v1/screens/{screen}/recording":              "watch control",
	"GET /api/v1/screens/{screen}/recordings":             "watch control admin",
	"GET /api/v1/screens/{screen}/recordings/{recording}": "watch control admin",
	"GET /api/v1/screens/{screen}/frame":                  "watch control admin",
	"GET /api/v1/screens/{screen}/timeline":               "watch control admin",
	"GET /api/v1/screens/{screen}/replay":                 "watch control admin",
	"GET /api/v1/screens/{screen}/video":                  "watch control admin",
	"POST /api/v1/screens/{screen}/takeover":              "control guest",
	"POST /api/v1/screens/{screen}/handback":              "control guest",
	"POST /api/v1/screens/{screen}/start":                 "control",
	"POST /api/v1/screens/{screen}/stop":                  "control",
	"POST /api/v1/screens/{screen}/install":               "control",
	"GET /api/v1/screens/{screen}/install":                "control",
	"POST /api/v1/screens":                                "admin",
	"DELETE /api/v1/screens/{screen}":                     "admin",
	"GET /api/v1/profiles":                                "admin",
	"POST /api/v1/tokens":                                 "admin",
	"GET /api/v1/tokens":                                  "admin",
	"DELETE /api/v1/tokens/{id}":                          "admin",
	"POST /api/v1/tokens/{id}/renew":                      "admin",
	"DELETE /api/v1/profiles/{profile}":                   "admin",
}

// try uses a route the way its clients do.
func (f *fixture) try(pattern, bearer string) (result string) {
	route := strings.NewReplacer("{screen}", "desk", "{$}", "", "{profile}", "none", "{id}", "none", "{recording}", "..%2Fjournal.jsonl").Replace(pattern)
	switch path := strings.TrimPrefix(route, "GET "); path {
	case "/websockify", desk + "/rfb":
		_, result = f.tryConnect(path + "?token=" + bearer)
	case desk + "/view":
		if result = f.try("POST "+desk+"/ticket", bearer); result == "ok" {
			_, result = f.tryConnect(path + "?ticket=" + f.ticket(bearer))
		}
		if _, direct := f.tryConnect(path, "binary", "bearer."+bearer); direct != result {
			f.Errorf("%s: a ticket gets %s, and the token as a subprotocol %s", route, result, direct)
		}
	case "POST " + desk + "/actions":
		result = outcome(f.open(route, bearer, strings.NewReader(`{"actions": [{"action": "screenshot"}]}`)))
	case desk + "/cdp":
		// Only a caller who is admitted gets as far as the upgrade.
		result = strings.Replace(outcome(f.open(route, bearer, nil)), "426 websocket_required", "ok", 1)
	case desk + "/cdp/json/version", desk + "/cdp/json/version/":
		result = strings.Replace(outcome(f.open(route, bearer, nil)), "409 no_browser", "ok", 1)
	case "POST " + desk + "/mcp":
		result = strings.Replace(outcome(f.open(route, bearer, nil)), "400 bad_request", "ok", 1) // admitted, with no message
	case "POST " + desk + "/help":
		result = outcome(f.open(route, bearer, strings.NewReader(`{"reason": "a login"}`)))
	case "POST " + desk + "/help/wait":
		result = strings.Replace(outcome(f.open(route, bearer, strings.NewReader(`{"timeout": 0}`))), "404 no_such_request", "ok", 1)
	case "POST " + desk + "/extend":
		result = outcome(f.open(route, bearer, strings.NewReader(`{"viewer": "tab"}`)))
	case "POST " + desk + "/resume":
		result = strings.Replace(outcome(f.open(route, bearer, nil)), "409 not_holder", "ok", 1)
	case desk + "/changes":
		if result = outcome(f.open(route, bearer, nil)); result == "404 no_such_capture" {
			result = "ok" // admitted, before any capture
		}
	case "POST " + desk + "/start", "POST " + desk + "/stop", "POST " + desk + "/install", desk + "/install":
		if result = outcome(f.open(route, bearer, nil)); result == "409 not_managed" {
			result = "ok" // admitted, to a screen with a source
		}
	case "POST /api/v1/screens":
		result = strings.Replace(outcome(f.open(route, bearer, strings.NewReader(`{"name": "desk"}`))), "409 screen_exists", "ok", 1)
	case "DELETE " + desk:
		result = strings.Replace(outcome(f.open(route, bearer, nil)), "409 not_created", "ok", 1)
	case "DELETE /api/v1/profiles/none":
		result = strings.Replace(outcome(f.open(route, bearer, nil)), "404 no_such_profile", "ok", 1)
	case desk + "/recordings/..%2Fjournal.jsonl":
		if result = outcome(f.open(route, bearer, nil)); result == "ok" {
			return "a file that is no recording"
		}
		result = strings.Replace(result, "404 no_such_file", "ok", 1)
	case desk + "/frame", desk + "/replay":
		result = strings.Replace(outcome(f.open(route+"?at=2001-01-01T00:00:00Z", bearer, nil)), "404 not_recorded", "ok", 1)
	case desk + "/video":
		result = strings.Replace(outcome(f.open(route+"?since=2001-01-01T00:00:00Z&until=2001-01-01T00:00:01Z", bearer, nil)), "404 not_recorded", "ok", 1)
	case "POST /api/v1/tokens":
		result = outcome(f.open(route, bearer, strings.NewReader(`{"role": "watch"}`)))
	case "DELETE /api/v1/tokens/none", "POST /api/v1/tokens/none/renew":
		result = strings.Replace(outcome(f.open(route, bearer, nil)), "404 no_such_token", "ok", 1)
	default:
		if result = outcome(f.open(route, bearer, nil)); strings.Contains(route, "/files") && (result == "409 not_holder" || result == "404 no_such_file") {
			result = "ok" // admitted, as the holder would be
		}
	}
	return result
}

func TestEveryRouteAgainstEveryToken(t *testing.T) {
	f := start(t)
	if routes := slices.Sorted(slices.Values(api.Patterns())); !slices.Equal(routes, slices.Sorted(maps.Keys(admitted))) {
		t.Fatalf("the table must list exactly %q", routes)
	}
	rotated := f.token(token.Control)
	rig.Check(t, f.dir.RotateKey())
	for pattern, roles := range admitted {
		wants := map[string]string{
			"":      "401 token_missing",
			"hello": "401 token_invalid",
			rotated: "401 token_invalid",
			f.issue(token.Grant{Role: token.Control, Expires: time.Now().Add(-time.Minute)}): "401 token_expired",
		}
		for _, role := range []token.Role{token.Watch, token.Control, token.Agent, token.Metrics, token.Admin} {
			if !strings.Contains(roles, string(role)) {
				wants[f.token(role)] = "403 forbidden"
				continue
			}
			wants[f.token(role)] = "ok"
			if strings.Contains(pattern, "{screen}") && role != token.Admin {
				wants[f.issue(token.Grant{Role: role, Screen: "desk"})] = "ok"
				wants[f.issue(token.Grant{Role: role, Screen: "other"})] = "403 wrong_screen"
			}
		}
		ended := f.ask("replaced by the next")
		if guest := f.ask("a login"); strings.Contains(roles, "guest") {
			wants[ended] = "401 help_ended"
			if got := f.try(pattern, guest); got != "ok" {
				t.Errorf("%s with a help link: got %s", pattern, got)
			}
			f.expect("ok", "POST "+desk+"/handback", f.token(token.Control), `{"force": true}`)
		} else {
			wants[guest] = "403 forbidden"
		}
		for bearer, want := range wants {
			if got := f.try(pattern, bearer); got != want {
				t.Errorf("%s with token %q: got %s, want %s", pattern, bearer, got, want)
			}
			f.expect("ok", "POST "+desk+"/handback", f.token(token.Control), `{"force": true}`)
		}
	}
}

func TestOnlyHealthAndPagesNeedNoToken(t *testing.T) {
	f := start(t)
	for _, path := range []string{"/healthz", "/", "/screens/desk/", "/screens/desk", "/screens/desk/replay/"} {
		response := f.open("GET "+path, "", nil)
		if policy := response.Header.Get("Content-Security-Policy"); outcome(response) != "ok" || !strings.HasPrefix(policy, "default-src 'none'") {
			t.Errorf("%s: %s with policy %q", path, response.Status, policy)
		}
	}
	watch := f.token(token.Watch)
	f.expect("401 token_missing", "GET "+desk+"?token="+watch, "", "")
	f.expect("401 ticket_invalid", "GET "+desk+"/view", watch, "")
}

func TestTokenForOneScreenSeesNoOther(t *testing.T) {
	f := start(t)
	scoped := f.issue(token.Grant{Role: token.Watch, Screen: "other"})
	if all := call[[]state](f, "GET /api/v1/screens", scoped, ""); len(all) != 1 || all[0].Name != "other" {
		t.Errorf("it lists %+v", all)
	}
	f.connect("/websockify?token=" + scoped)
	rig.Eventually(t, "/websockify to lead to its own screen", func() bool {
		return call[state](f, "GET /api/v1/screens/other", scoped, "").Viewers == 1
	})
}

func TestTicketOpensOneConnectionToOneScreen(t *testing.T) {
	f := start(t)
	watch := f.token(token.Watch)
	used, misdirected, rotated := f.ticket(watch), f.ticket(watch), f.ticket(watch)
	f.connect(desk + "/view?ticket=" + used)
	f.expect("401 ticket_invalid", "GET "+desk+"/view?ticket="+used, "", "")
	f.expect("403 wrong_screen", "GET /api/v1/screens/other/view?ticket="+misdirected, "", "")
	rig.Check(t, f.dir.RotateKey())
	f.expect("401 token_invalid", "GET "+desk+"/view?ticket="+rotated, "", "")
}

func TestViewDoesNotEchoItsTokenAndRefusesAnotherBuild(t *testing.T) {
	f := start(t)
	watch := f.token(token.Watch)
	conn, result := f.tryConnect(desk+"/view?build="+transports.PagesBuild(), "bearer."+watch, "binary")
	if result != "ok" || conn.Subprotocol() != "binary" {
		t.Errorf("a page of this build gets %s, or another subprotocol than binary", result)
	}
	if _, result := f.tryConnect(desk+"/view?build=old", "binary", "bearer."+watch); result != "409 page_outdated" {
		t.Errorf("a page of another build gets %s", result)
	}
	f.expect("409 page_outdated", "POST "+desk+"/ticket?build=old", watch, "")
}

func TestConnectionsEndWithTheirTokenAndTheLeaseStays(t *testing.T) {
	f := start(t)
	lasting := f.token(token.Control)
	stock := f.connect(desk + "/rfb?takeover=1&token=" + lasting)
	brief := f.connect(desk + "/rfb?token=" + f.issue(token.Grant{Role: token.Watch, Expires: time.Now().Add(3 * time.Second)}))
	if how := f.ending(brief); !strings.Contains(how, "expired") {
		t.Errorf("on expiry: %s", how)
	}
	builtin, events := f.connect(desk+"/view?ticket="+f.ticket(lasting)), f.open("GET /api/v1/events", lasting, nil)
	recording := f.open("GET "+desk+"/recording", lasting, nil)
	rig.Check(t, f.dir.RotateKey())
	for _, how := range []string{f.ending(stock), f.ending(builtin)} {
		if !strings.Contains(how, "rotation") {
			t.Errorf("on rotation: %s", how)
		}
	}
	if _, err := io.Copy(io.Discard, io.MultiReader(events.Body, recording.Body)); err != nil {
		t.Errorf("the event stream or the recording did not end: %v", err)
	}
	if lease := f.state(token.Watch).Lease; lease.Holder != "human" || lease.Epoch != 1 {
		t.Errorf("the lease is now %+v", lease)
	}
}

func TestActionsEndWithTheirToken(t *testing.T) {
	f := start(t)
	brief := f.issue(token.Grant{Role: token.Agent, Expires: time.Now().Add(2 * time.Second)})
	f.expect("401 token_expired", "POST "+desk+"/actions", brief, `{"actions": [{"action": "wait", "duration": 20}, {"action": "screenshot"}]}`)
}

func TestViewerLimitSpansTransports(t *testing.T) {
	f := start(t, func(c *config.Config) { c.MaxViewers = 1 })
	control := f.token(token.Control)
	first := f.connect(desk + "/rfb?token=" + control)
	f.expect("503 too_many_viewers", "POST "+desk+"/ticket", control, "")
	if _, result := f.tryConnect(desk + "/rfb?takeover=1&token=" + control); result != "503 too_many_viewers" || f.state(token.Watch).Lease.Epoch != 0 {
		t.Errorf("a second viewer got %s, or took over", result)
	}
	_, err := rfb.NewClient(rig.Dial(t, "unix", f.dir.ViewerSocket("desk")), rfb.ClientConfig{})
	if err == nil || !strings.Contains(err.Error(), "limit of 1 viewers") {
		t.Errorf("a viewer on the socket got %v", err)
	}
	f.expect("ok", "POST "+desk+"/takeover", control, "")
	f.expect("ok", "POST "+desk+"/ticket", control, "") // the holder may always come back
	f.expect("ok", "POST "+desk+"/handback", control, "")
	first.Close()
	rig.Eventually(t, "the seat to be free", func() bool { return f.try("GET /websockify", control) == "ok" })
}

func TestBadRequestsAreNamedAndChangeNothing(t *testing.T) {
	f := start(t)
	control := f.token(token.Control)
	for _, body := range []string{
		"reason=x", "[]", `{"privat": true}`, `{"private": "yes"}`, `{} {}`, `{"reason": "x"`,
		`{"reason": "` + strings.Repeat("x", 3000) + `"}`, `{"viewer": "` + strings.Repeat("x", 300) + `"}`,
	} {
		f.expect("400 bad_request", "POST "+desk+"/takeover", control, body)
	}
	huge := strings.Repeat(" ", 1<<20+1)
	f.expect("413 too_large", "POST "+desk+"/takeover", control, huge)
	if response := f.open("POST "+desk+"/takeover", control, io.MultiReader(strings.NewReader(huge))); response.StatusCode != http.StatusRequestEntityTooLarge {
		t.Errorf("a body of unstated length got %s", response.Status)
	}
	f.expect("405 wrong_method", "GET "+desk+"/takeover", control, "")
	f.expect("404 not_found", "GET "+desk+"/nothing", control, "")
	f.expect("404 no_such_screen", "GET /api/v1/screens/nothing", control, "")
	f.expect("426 websocket_required", "GET "+desk+"/rfb?takeover=1", control, "")
	if _, result := f.tryConnect(desk + "/rfb?takeover=1&token=" + f.token(token.Watch)); result != "403 forbidden" {
		t.Errorf("a watcher's takeover=1 got %s", result)
	}
	if lease := f.state(token.Watch).Lease; lease.Epoch != 0 {
		t.Errorf("the lease is now %+v", lease)
	}
}
