package client_test

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/rig"
)

func serve(t *testing.T, status int, body string) client.Client {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}))
	t.Cleanup(server.Close)
	return client.Client{URL: server.URL}
}

func TestRefusals(t *testing.T) {
	for body, want := range map[string]client.Error{
		`{"code": "busy", "message": "try again"}`: {Status: 503, Code: "busy", Message: "try again"},
		"<h1>A proxy's page</h1>":                  {Status: 503, Message: "the relay answered 503 Service Unavailable"},
	} {
		if _, err := serve(t, 503, body).Screens(t.Context()); !errors.Is(err, want) {
			t.Errorf("%s: got %#v", body, err)
		}
	}
}

func TestARefusalSaysWhenToTryAgain(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "5")
		w.WriteHeader(http.StatusServiceUnavailable)
	}))
	defer server.Close()
	if _, err := (client.Client{URL: server.URL}).CreateScreen(t.Context(), client.NewScreen{}); rig.Refusal(err).RetryAfter != 5*time.Second {
		t.Errorf("got %#v", err)
	}
}

func TestFollowingAllScreensGivesOnlyWholeLists(t *testing.T) {
	event := func(kind, screen string) string {
		return fmt.Sprintf("event: %s\ndata: {\"screen\": %q}\n\n", kind, screen)
	}
	var heard []map[string]client.State
	relay := serve(t, 200, event("state", "a")+event("state", "b")+event("heartbeat", "")+event("gone", "a"))
	err := relay.Follow(t.Context(), func(states map[string]client.State) { heard = append(heard, states) })
	if want := []map[string]client.State{{"a": {}, "b": {}}, {"b": {}}}; !errors.Is(err, io.EOF) || !slices.EqualFunc(heard, want, maps.Equal) {
		t.Errorf("heard %v, and then %v", heard, err)
	}
}

func TestAddressesKeepThePrefixAndEscapeTheQuery(t *testing.T) {
	screen := client.Client{URL: "HTTPS://example.com/bots/", Token: "T"}.Screen("desk").As("a&b")
	if got := screen.RFBURL(true); got != "wss://example.com/bots/api/v1/screens/desk/rfb?takeover=true&token=T&viewer=a%26b" {
		t.Errorf("got %s", got)
	}
}

func TestFollowRepeatsTheLatestStateAtEachEvent(t *testing.T) {
	const beat = "event: heartbeat\ndata: {}\n\n"
	var heard []int
	relay := serve(t, 200, beat+"event: state\ndata: {\"viewers\": 2}\n\n"+beat+"event: state\ndata: {}\n\n")
	err := relay.Screen("desk").Follow(t.Context(), func(state client.State) { heard = append(heard, state.Viewers) })
	if !errors.Is(err, io.EOF) || !slices.Equal(heard, []int{2, 2, 0}) {
		t.Errorf("heard %v, and then %v", heard, err)
	}
}

func TestAStateComesBackEqualFromItsJSON(t *testing.T) {
	moment := time.Date(2026, 1, 2, 3, 4, 5, 600_000_999, time.FixedZone("", 3600))
	sent, got := client.State{Freshness: client.Freshness{ConfirmedAt: client.TimeOf(moment), ChangedAt: client.TimeOf(time.Time{})}}, client.State{}
	text, err := json.Marshal(sent)
	rig.Check(t, cmp.Or(err, json.Unmarshal(text, &got)))
	for _, want := range []string{`"confirmed_at":"2026-01-02T02:04:05.600Z","changed_at":null`, `"viewer_hash":null`} {
		if got != sent || !strings.Contains(string(text), want) {
			t.Errorf("%s lacks %s, or came back as %+v", text, want, got)
		}
	}
}

func TestFollowNeverReusesAConnection(t *testing.T) {
	callers := make(chan string, 2)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		callers <- r.RemoteAddr
		fmt.Fprint(w, "event: state\ndata: {}\n\n")
		rig.Check(t, http.NewResponseController(w).Flush())
		<-r.Context().Done()
	}))
	server.EnableHTTP2 = true
	server.StartTLS()
	defer server.Close()
	for range 2 {
		ctx, giveUp := context.WithCancel(t.Context())
		_ = client.Client{URL: server.URL, HTTP: server.Client()}.Screen("desk").Follow(ctx, func(client.State) { giveUp() })
		giveUp()
	}
	if first, second := <-callers, <-callers; first == second {
		t.Errorf("both streams came from %s", first)
	}
}
