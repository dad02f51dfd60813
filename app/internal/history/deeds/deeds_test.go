package deeds

import (
	"errors"
	"image"
	"reflect"
	"testing"
	"testing/synctest"
	"time"

	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/relay"
)

type fixture struct {
	*Book
	lease  relay.Lease
	events []client.Event
}

func newFixture(keepText bool) *fixture {
	f := new(fixture)
	f.Book = New(Options{Add: func(e client.Event) { f.events = append(f.events, e) }, Lease: func() relay.Lease { return f.lease }, KeepText: keepText})
	return f
}

func noted(a Action) client.Event {
	f := newFixture(false)
	f.Action(a)
	return f.events[0]
}

func TestTextIsKeptOnlyByItsLength(t *testing.T) {
	if e := noted(Action{Text: "pä😀"}); e.Length != 3 || e.Text != "" {
		t.Errorf("got %+v", e)
	}
	refused := errors.New("no")
	for _, c := range []struct {
		keys   string
		err    error
		kept   string
		length int
	}{
		{"ctrl + a Page_Down shift+Tab F5 ArrowLeft ctrl+minus", nil, "ctrl+a Page_Down shift+Tab F5 ArrowLeft ctrl+minus", 0},
		{"+ h shift+u N KP_1 U20AC 0x41 space at - _ shift++ Return", nil, "Return", 12},
		{"AltGr+q ISO_Level3_Shift+e a+b+c", nil, "", 6},
		{"ctrl+hunter2 ctrl+c", refused, "ctrl+c", 1},
	} {
		if e := noted(Action{Keys: c.keys, Err: c.err}); e.Keys != c.kept || e.Length != c.length {
			t.Errorf("%q: kept %q and a length of %d", c.keys, e.Keys, e.Length)
		}
	}
	f := newFixture(true)
	if f.Action(Action{Text: "pä", Keys: "h i"}); f.events[0].Text != "pä" || f.events[0].Keys != "h i" || f.events[0].Length != 4 {
		t.Errorf("with history_text, got %+v", f.events[0])
	}
}

func TestAddressesLoseTheirSecrets(t *testing.T) {
	for address, want := range map[string]string{
		"https://ada:secret@example.com:8443/a/@b?q=secret#secret": "https://example.com:8443/a/@b",
		"HTTP://ada@secret@[::1]/%zz#secret?":                      "http://[::1]/%zz",
		"http:ada:secret@example.com":                              "",
		"https://example.com/cart;jsessionid=secret":               "https://example.com/cart",
		"https://ada:sec;ret@example.com/":                         "https://example.com/",
		"file:///home/bot/a.pdf#secret":                            "file:///home/bot/a.pdf",
		"data:text/html,<p>secret":                                 "data:text/html",
		"data://secret":                                            "data:",
		" javascript://secret%0Aalert(1)":                          "javascript:",
		"blob:https://example.com/secret":                          "blob:",
		"view-source:https://ada:secret@example.com/":              "view-source:",
		"about:blank#secret":                                       "about:blank",
		"secret:secret@example.com":                                "",
	} {
		f := newFixture(false)
		f.Navigation(0, time.Now(), address, "")
		if got := noted(Action{URL: address}).URL; got != want || f.events[0].URL != want {
			t.Errorf("%q became %q and %q, want %q", address, got, f.events[0].URL, want)
		}
	}
}

func TestATitleDoesNotRepeatTheAddress(t *testing.T) {
	for _, c := range [][3]string{
		{"http://example.com/a%20b?q=my%20secret", "example.com/a b?q=my secret", "example.com/a b"},
		{"http://example.com/a;id=secret", "example.com/a;id=secret", "example.com/a"},
		{"https://example.com/#secret", "https://example.com/#secret", "https://example.com/"},
		{"data:text/html,secret", "data:text/html,secret", "data:text/html"},
		{"https://example.com/?q=1", "Why? C# and issue #5", "Why? C# and issue #5"},
		{"file:///a.html", "File: a list", "File: a list"},
	} {
		f := newFixture(false)
		if f.Navigation(0, time.Now(), c[0], c[1]); f.events[0].Title != c[2] || f.events[0].Since.IsZero() {
			t.Errorf("%q became %q, want %q", c[1], f.events[0].Title, c[2])
		}
	}
}

func TestAnErrorQuotesNothing(t *testing.T) {
	err := errors.New(`cannot type hunter2 in "a \"secret\"" at https://ada:secret@example.com/a?secret or data:,secret; see "secr`)
	if got, want := noted(Action{Text: "hunter2", Err: err}).Error, `cannot type … in "…" at https://example.com/a or data: see "…"`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestNothingIsLearntDuringATakeover(t *testing.T) {
	for _, lease := range []relay.Lease{{Human: true, Epoch: 1}, {Epoch: 2}} {
		f := newFixture(true)
		f.lease = lease
		for epoch := range uint64(2) {
			f.Navigation(epoch, time.Now(), "https://bank.example/", "Bank")
			f.Download(epoch, "statement.pdf", 1)
			f.Action(Action{Name: "open_url", Epoch: epoch, At: &image.Point{}, Text: "x", File: "x", URL: "http://x", Err: errors.New("the bank asks")})
			f.Action(Action{Name: "open_url", Epoch: epoch, Idle: true}) // whose result the fence discards
		}
		for _, e := range f.events {
			if !reflect.DeepEqual(e, client.Event{Type: client.ActionDone, Action: "open_url", Error: humanHadControl}) {
				t.Errorf("under %+v, got %+v", lease, e)
			}
		}
		if len(f.events) != 4 {
			t.Errorf("under %+v, got %d events", lease, len(f.events))
		}
	}
}

func TestPollingAndRetryingAreThinned(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(false)
		want := func(entries, seconds int, actions ...Action) {
			t.Helper()
			f.events = nil
			for range seconds {
				for _, a := range actions {
					f.Action(a)
				}
				time.Sleep(time.Second)
			}
			if len(f.events) != entries {
				t.Errorf("%+v: got %d entries, want %d", actions, len(f.events), entries)
			}
		}
		look, pause, refused := Action{Name: "screenshot", Idle: true}, Action{Name: "wait", Idle: true}, Action{Name: "type", Err: errors.New("no")}
		want(2*(freeLooks+10), freeLooks+600, look, pause)
		want(freeFailures+10, freeFailures+600, refused)
		want(1500, 500, Action{Name: "type"}, look, refused)
	})
}
