// Package viewer_test drives the built-in viewer in Chromium, against the real binary and Xvnc.
package viewer_test

import (
	"flag"
	"fmt"
	"image"
	"log"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/rig/browser"
)

// The browsers are shared by all tests, each of which opens windows of its own.
var (
	shell, wholeChromium func() *browser.Tab
	inWholeChromium      sync.Map // the tests that have asked for it
)

// useWholeChromium is for a test of what the browser around the page does, such as notifications and the clipboard.
func useWholeChromium(t testing.TB) { inWholeChromium.Store(t, true) }

func newWindow(t testing.TB) *browser.Tab {
	if _, asked := inWholeChromium.Load(t); asked {
		return wholeChromium().NewWindow(t)
	}
	return shell().NewWindow(t)
}

// plainHost leads to loopback, but is not a secure context: pages on it are as on another machine.
const plainHost = "relay"

func TestMain(m *testing.M) {
	if flag.Parse(); testing.Short() {
		return // every test here needs Chromium
	}
	scope := rig.NewScope(process{})
	defer scope.Close()
	flags := []string{"--window-size=1000,760", "--host-resolver-rules=MAP " + plainHost + " 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.*"}
	shell = sync.OnceValue(func() *browser.Tab { return browser.Shell(scope, flags...) })
	wholeChromium = sync.OnceValue(func() *browser.Tab { return browser.Headless(scope, flags...) })
	m.Run()
}

// process is the rig.TB of what outlives a test.
type process struct{}

func (process) Helper()                           {}
func (process) Fatalf(format string, args ...any) { log.Panicf(format, args...) }
func (process) Logf(format string, args ...any)   { log.Printf(format, args...) }
func (process) Skip(args ...any)                  { log.Panic(args...) }
func (process) Cleanup(func())                    {}
func (process) Failed() bool                      { return false }

// A desk is a relay with one screen, named desk.
type desk struct {
	t     *testing.T
	x     *rig.Xvnc
	relay *rig.Relay
}

func newDesk(t *testing.T) *desk {
	x := startScreen(t, image.Pt(800, 600))
	x.Fill(x.Bounds(), 0x336699)
	return &desk{t, x, rig.StartRelay(t, "--screen", "desk="+x.Source())}
}

// startScreen runs an Xvnc whose display the relay can find, as exact typing needs.
// As on a screen's own desktop, selecting text does not copy it. Loading OpenGL would be half of its start.
func startScreen(t *testing.T, size image.Point) *rig.Xvnc {
	x := rig.StartXvnc(t, rig.XvncOptions{Size: size, Args: []string{"-desktop", "Bot desktop", "-SendPrimary=0", "-extension", "GLX"}})
	rig.Check(t, os.WriteFile(filepath.Join(filepath.Dir(x.Socket), "env"), []byte(strings.Join(x.Environ(), "\n")), 0o600))
	return x
}

// link is the address of the screen's page under base, for a person with the role.
func (d *desk) link(base, role, name string) string {
	return base + "/screens/desk/#token=" + d.relay.Token(role, "--name", name)
}

func plain(address string) string { return strings.Replace(address, "127.0.0.1", plainHost, 1) }

// open shows the screen, live, to someone who may take over.
func (d *desk) open(name string, setup ...func(*page)) *page {
	return openPage(d.t, d.link(plain(d.relay.URL), "control", name), setup...).waitFreshness("live")
}

// withoutWebRTC leaves the page its WebSocket alone, for a test that spoils or records that.
var withoutWebRTC = running("delete window.RTCPeerConnection")

// openOverCable is open, over a link that the test can spoil.
func (d *desk) openOverCable(name string, setup ...func(*page)) (*page, *cable) {
	c := d.cable()
	return openPage(d.t, d.link(c.url, "control", name), append(setup, withoutWebRTC)...).waitFreshness("live"), c
}

func (d *desk) cable() *cable {
	address, err := url.Parse(d.relay.URL)
	rig.Check(d.t, err)
	return newCable(d.t, address.Host)
}

// as calls the screen's routes with a new token for the role.
func (d *desk) as(role string) client.Screen {
	return d.relay.Client(d.relay.Token(role)).Screen("desk")
}

func (d *desk) state() client.State {
	d.t.Helper()
	state, err := d.as("watch").State(d.t.Context())
	rig.Check(d.t, err)
	return state
}

func (d *desk) wantLease(holder string, epoch uint64) {
	d.t.Helper()
	if lease := d.state().Lease; lease.Holder != holder || lease.Epoch != epoch {
		d.t.Fatalf("the lease is %+v, want %s at epoch %d", lease, holder, epoch)
	}
}

func (d *desk) waitHeld(mask uint16) {
	d.t.Helper()
	rig.Eventually(d.t, fmt.Sprintf("modifiers and buttons %#x on the screen", mask), func() bool {
		_, held := d.x.Pointer()
		return held == mask
	})
}

// A terminal records what is typed on the screen.
type terminal struct {
	t     *testing.T
	sink  *rig.KeySink
	typed string
}

func (d *desk) terminal() *terminal { return &terminal{t: d.t, sink: d.x.StartKeySink()} }

// want waits until exactly this has been typed since the last call.
func (term *terminal) want(text string) {
	term.t.Helper()
	term.typed += text
	term.sink.Expect(term.typed)
}
