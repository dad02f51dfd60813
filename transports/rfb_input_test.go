package transports_test

import (
	"context"
	"encoding/binary"
	"image"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/gorilla/websocket"
	"github.com/jezek/xgb/xproto"

	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/rig/browser"
	"github.com/screenrelay/screenrelay/relay"
	"github.com/screenrelay/screenrelay/rfb"
	"github.com/screenrelay/screenrelay/transports"
)

// heldScreen is an Xvnc that the viewer "holder" has taken over.
type heldScreen struct {
	*rig.Xvnc
	t      *testing.T
	screen *relay.Screen
}

func startHeldScreen(t *testing.T) *heldScreen {
	t.Helper()
	x := rig.StartXvnc(t, rig.XvncOptions{})
	screen, err := relay.Open(relay.Config{
		Name: "held", Logger: slog.New(slog.DiscardHandler), LeaseDir: t.TempDir(),
		Dial: func(ctx context.Context) (io.ReadWriteCloser, error) {
			return new(net.Dialer).DialContext(ctx, "unix", x.Socket)
		},
		DialDisplay: func(ctx context.Context) (relay.Display, error) { return transports.DialDisplay(ctx, x.Name, "") },
	})
	rig.Check(t, err)
	t.Cleanup(func() { _ = screen.Close() })
	rig.Eventually(t, "a live screen", func() bool { return screen.State().Freshness == relay.Live })
	_, err = screen.TakeOver(t.Context(), relay.Takeover{ViewerID: "holder"})
	rig.Check(t, err)
	return &heldScreen{Xvnc: x, t: t, screen: screen}
}

// stockClient is a VNC viewer that remembers every event.
type stockClient struct {
	*rfb.Client
	t    *testing.T
	conn net.Conn

	mu     sync.Mutex
	events []rfb.Event
	corner uint32 // the top left pixel
}

func (h *heldScreen) connect(id string, encodings ...rfb.Encoding) *stockClient {
	h.t.Helper()
	listener, err := net.Listen("unix", rig.Dir(h.t)+"/viewer.sock")
	rig.Check(h.t, err)
	defer listener.Close()
	c := &stockClient{t: h.t, conn: rig.Dial(h.t, "unix", listener.Addr().String())}
	served, err := listener.Accept()
	rig.Check(h.t, err)
	go func() {
		_ = transports.ServeRFB(h.t.Context(), served, h.screen, relay.ViewerConfig{ID: id, MayControl: true})
	}()
	c.Client, err = rfb.NewClient(c.conn, rfb.ClientConfig{Encodings: append(encodings, rfb.EncodingTight, rfb.EncodingExtendedDesktopSize)})
	rig.Check(h.t, err)
	go c.read()
	awaitEvent(c, "a picture", func(u rfb.Update) bool { return u.Painted })
	return c
}

func (c *stockClient) read() {
	picture := rfb.NewPicture(c.Size())
	_ = c.RequestUpdate(picture.Bounds(), false)
	for {
		event, err := c.Receive(picture)
		if err != nil {
			return
		}
		if _, ok := event.(rfb.Update); ok {
			_ = c.RequestUpdate(picture.Bounds(), true)
		}
		c.mu.Lock()
		c.events, c.corner = append(c.events, event), picture.Pix[0]&0xFFFFFF
		c.mu.Unlock()
	}
}

func sawEvent[E rfb.Event](c *stockClient, matches func(E) bool) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.ContainsFunc(c.events, func(event rfb.Event) bool {
		e, ok := event.(E)
		return ok && matches(e)
	})
}

func awaitEvent[E rfb.Event](c *stockClient, what string, matches func(E) bool) {
	c.t.Helper()
	rig.Eventually(c.t, what, func() bool { return sawEvent(c, matches) })
}

// chord presses the keys in order and releases them.
func (c *stockClient) chord(keysyms ...uint32) {
	c.t.Helper()
	for _, down := range []bool{true, false} {
		for _, keysym := range keysyms {
			rig.Check(c.t, c.SendKey(keysym, down))
		}
	}
}

func qemuKeyDown(keysym, scancode uint32) []byte {
	return binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32([]byte{255, 0, 0, 1}, keysym), scancode)
}

const shiftKey, controlKey, insertKey = 0xFFE1, 0xFFE3, 0xFF63

func TestStockInputIsTheHoldersAlone(t *testing.T) {
	t.Parallel()
	h := startHeldScreen(t)
	sink := h.StartKeySink()
	holder, other := h.connect("holder", rfb.EncodingExtendedClipboard), h.connect("other", rfb.EncodingExtendedClipboard)

	other.chord('x')
	rig.Check(t, other.SendPointer(image.Pt(7, 7), 1))
	rig.Check(t, other.SendClipboard("intruding"))
	rig.Check(t, other.RequestSize(image.Pt(320, 240)))
	awaitEvent(other, "a refusal", func(u rfb.Update) bool { return u.Refusal == rfb.ResizeProhibited })
	if at, held := h.Pointer(); at == image.Pt(7, 7) || held != 0 || h.Selection("clipboard") != "" {
		t.Errorf("a watcher got through: pointer %v, mask %#x, clipboard %q", at, held, h.Selection("clipboard"))
	}

	holder.chord('a')
	holder.chord(0x6D1)
	rig.Check(t, holder.SendClipboard("密码"))
	holder.chord(shiftKey, insertKey)
	sink.Expect("aя密码")
	_, err := holder.conn.Write(append(qemuKeyDown(controlKey, 0x1D), qemuKeyDown(0x6C6, 0x1E)...))
	rig.Check(t, err)
	sink.Expect("aя密码\x01")

	h.SetSelection("clipboard", "копия")
	awaitEvent(holder, "the copy", func(c rfb.Clipboard) bool { return c.Text == "копия" })
	rig.Check(t, holder.RequestSize(image.Pt(640, 480)))
	awaitEvent(other, "the new size", func(u rfb.Update) bool { return u.Resized })
	if size := h.Bounds().Size(); size != image.Pt(640, 480) || sawEvent(other, func(rfb.Clipboard) bool { return true }) {
		t.Errorf("the screen is %v, or a watcher was sent the clipboard", size)
	}

	rig.Check(t, holder.SendPointer(image.Pt(9, 9), 1))
	rig.Eventually(t, "the button", func() bool { _, held := h.Pointer(); return held&xproto.KeyButMaskButton1 != 0 })
	rig.Check(t, holder.conn.Close())
	rig.Eventually(t, "the release", func() bool { _, held := h.Pointer(); return held == 0 })
	if !h.screen.Lease().HeldBy("holder") {
		t.Error("hanging up handed back")
	}
}

func TestPlainClipboardAndBell(t *testing.T) {
	t.Parallel()
	h := startHeldScreen(t)
	holder := h.connect("holder")
	rig.Check(t, holder.SendClipboard("café"))
	rig.Eventually(t, "the clipboard", func() bool { return h.Selection("clipboard") == "café" })
	h.SetSelection("clipboard", "größe")
	awaitEvent(holder, "the copy", func(c rfb.Clipboard) bool { return c.Text == "größe" })
	holder.chord(0x0100DE00) // half a character
	awaitEvent(holder, "the bell", func(rfb.Bell) bool { return true })
}

func (c *stockClient) sees(colour uint32) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.corner == colour
}

func TestPrivateTakeoverDrawsTheCurtain(t *testing.T) {
	t.Parallel()
	const public, secret = 0x00FF00, 0xFF0000
	h := startHeldScreen(t)
	h.Fill(h.Bounds(), public)
	holder, other := h.connect("holder"), h.connect("other")
	rig.Eventually(t, "the picture", func() bool { return other.sees(public) })
	_, err := h.screen.TakeOver(t.Context(), relay.Takeover{ViewerID: "holder", Private: true})
	rig.Check(t, err)
	h.Fill(h.Bounds(), secret)
	rig.Check(t, holder.SendPointer(image.Pt(50, 50), 0))
	rig.Eventually(t, "the curtain", func() bool {
		at, _ := h.Pointer()
		return at == image.Pt(50, 50) && holder.sees(secret) && !other.sees(public)
	})
	if _, known, _ := h.screen.Pointer(); known || other.sees(secret) || h.connect("late").sees(secret) {
		t.Error("a watcher sees the screen or the pointer")
	}
	_, err = h.screen.HandBack(t.Context(), "holder", false)
	rig.Check(t, err)
	rig.Eventually(t, "the curtain to lift", func() bool { return other.sees(secret) })
}

// serveWebSocket returns a URL that takes ?viewer=, and a channel that reports each session's end.
func (h *heldScreen) serveWebSocket(ctx context.Context) (url string, ended <-chan struct{}) {
	done := make(chan struct{}, 1)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_ = transports.ServeRFBWebSocket(ctx, w, r, h.screen, relay.ViewerConfig{ID: r.FormValue("viewer"), MayControl: true})
		done <- struct{}{}
	}))
	server.Listener = lingering{server.Listener}
	server.Start()
	h.t.Cleanup(server.Close)
	return "ws" + server.URL[len("http"):] + "?viewer=", done
}

func TestNoCloseHandsBack(t *testing.T) {
	t.Parallel()
	const dropped, shutDown = -1, -2
	h := startHeldScreen(t)
	for _, code := range []int{dropped, shutDown, websocket.CloseNormalClosure, websocket.CloseGoingAway, websocket.CloseNoStatusReceived, 4000} {
		ctx, cancel := context.WithCancel(t.Context())
		url, ended := h.serveWebSocket(ctx)
		ws, _, err := websocket.DefaultDialer.Dial(url+"holder", nil)
		rig.Check(t, err)
		for _, reply := range []string{"RFB 003.008\n", "\x01", "\x01", ""} { // version, security None, ClientInit
			_, _, err = ws.ReadMessage()
			rig.Check(t, err)
			rig.Check(t, ws.WriteMessage(websocket.BinaryMessage, []byte(reply)))
		}
		switch code {
		case dropped:
			rig.Check(t, ws.Close())
		case shutDown:
			cancel()
			ws.SetCloseHandler(func(int, string) error { // some libraries answer any close like this
				return ws.WriteControl(websocket.CloseMessage, websocket.FormatCloseMessage(websocket.CloseNormalClosure, ""), time.Time{})
			})
			for err == nil {
				_, _, err = ws.ReadMessage()
			}
		default:
			rig.Check(t, ws.WriteControl(websocket.CloseMessage, websocket.FormatCloseMessage(code, ""), time.Time{}))
		}
		<-ended
		if !h.screen.Lease().Human {
			t.Fatalf("after close %d the lease is %+v", code, h.screen.Lease())
		}
		cancel()
		_ = ws.Close()
	}
}

func TestNoVNCTypesPastesAndCopies(t *testing.T) {
	t.Parallel()
	h := startHeldScreen(t)
	sink := h.StartKeySink()
	url, _ := h.serveWebSocket(t.Context())
	viewer := browser.ServeNoVNC(t).Connect(browser.Shell(t), url+"holder")
	viewer.WaitFor("rfb._qemuExtKeyEventSupported && Object.keys(rfb._clipboardServerCapabilitiesActions).length")
	browser.Eval[bool](viewer.Tab, `rfb.addEventListener("clipboard", e => window.copied = e.detail.text);
		rfb.sendKey(0xFFE3, "ControlLeft", true); rfb.sendKey(0x6C6, "KeyA"); rfb.sendKey(0xFFE3, "ControlLeft", false);
		rfb.sendKey(0x0100D83D); rfb.sendKey(0x0100DE00);
		rfb.clipboardPasteFrom("пароль");
		rfb.sendKey(0xFFE1, "ShiftLeft", true); rfb.sendKey(0xFF63, "Insert"); rfb.sendKey(0xFFE1, "ShiftLeft", false); true`)
	sink.Expect("\x01😀пароль")
	h.SetSelection("clipboard", "копия")
	viewer.WaitFor(`window.copied == "копия"`)
}

// lingering is a listener whose connections are slow to close, as on a busy machine.
type lingering struct{ net.Listener }

type lingeringConn struct{ net.Conn }

func (l lingering) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	return lingeringConn{conn}, err
}

func (c lingeringConn) Close() error {
	time.Sleep(100 * time.Millisecond)
	return c.Conn.Close()
}
