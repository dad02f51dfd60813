// Package agent is the bot's tools on one screen: captures, actions and its browser.
// All of them run behind the screen's fence.
package agent

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"sync"

	"github.com/screenrelay/screenrelay/app/internal/history/deeds"
	"github.com/screenrelay/screenrelay/app/internal/series"
	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/wait"
	"github.com/screenrelay/screenrelay/relay"
	"github.com/screenrelay/screenrelay/relay/activity"
)

// ErrCaptureRequired refuses actions that could only be aimed by a picture from before a takeover.
var ErrCaptureRequired = errors.New("a human has had control since the last capture; capture the screen again before acting")

// Desktop is what the tools need of the desktop that they work on.
type Desktop interface {
	// Use begins each call. It returns once the desktop runs, or says why that does not.
	Use(context.Context) error
	// Touch notes activity within a long call.
	Touch()
	HasBrowser() bool
	// DialDevTools starts the browser if need be, where DialHub fails with devtools.ErrNoHub.
	DialDevTools(context.Context) (net.Conn, error)
	DialHub(context.Context) (net.Conn, error)
	// AwaitHub is DialHub that waits a while for someone to start the browser.
	AwaitHub(context.Context) (net.Conn, error)
	// OutOfReach reports that dialling is known to be in vain for now.
	OutOfReach() bool
}

// Options are what an Agent works with.
type Options struct {
	Screen  *relay.Screen
	Desktop Desktop
	// ClearFiles returns once the desktop has no file that a person put there in private.
	ClearFiles func(context.Context) error
	Deeds      *deeds.Book
	Metrics    series.Set
	Log        *slog.Logger
	Workers    *sync.WaitGroup // counts the agent's goroutines
	// OnRun is called when a new run begins. It must not block.
	OnRun func()
}

// An Agent serves one screen's bot. It is safe for concurrent use.
type Agent struct {
	Runs    Runs
	Diaries Diaries
	// CountRefusal counts a call that was refused with the API's code.
	CountRefusal func(code string)

	life       context.Context
	screen     *relay.Screen
	desktop    Desktop
	browser    browser
	deeds      *deeds.Book
	clearFiles func(context.Context) error
	acting     chan struct{} // full while a batch of actions is under way, so that two never mix their keys
	held       heldKeys

	mu   sync.Mutex
	seen uint64 // the latest epoch under which the bot has captured
}

// New returns an agent whose calls end with life.
func New(life context.Context, o Options) *Agent {
	a := &Agent{life: life, screen: o.Screen, desktop: o.Desktop, deeds: o.Deeds, clearFiles: o.ClearFiles, acting: make(chan struct{}, 1)}
	a.Runs = Runs{onNew: o.OnRun, actions: o.Metrics.Counter("agent_actions_total", "Pointer and keyboard actions of the agent.")}
	a.CountRefusal = o.Metrics.Reasons("agent_refused_total", "Calls of the agent that were refused.",
		"human_has_control", "stale_epoch", "capture_required", "screen_unreachable", "bad_request", "other")
	a.browser = browser{life: life, screen: o.Screen, desktop: o.Desktop, log: o.Log, follower: newFollower(life, o), relayID: rand.Text()}
	a.browser.settleEarlierRelay(o.Workers)
	return a
}

// fenced runs a tool behind the fence, on a desktop that is ready for use. named is the epoch that the caller
// expects, if any. The tool's context ends when control changes, and its result is then discarded.
func fenced[T any](ctx context.Context, a *Agent, named *uint64, tool func(ctx context.Context, epoch uint64) (T, error)) (T, error) {
	var result, none T
	err := a.screen.Bot().Fence(func(epoch uint64) (err error) {
		if named != nil && *named != epoch {
			return fmt.Errorf("%w: the call names epoch %d and the lease is at %d; capture the screen again", relay.ErrStaleEpoch, *named, epoch)
		}
		ctx, cancel := wait.While(ctx, a.life)
		defer cancel()
		defer a.screen.Bot().AfterEpoch(epoch, cancel)()
		if err = a.desktop.Use(ctx); err != nil {
			return err
		}
		if err = a.clearFiles(ctx); err == nil {
			result, err = tool(ctx, epoch)
		}
		return err
	})
	if err != nil {
		return none, err
	}
	return result, nil
}

// Wait returns once the screen has settled or changed, or the time is up.
func (a *Agent) Wait(ctx context.Context, request client.Wait) (activity.Outcome, error) {
	return fenced(ctx, a, request.Epoch, func(ctx context.Context, _ uint64) (activity.Outcome, error) {
		outcome, err := a.screen.Analytics().Wait(ctx, request.Wait)
		return outcome, cmp.Or(context.Cause(ctx), err)
	})
}

// ChangesSince compares the screen with a capture.
func (a *Agent) ChangesSince(ctx context.Context, id string) (activity.Changes, error) {
	return fenced(ctx, a, nil, func(ctx context.Context, _ uint64) (activity.Changes, error) {
		return a.screen.Analytics().ChangesSince(ctx, id)
	})
}

func (a *Agent) noteCapture(epoch uint64) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.seen = max(a.seen, epoch)
}

// hasSeen reports whether the bot has captured under epoch, or no human has ever held the screen.
func (a *Agent) hasSeen(epoch uint64) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.seen == epoch
}

func badInput(format string, args ...any) error {
	return fmt.Errorf("%w: %s", relay.ErrBadInput, fmt.Sprintf(format, args...))
}
