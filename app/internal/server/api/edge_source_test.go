package api_test

import (
	"image"
	"io"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/screenrelay/screenrelay/app/internal/config"
	"github.com/screenrelay/screenrelay/app/internal/token"
	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/rfb"
	"github.com/screenrelay/screenrelay/transports"
)

func TestARelayReachedAsAVNCServerIsRefused(t *testing.T) {
	origin := start(t)
	second := serve(t, origin.x, func(c *config.Config) {
		c.Screens = append(c.Screens,
			config.Screen{Name: "websockify", Source: "ws" + strings.TrimPrefix(origin.url, "http") + "/websockify?token=" + origin.token(token.Watch)},
			config.Screen{Name: "socket", Source: "unix:" + origin.dir.ViewerSocket("desk")})
	})
	for _, name := range []string{"websockify", "socket"} {
		var s state
		rig.Eventually(t, "a verdict on "+name, func() bool {
			s = call[state](second, "GET /api/v1/screens/"+name, second.token(token.Watch), "")
			return s.Freshness.State == "live" || s.Freshness.Error != ""
		})
		if s.Freshness.State != "offline" || !strings.Contains(s.Freshness.Error, "/api/v1/screens/NAME/rfb?token=") {
			t.Errorf("through %s: %+v", name, s.Freshness)
		}
	}
}

// What is on the screen during a private takeover. No shade of that red is in anything else.
const (
	secretColour = 0xFF0000
	secretTitle  = "Ada's bank"
)

// A bystander is a stock viewer that fails the test on any update that shows a secret.
type bystander struct {
	corner atomic.Uint32
	title  atomic.Pointer[string]
}

func (f *fixture) dialRFB(address string) (*rfb.Client, io.Closer) {
	source, err := transports.ParseSource(address)
	rig.Check(f, err)
	conn, err := source.Dial(f.Context())
	rig.Check(f, err)
	client, err := rfb.NewClient(conn, rfb.ClientConfig{Encodings: []rfb.Encoding{rfb.EncodingTight, rfb.EncodingDesktopName}})
	rig.Check(f, err)
	return client, conn
}

func (f *fixture) bystander() *bystander {
	client, conn := f.dialRFB("unix:" + f.dir.ViewerSocket("desk"))
	b := &bystander{}
	b.title.Store(new(client.Name()))
	var reader sync.WaitGroup
	reader.Go(func() {
		picture := rfb.NewPicture(client.Size())
		for client.RequestUpdate(picture.Bounds(), true) == nil {
			event, err := client.Receive(picture)
			if *b.title.Load() == secretTitle || slices.ContainsFunc(picture.Pix, func(p uint32) bool { return p>>16&0xFF > p>>8&0xFF+30 }) {
				f.Errorf("a viewer at an edge saw a private takeover, under the title %q", *b.title.Load())
			}
			if err != nil {
				return
			}
			if update, ok := event.(rfb.Update); ok && update.Name != nil {
				b.title.Store(update.Name)
			}
			b.corner.Store(picture.Pix[0] & 0xFFFFFF)
		}
	})
	f.Cleanup(func() { conn.Close(); reader.Wait() })
	return b
}

func (b *bystander) await(t *testing.T, colour uint32, title string) {
	t.Helper()
	rig.Eventually(t, "a viewer at an edge to see the title "+title, func() bool { return b.corner.Load() == colour && *b.title.Load() == title })
}

func TestAPrivateTakeoverReachesNoEdge(t *testing.T) {
	t.Parallel()
	origin := serve(t, rig.StartXvnc(t, rig.XvncOptions{Size: image.Pt(320, 200)}))
	show := func(colour uint32, title string) {
		origin.x.Fill(origin.x.Bounds(), colour)
		origin.x.Run("tigervncconfig", "-set", "desktop="+title)
	}
	ada := origin.issue(token.Grant{Role: token.Control, Name: "Ada"})
	near := origin.edge(origin.url, ada)
	far := near.edge(near.url, near.token(token.Watch))
	show(0x0000FF, "before")
	viewers := []*bystander{near.bystander(), far.bystander()}
	allSee := func(colour uint32, title string) {
		t.Helper()
		for _, v := range viewers {
			v.await(t, colour, title)
		}
	}
	takeOver := func() {
		origin.expect("ok", "POST "+desk+"/takeover", ada, `{"private": true}`)
		show(secretColour, secretTitle)
		rig.Eventually(t, "the holder to see the secret", func() bool {
			holder, conn := origin.dialRFB("ws" + strings.TrimPrefix(origin.url, "http") + desk + "/rfb?token=" + ada)
			defer conn.Close()
			return holder.Name() == secretTitle
		})
	}
	wantCurtain := func(edges ...*fixture) {
		t.Helper()
		for _, edge := range edges {
			edge.await("no title", func(s state) bool { return s.Title == "" })
			viewers = append(viewers, edge.bystander())
		}
		allSee(0, "")
	}
	allSee(0x0000FF, "before")

	takeOver()
	wantCurtain(near, far, origin.edge(origin.url, ada))
	show(0x00FF00, "after")
	origin.expect("ok", "POST "+desk+"/handback", ada, "")
	allSee(0x00FF00, "after")

	t.Log("the takeover ends while the screen is gone, so that its last frame is the secret")
	takeOver()
	origin.x.Kill()
	far.awaitFreshness("offline", "at the origin")
	origin.expect("ok", "POST "+desk+"/handback", ada, `{"force": true}`)
	far.await("the hand-back", func(s state) bool { return s.Lease.Holder == "agent" })
	wantCurtain(near, far)
	origin.x.Restart()
	show(0x00FFFF, "restarted")
	allSee(0x00FFFF, "restarted")
}
