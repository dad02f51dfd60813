package agent

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/gorilla/websocket"

	"github.com/screenrelay/screenrelay/internal/desktop/chromium"
	"github.com/screenrelay/screenrelay/internal/screens"
)

const (
	maxCommand = 100 << 20 // bytes, as many as Chromium takes
	// farewellPatience bounds the closing of each side, which a takeover waits for.
	farewellPatience = 500 * time.Millisecond
	// closeHumanHasControl is the WebSocket close code for HTTP's 423.
	closeHumanHasControl = 4423
	maxCloseReason       = 123 // bytes, by RFC 6455 §5.5
)

// Browse joins the client that accept returns to the screen's browser over the DevTools protocol, until either leaves
// or control changes. A session is closed then rather than held up: Chromium keeps new windows and intercepted requests
// paused for as long as a session that asked for that is attached, and the human would find them frozen.
func Browse(ctx context.Context, screen *screens.Screen, accept func() (*websocket.Conn, error)) error {
	return screen.BotCall(ctx, nil, func(ctx context.Context, epoch uint64) error {
		closed := make(chan struct{})
		defer close(closed)
		defer screen.AfterEpoch(epoch, func() { <-closed })()
		if _, err := liveSize(ctx, screen); err != nil {
			return err
		}
		// A page can read the clipboard, so wait, as input does, until a human's is cleared.
		if err := screen.Act(ctx, epoch); err != nil {
			return err
		}
		conn, path, err := screen.DialDevTools(ctx)
		if err != nil {
			return err
		}
		browser, err := chromium.Handshake(ctx, conn, path)
		if err != nil {
			return err
		}
		defer browser.Close()
		client, err := accept()
		if err != nil {
			return err
		}
		defer client.Close()
		client.SetReadLimit(maxCommand)
		return (&session{screen, epoch, client, browser}).run(ctx)
	})
}

type session struct {
	screen          *screens.Screen
	epoch           uint64
	client, browser *websocket.Conn
}

func (s *session) run(ctx context.Context) error {
	ctx, end := context.WithCancelCause(ctx)
	var commands, events sync.WaitGroup
	commands.Go(func() { end(s.pump(ctx, s.client, s.browser, s.noteCommand)) })
	events.Go(func() { end(s.pump(ctx, s.browser, s.client, func([]byte) {})) })
	<-ctx.Done()

	code, reason := websocket.CloseGoingAway, context.Cause(ctx).Error()
	if s.screen.Lease().Epoch != s.epoch {
		code, reason = closeHumanHasControl, "human_has_control"
	}
	var farewells sync.WaitGroup
	farewells.Go(func() {
		sayFarewell(s.client, code, reason[:min(len(reason), maxCloseReason)])
		s.client.Close()
	})
	// Chromium hangs up in answer, once it has taken every command before this.
	impatient := time.AfterFunc(farewellPatience, func() { s.browser.Close() })
	defer impatient.Stop()
	sayFarewell(s.browser, websocket.CloseNormalClosure, "")
	events.Wait()
	_, _ = io.Copy(io.Discard, s.browser.NetConn())
	farewells.Wait()
	commands.Wait()
	return context.Cause(ctx)
}

func sayFarewell(to *websocket.Conn, code int, reason string) {
	_ = to.WriteControl(websocket.CloseMessage, websocket.FormatCloseMessage(code, reason), time.Now().Add(farewellPatience)) // it may have gone
}

// pump rereads the lease between taking a message and passing it on, since another process may have taken over.
func (s *session) pump(ctx context.Context, from, to *websocket.Conn, note func([]byte)) error {
	for {
		kind, message, err := from.ReadMessage()
		switch {
		case err != nil && from == s.browser:
			return errBrowserClosed
		case err != nil:
			return err
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case s.screen.Lease().Epoch != s.epoch:
			return screens.ErrHumanHasControl
		}
		note(message)
		if err := to.WriteMessage(kind, message); err != nil {
			return err
		}
	}
}

var errBrowserClosed = errors.New("the browser has closed; connect again to start it")

// actingCommands are the methods, with the type of event if they have one, that count as an action of the bot.
var actingCommands = map[[2]string]bool{
	{"Page.navigate"}: true, {"Page.navigateToHistoryEntry"}: true, {"Page.reload"}: true, {"Target.createTarget"}: true,
	{"Input.insertText"}: true, {"Input.dispatchKeyEvent", "keyDown"}: true, {"Input.dispatchKeyEvent", "rawKeyDown"}: true,
	{"Input.dispatchMouseEvent", "mousePressed"}: true, {"Input.dispatchMouseEvent", "mouseWheel"}: true,
	{"Input.dispatchTouchEvent", "touchStart"}: true,
}

func (s *session) noteCommand(message []byte) {
	s.screen.Touch()
	var command struct {
		Method string
		Params struct{ Type string }
	}
	_ = json.Unmarshal(message, &command) // the browser judges it
	if actingCommands[[2]string{command.Method, command.Params.Type}] {
		s.screen.BotActs("")
		s.screen.Analytics().NoteAction()
	}
}
