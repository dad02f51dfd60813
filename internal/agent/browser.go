package agent

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/gorilla/websocket"

	"github.com/screenrelay/screenrelay/internal/screens"
)

const (
	maxCommand = 100 << 20 // bytes, as many as Chromium takes
	// farewellPatience bounds the closing of the client's side, and twice that the browser's, which a takeover waits for.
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
		if err := awaitTabs(ctx, screen); err != nil {
			return err
		}
		browser, err := dialBrowser(ctx, screen)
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
		return (&session{screen, epoch, client, browser, newPauses(), handedBackAt(screen.Lease())}).run(ctx)
	})
}

type session struct {
	screen          *screens.Screen
	epoch           uint64
	client, browser *websocket.Conn
	pauses          *pauses
	handedBack      time.Time
}

func (s *session) run(ctx context.Context) error {
	ctx, end := context.WithCancelCause(ctx)
	var commands, events, farewell sync.WaitGroup
	commands.Go(func() { end(s.passCommands(ctx)) })
	events.Go(func() { s.passEvents(ctx, end) })
	<-ctx.Done()

	code, reason := websocket.CloseGoingAway, context.Cause(ctx).Error()
	if s.screen.Lease().Epoch != s.epoch {
		code, reason = closeHumanHasControl, "human_has_control"
	}
	farewell.Go(func() {
		sayFarewell(s.client, code, reason[:min(len(reason), maxCloseReason)])
		s.client.Close()
	})
	impatient := time.AfterFunc(2*farewellPatience, func() { s.browser.Close() })
	defer impatient.Stop()
	commands.Wait()
	s.pauses.end(s.browser)
	// Chromium hangs up in answer, once it has taken every command before this.
	sayFarewell(s.browser, websocket.CloseNormalClosure, "")
	events.Wait()
	_, _ = io.Copy(io.Discard, s.browser.NetConn())
	farewell.Wait()
	return context.Cause(ctx)
}

func sayFarewell(to *websocket.Conn, code int, reason string) {
	_ = to.WriteControl(websocket.CloseMessage, websocket.FormatCloseMessage(code, reason), time.Now().Add(farewellPatience)) // it may have gone
}

func (s *session) passCommands(ctx context.Context) error {
	for {
		kind, message, err := s.client.ReadMessage()
		if err != nil {
			return err
		}
		if err := s.fence(ctx); err != nil {
			return err
		}
		if err := s.admit(message); err != nil {
			return err
		}
		if err := s.browser.WriteMessage(kind, message); err != nil {
			return errBrowserClosed
		}
	}
}

// passEvents reads on after the client is cut off, to learn what the session leaves paused.
func (s *session) passEvents(ctx context.Context, end context.CancelCauseFunc) {
	defer s.pauses.settle()
	for {
		kind, message, err := s.browser.ReadMessage()
		if err != nil {
			end(errBrowserClosed)
			return
		}
		s.pauses.noteEvent(message)
		if err = s.fence(ctx); err == nil && !loggedBefore(message, s.handedBack) {
			err = s.client.WriteMessage(kind, message)
		}
		if err != nil {
			end(err)
		}
	}
}

// fence rereads the lease between taking a message and passing it on, since another process may have taken over.
func (s *session) fence(ctx context.Context) error {
	if ctx.Err() == nil && s.screen.Lease().Epoch != s.epoch {
		return screens.ErrHumanHasControl
	}
	return context.Cause(ctx)
}

var (
	errBrowserClosed = errors.New("the browser has closed; connect again to start it")
	errExposed       = errors.New("Target.exposeDevToolsProtocol is refused: the page's session would outlast a takeover")
)

// actingCommands are the methods, with the type of event if they have one, that count as an action of the bot.
var actingCommands = map[[2]string]bool{
	{"Page.navigate"}: true, {"Page.navigateToHistoryEntry"}: true, {"Page.reload"}: true, {"Target.createTarget"}: true,
	{"Input.insertText"}: true, {"Input.dispatchKeyEvent", "keyDown"}: true, {"Input.dispatchKeyEvent", "rawKeyDown"}: true,
	{"Input.dispatchMouseEvent", "mousePressed"}: true, {"Input.dispatchMouseEvent", "mouseWheel"}: true,
	{"Input.dispatchTouchEvent", "touchStart"}: true,
}

// admit takes note of a command, and returns an error if the browser must not get it.
func (s *session) admit(message []byte) error {
	s.screen.Touch()
	var command struct {
		Method string
		Params struct {
			Type, Message          string
			WaitForDebuggerOnStart bool
		}
	}
	_ = json.Unmarshal(message, &command) // the browser judges it
	switch command.Method {
	case "Target.exposeDevToolsProtocol":
		return errExposed
	case "Target.sendMessageToTarget":
		return s.admit([]byte(command.Params.Message))
	}
	if command.Params.WaitForDebuggerOnStart {
		s.pauses.asked = true
	}
	if actingCommands[[2]string{command.Method, command.Params.Type}] {
		s.screen.BotActs("")
		s.screen.Analytics().NoteAction()
	}
	return nil
}
