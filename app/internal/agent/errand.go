package agent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/screenrelay/screenrelay/app/internal/devtools"
	"github.com/screenrelay/screenrelay/relay"
)

// An errand is a short DevTools session of the relay's own, on the bot's behalf. One goroutine uses it.
type errand struct {
	conn     *devtools.Conn
	screen   *relay.Screen
	epoch    uint64
	messages chan devtools.Message // closed when the browser hangs up
	lastID   int64
	onEvent  func(devtools.Message) error // may be nil; an error ends the wait that is under way
}

// beginErrand starts the browser if need be.
func (b *browser) beginErrand(ctx context.Context, epoch uint64) (*errand, error) {
	conn, err := b.dial(ctx, epoch)
	if err != nil {
		return nil, err
	}
	return b.errandOn(conn, epoch), nil
}

// errandIfRunning fails with devtools.ErrNoHub rather than start the browser.
func (b *browser) errandIfRunning(ctx context.Context, epoch uint64) (*errand, error) {
	conn, err := b.open(ctx, epoch, b.desktop.DialHub)
	if err != nil {
		return nil, err
	}
	return b.errandOn(conn, epoch), nil
}

func (b *browser) errandOn(conn *devtools.Conn, epoch uint64) *errand {
	e := &errand{conn: conn, screen: b.screen, epoch: epoch, messages: make(chan devtools.Message)}
	go func() {
		defer close(e.messages)
		for {
			var m devtools.Message
			if text, err := conn.Read(); err != nil || json.Unmarshal(text, &m) != nil {
				return
			}
			e.messages <- m
		}
	}()
	return e
}

func (e *errand) end() {
	e.conn.Close()
	for range e.messages { //nolint:revive // until the reader has ended
	}
}

type params = map[string]any

// send gives a command to the browser, or to the target of a session, and does not wait for the answer.
func (e *errand) send(session, method string, with params) error {
	if e.screen.Lease().Epoch != e.epoch {
		return relay.ErrHumanHasControl
	}
	e.lastID++
	command := devtools.NewCommand(method, with)
	command.ID, command.Session = e.lastID, session
	if e.conn.Write(command.Encode()) != nil {
		return devtools.ErrHungUp
	}
	return nil
}

// call is send, and waits for the answer. The result may be nil.
func (e *errand) call(ctx context.Context, session, method string, with params, result any) error {
	if err := e.send(session, method, with); err != nil {
		return err
	}
	answer, err := e.await(ctx, func(m devtools.Message) bool { return m.ID == e.lastID })
	if err != nil {
		return err
	}
	return decode(answer, result)
}

func decode(answer devtools.Message, result any) error {
	switch {
	case answer.Error != nil:
		var refused commandError
		_ = json.Unmarshal(answer.Error, &refused) // the protocol fixes its form
		return refused
	case result == nil:
		return nil
	}
	return json.Unmarshal(answer.Result, result)
}

func (e *errand) await(ctx context.Context, wanted func(devtools.Message) bool) (devtools.Message, error) {
	for {
		select {
		case <-ctx.Done():
			return devtools.Message{}, context.Cause(ctx)
		case m, open := <-e.messages:
			switch {
			case !open:
				return m, devtools.ErrHungUp
			case wanted(m):
				return m, nil
			case m.Method != "" && e.onEvent != nil:
				if err := e.onEvent(m); err != nil {
					return m, err
				}
			}
		}
	}
}

func (e *errand) attach(ctx context.Context, target string) (session string, err error) {
	var attached struct{ SessionID string }
	err = e.call(ctx, "", "Target.attachToTarget", params{"targetId": target, "flatten": true}, &attached)
	return attached.SessionID, err
}

// commandError is the browser's or the hub's refusal of a command.
type commandError struct {
	Code    int
	Message string
}

func (c commandError) Error() string {
	if kind := c.Unwrap(); kind != nil {
		return fmt.Sprintf("%v: %s", kind, c.Message)
	}
	return c.Message
}

func (c commandError) Unwrap() error {
	return map[int]error{devtools.CodeDialog: ErrDialogOpen, devtools.CodeStuck: ErrTabStuck}[c.Code]
}

func isRefusal(err error) bool {
	_, refused := errors.AsType[commandError](err)
	return refused
}
