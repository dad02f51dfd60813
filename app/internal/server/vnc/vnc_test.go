package vnc

import (
	"fmt"
	"io"
	"log/slog"
	"net"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/screenrelay/screenrelay/app/internal/config"
	"github.com/screenrelay/screenrelay/app/internal/screens"
	"github.com/screenrelay/screenrelay/app/internal/series"
	"github.com/screenrelay/screenrelay/app/internal/statedir"
	"github.com/screenrelay/screenrelay/app/internal/token"
	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/metrics"
	"github.com/screenrelay/screenrelay/rfb"
)

type fromLoopback struct{ net.Conn }

func (fromLoopback) RemoteAddr() net.Addr { return &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)} }

func TestAStalledHandshakeIsCutOff(t *testing.T) {
	for says, patience := range map[string]time.Duration{"RFB": 10 * time.Second, "RFB 003.008\n\x02": 2 * time.Minute} {
		synctest.Test(t, func(t *testing.T) {
			port := New(nil, rfb.SecurityOffer{Unencrypted: true}, series.Set{Registerer: prometheus.NewRegistry()}, slog.New(slog.DiscardHandler))
			client, served := net.Pipe()
			go port.serveClient(t.Context(), fromLoopback{served})
			go func() { _, _ = io.WriteString(client, says) }()
			began := time.Now()
			if _, err := io.ReadAll(client); err != nil || time.Since(began) != patience {
				t.Errorf("after %q it was closed in %v, with %v", says, time.Since(began), err)
			}
		})
	}
}

func TestRemovingAScreenEndsOnlyItsClients(t *testing.T) {
	dir, log := statedir.Dir(rig.Dir(t)), slog.New(slog.DiscardHandler)
	tokens, err := token.NewAuthority(dir)
	rig.Check(t, err)
	set := screens.NewSet(screens.Options{Dir: dir, MaxViewers: 9, Tokens: tokens, Metrics: metrics.NewCollector(), Log: log})
	defer set.Close()
	l, err := net.Listen("tcp", "127.0.0.1:0")
	rig.Check(t, err)
	go New(set, rfb.SecurityOffer{Unencrypted: true}, series.Set{Registerer: prometheus.NewRegistry()}, log).Serve(t.Context(), l)
	watch := func(name string) (receive func() error) {
		rig.Check(t, set.Add(screens.Spec{Screen: config.Screen{Name: name, Source: "unix:" + string(dir) + "/none.sock"}}))
		password, err := tokens.IssuePassword(t.Context(), token.Grant{Role: token.Watch, Screen: name}, time.Hour)
		rig.Check(t, err)
		client, err := rfb.NewClient(rig.Dial(t, "tcp", l.Addr().String()), rfb.ClientConfig{Password: password.Text})
		rig.Check(t, err)
		picture := rfb.NewPicture(client.Size())
		return func() error {
			_ = client.RequestUpdate(picture.Bounds(), false) // if this fails, so does the next
			_, err := client.Receive(picture)
			return err
		}
	}
	kept, removed := watch("kept"), watch("removed")
	set.Remove("removed")
	rig.Eventually(t, "the connection to end", func() bool { return removed() != nil })
	rig.Check(t, kept())
}

// Or its bearer would rank among those who have logged in, and could use up their guesses.
func TestAnExpiredPasswordCountsAsAWrongOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tokens, err := token.NewAuthority(statedir.Dir(t.TempDir()))
		rig.Check(t, err)
		password, err := tokens.IssuePassword(t.Context(), token.Grant{Role: token.Watch, Screen: "desk"}, 0)
		rig.Check(t, err)
		set := &screens.Set{Options: screens.Options{Tokens: tokens}}
		port := New(set, rfb.SecurityOffer{Unencrypted: true}, series.Set{Registerer: prometheus.NewRegistry()}, slog.New(slog.DiscardHandler))
		for _, want := range append(slices.Repeat([]string{"has expired"}, 10), "too many wrong") {
			client, served := net.Pipe()
			go port.serveClient(t.Context(), fromLoopback{served})
			if _, err := rfb.NewClient(client, rfb.ClientConfig{Password: password.Text}); !strings.Contains(fmt.Sprint(err), want) {
				t.Fatalf("got %v, want %q", err, want)
			}
		}
	})
}
