package agent_test

import (
	"encoding/json"
	"fmt"
	"image"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/rig"
)

// A vendorDesk is a screen of 1280x720 whose browser shows testdata/vendors.html. The relay, the browser and the
// site are in a network of their own.
type vendorDesk struct {
	*testing.T
	network      *rig.Network
	relay        *rig.Relay
	token        string // the bot's
	metricsToken string
	bot, human   client.Screen
	site         string
	pages        *http.ServeMux
	checked      string // the page's log so far

	mu     sync.Mutex
	report pageReport
}

type pageReport struct {
	Serial           int
	Log              string
	ScrollX, ScrollY float64
}

func newVendorDesk(t *testing.T) *vendorDesk {
	x := rig.StartXvnc(t, rig.XvncOptions{Size: image.Pt(1280, 720)})
	rig.Check(t, os.WriteFile(filepath.Join(filepath.Dir(x.Socket), "env"), []byte(strings.Join(x.Environ(), "\n")), 0o600))
	d, profile := &vendorDesk{T: t, network: rig.NewNetwork(t), pages: http.NewServeMux()}, rig.Dir(t)
	d.pages.Handle("GET /", http.FileServer(http.Dir("testdata")))
	d.pages.HandleFunc("POST /report", d.hear)
	rig.Binary(t) // whose build may need the network
	d.network.Do(func() {
		d.site = rig.StartSite(t, d.pages)
		d.relay = rig.StartRelay(t, "--browser-profile", profile, "--screen", "desk="+x.Source())
	})
	browserProfile(profile).quitAfter(t)
	d.token, d.metricsToken = d.relay.Token("agent"), d.relay.Token("metrics")
	d.bot, d.human = d.inside(d.token).Screen("desk"), d.inside(d.relay.Token("control")).Screen("desk")
	return d
}

func (d *vendorDesk) inside(token string) client.Client {
	transport := &http.Transport{DialContext: d.network.Dial, DisableKeepAlives: true}
	return client.Client{URL: d.relay.URL, Token: token, HTTP: &http.Client{Transport: transport, Timeout: rig.Patience}}
}

func (d *vendorDesk) hear(_ http.ResponseWriter, r *http.Request) {
	var report pageReport
	_ = json.NewDecoder(r.Body).Decode(&report) // one that was cut off has no serial
	d.mu.Lock()
	defer d.mu.Unlock()
	if report.Serial > d.report.Serial {
		d.report = report
	}
}

func (d *vendorDesk) latest() pageReport {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.report
}

// wantLogged waits until the page has logged exactly those entries since the last call.
func (d *vendorDesk) wantLogged(after, entries string) {
	d.Helper()
	d.checked = strings.TrimSpace(d.checked + " " + entries)
	rig.Retry(d.T, fmt.Sprintf("the page to log %q after %s", entries, after), func() error {
		if got := d.latest().Log; got != d.checked {
			return fmt.Errorf("its log ends in %q", got[max(0, len(got)-len(entries)-60):])
		}
		return nil
	})
}

// try sends actions, given as the inside of a JSON list.
func (d *vendorDesk) try(batch client.VendorBatch, actions string) ([]client.Result, error) {
	d.Helper()
	rig.Check(d.T, json.Unmarshal([]byte("["+actions+"]"), &batch.Actions))
	outcome, err := d.bot.ActAs(d.Context(), batch)
	return outcome.Results, err
}

func (d *vendorDesk) do(batch client.VendorBatch, actions string) []client.Result {
	d.Helper()
	results, err := d.try(batch, actions)
	if err != nil {
		d.Fatalf("%s: %v", actions, err)
	}
	return results
}

func (d *vendorDesk) takeOver() {
	d.Helper()
	_, err := d.human.TakeOver(d.Context(), client.Takeover{})
	rig.Check(d.T, err)
}

func (d *vendorDesk) handBack(note string) {
	d.Helper()
	_, err := d.human.HandBack(d.Context(), client.Handback{Answer: client.Answer{Note: note}})
	rig.Check(d.T, err)
}

// help is a person who answers the bot's request.
func (d *vendorDesk) help(reason string, work func()) {
	d.Helper()
	rig.Eventually(d.T, "the request for help", func() bool {
		state, err := d.human.State(d.Context())
		return err == nil && strings.Contains(state.Help.Reason, reason)
	})
	d.takeOver()
	work()
	d.handBack("all yours")
}
