package agent

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/gorilla/websocket"

	"github.com/screenrelay/screenrelay/app/internal/devtools"
	"github.com/screenrelay/screenrelay/app/internal/devtools/diary"
	"github.com/screenrelay/screenrelay/app/internal/history/deeds"
	"github.com/screenrelay/screenrelay/internal/keepalive"
	"github.com/screenrelay/screenrelay/relay"
)

const (
	// farewellPatience bounds the closing of the client's side, and twice that the browser's.
	farewellPatience = 500 * time.Millisecond
	// closeHumanHasControl is the WebSocket close code for HTTP's 423.
	closeHumanHasControl = 4423
	maxCloseReason       = 123 // bytes, by RFC 6455 §5.5
)

// Browse joins the client that accept returns to the screen's browser over the DevTools protocol, until either leaves
// or control changes. A session is closed then rather than held up: Chromium keeps new windows and intercepted requests
// paused for as long as a session that asked for that is attached, and the human would find them frozen.
func (a *Agent) Browse(ctx context.Context, wishes Wishes, accept func() (*websocket.Conn, error)) error {
	_, err := fenced(ctx, a, nil, func(ctx context.Context, epoch uint64) (any, error) {
		return nil, a.browse(ctx, epoch, wishes, accept)
	})
	return err
}

func (a *Agent) browse(ctx context.Context, epoch uint64, wishes Wishes, accept func() (*websocket.Conn, error)) error {
	if err := wishes.check(); err != nil {
		return err
	}
	if _, err := liveSize(ctx, a.screen); err != nil {
		return err
	}
	if err := a.browser.awaitTabs(ctx, epoch, wishes); err != nil {
		return err
	}
	browser, err := a.browser.dial(ctx, epoch)
	if err != nil {
		return err
	}
	defer browser.Close()
	client, err := accept()
	if err != nil {
		return err
	}
	defer client.Close()
	defer keepalive.Ping(client)()
	client.SetReadLimit(devtools.MaxCommand)
	actions := diary.New(func(action deeds.Action) {
		action.Epoch, action.Run = epoch, a.Runs.Latest().ID
		a.deeds.Action(action)
	})
	defer a.Diaries.add(actions)()
	defer actions.End()
	return (&session{a, epoch, client, browser, actions, handedBackAt(a.screen.Lease())}).run(ctx)
}

// A session passes DevTools messages between the bot's client and the browser.
type session struct {
	agent      *Agent
	epoch      uint64
	client     *websocket.Conn
	browser    *devtools.Conn
	diary      *diary.Diary
	handedBack time.Time
}

func (s *session) run(relayed context.Context) error {
	ctx, end := context.WithCancelCause(relayed)
	var commands, events sync.WaitGroup
	commands.Go(func() { end(s.passCommands(ctx)) })
	events.Go(func() { s.passEvents(ctx, end) })
	<-ctx.Done()

	impatient := time.AfterFunc(2*farewellPatience, func() { s.browser.Close() })
	defer impatient.Stop()
	lease := s.agent.screen.Lease()
	// A bot that leaves takes its browser contexts along, unless it has called a person to them.
	left := relayed.Err() == nil && lease.Epoch == s.epoch && s.agent.screen.State().Help == ""
	if !left {
		s.browser.Close()
	}
	code, reason := websocket.CloseGoingAway, context.Cause(ctx).Error()
	if lease.Epoch != s.epoch {
		code, reason = closeHumanHasControl, "human_has_control"
	} else if errors.Is(context.Cause(ctx), errRefused) {
		code = websocket.ClosePolicyViolation
	}
	farewell := websocket.FormatCloseMessage(code, strings.ToValidUTF8(reason[:min(len(reason), maxCloseReason)], ""))
	_ = s.client.WriteControl(websocket.CloseMessage, farewell, time.Now().Add(farewellPatience)) // it may have gone
	s.client.Close()
	commands.Wait()
	if left {
		_ = s.browser.Leave() // so may the browser
	}
	events.Wait()
	return context.Cause(ctx)
}

func (s *session) passCommands(ctx context.Context) error {
	for {
		_, message, err := s.client.ReadMessage()
		if err != nil {
			return err
		}
		command, err := admit(message)
		if err != nil {
			return err
		}
		s.diary.Command(command, func(question *devtools.Command) {
			if s.fence(ctx) == nil {
				_ = s.browser.Write(question.Encode()) // if it fails, so does the command
			}
		})
		if err := s.fence(ctx); err != nil {
			return err
		}
		s.note(command)
		if err := s.browser.Write(command.Encode()); err != nil {
			return errBrowserClosed
		}
	}
}

// passEvents reads on after the client has gone, until the browser's side has heard of that and hung up.
func (s *session) passEvents(ctx context.Context, end context.CancelCauseFunc) {
	for {
		message, err := s.browser.Read()
		if err != nil {
			end(errBrowserClosed)
			return
		}
		if err = s.fence(ctx); err == nil && !s.diary.Message(message) && !loggedBefore(message, s.handedBack) {
			err = s.client.WriteMessage(websocket.TextMessage, message)
		}
		if err != nil {
			end(err)
		}
	}
}

// fence rereads the lease between taking a message and passing it on, since another process may have taken over.
func (s *session) fence(ctx context.Context) error {
	if ctx.Err() == nil && s.agent.screen.Lease().Epoch != s.epoch {
		return relay.ErrHumanHasControl
	}
	return context.Cause(ctx)
}

var (
	errBrowserClosed = errors.New("the browser has closed; connect again to start it")
	errRefused       = errors.New("command refused")
)

// outlasting are the methods that give something in the browser a DevTools session of its own.
var outlasting = map[string]bool{"Target.exposeDevToolsProtocol": true, "Extensions.loadUnpacked": true}

// admit reads a command, and returns an error if the browser must not get it.
func admit(message []byte) (*devtools.Command, error) {
	command, err := devtools.ParseCommand(message)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errRefused, err)
	}
	if method := command.Innermost().Method; outlasting[method] {
		return nil, fmt.Errorf("%w: %s opens a session that would outlast a takeover", errRefused, method)
	}
	return command, nil
}

// actingCommands are the methods, with the type of event if they have one, that count as an action of the bot.
var actingCommands = map[[2]string]bool{
	{"Page.navigate"}: true, {"Page.navigateToHistoryEntry"}: true, {"Page.reload"}: true, {"Target.createTarget"}: true,
	{"Input.insertText"}: true, {"Input.dispatchKeyEvent", "keyDown"}: true, {"Input.dispatchKeyEvent", "rawKeyDown"}: true,
	{"Input.dispatchMouseEvent", "mousePressed"}: true, {"Input.dispatchMouseEvent", "mouseWheel"}: true,
	{"Input.dispatchTouchEvent", "touchStart"}: true,
}

func (s *session) note(command *devtools.Command) {
	s.agent.desktop.Touch()
	if command = command.Innermost(); actingCommands[[2]string{command.Method, command.Text("type")}] {
		s.agent.Runs.note("")
		s.agent.browser.follower.botActs(s.epoch)
		s.agent.screen.Analytics().NoteAction()
		if !strings.HasPrefix(command.Method, "Input.") {
			s.agent.browser.navigated.Store(true)
		}
	}
}
