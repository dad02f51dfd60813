package agent

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/screenrelay/screenrelay/app/internal/devtools"
	"github.com/screenrelay/screenrelay/internal/wait"
	"github.com/screenrelay/screenrelay/relay"
)

// settleRetry is the pause after the browser's hub could not be asked.
const settleRetry = time.Second

// browser connects the bot to the screen's Chromium, and keeps a takeover settling until nothing that the bot sent there
// can still take effect. The browser's hub tracks those commands, since it outlasts the bot's connections and the relay.
type browser struct {
	life     context.Context
	screen   *relay.Screen
	desktop  Desktop
	log      *slog.Logger
	follower *follower
	relayID  string // tells this relay's sessions from an earlier one's

	navigated atomic.Bool // a DevTools client has asked for a page since the bot's last action

	mu        sync.Mutex
	unguarded uint64 // epochs below this already have a settleAfter callback
}

// settleEarlierRelay keeps a takeover settling while commands that came through an earlier relay may still take effect.
func (b *browser) settleEarlierRelay(workers *sync.WaitGroup) {
	if !b.desktop.HasBrowser() {
		return
	}
	lease := b.screen.Lease()
	if lease.Human && lease.Epoch > 0 {
		lease.Epoch-- // which has ended already
	}
	needless := b.settleAfter(lease.Epoch)
	workers.Go(func() { b.settle(0); needless() })
}

func (b *browser) settleAfter(epoch uint64) (stop func()) {
	return b.screen.Bot().AfterEpoch(epoch, func() { b.settle(epoch + 1) })
}

// settle returns once no command of another relay, or from before the epoch, can still take effect.
func (b *browser) settle(epoch uint64) {
	for tries := 0; b.life.Err() == nil; tries++ {
		conn, err := b.desktop.DialHub(b.life)
		if err == nil {
			err = devtools.Settle(b.life, conn, b.caller(epoch))
		}
		if err == nil || errors.Is(err, devtools.ErrNoHub) || errors.Is(err, devtools.ErrVersion) {
			return
		}
		b.log.Debug("cannot ask the browser what the bot left in it", "err", err)
		// The first failure is usually a browser that has just closed, so it needs no pause.
		for pause := tries > 0; pause; {
			pause = wait.For(b.life, settleRetry) == nil && b.desktop.OutOfReach()
		}
	}
}

func (b *browser) caller(epoch uint64) devtools.Caller {
	return devtools.Caller{Screen: b.screen.Name(), Relay: b.relayID, Epoch: epoch}
}

// dial starts the browser if need be. The connection is cut soon after the epoch ends, but the caller must
// check the lease before each message. The context bounds the dialling alone.
func (b *browser) dial(ctx context.Context, epoch uint64) (*devtools.Conn, error) {
	// A page can read the clipboard, so wait, as input does, until a human's is cleared.
	if err := b.screen.Bot().Act(ctx, epoch); err != nil {
		return nil, err
	}
	b.follower.botActs(epoch)
	conn, err := b.open(ctx, epoch, b.desktop.DialDevTools)
	if errors.Is(err, devtools.ErrHungUp) { // it was closing, and a new one can start now
		return b.open(ctx, epoch, b.desktop.DialDevTools)
	}
	return conn, err
}

func (b *browser) open(ctx context.Context, epoch uint64, dial func(context.Context) (net.Conn, error)) (*devtools.Conn, error) {
	conn, err := dial(ctx)
	if err != nil {
		return nil, err
	}
	b.mu.Lock()
	if epoch >= b.unguarded {
		b.unguarded = epoch + 1
		b.settleAfter(epoch)
	}
	b.mu.Unlock()
	return devtools.Open(ctx, conn, b.caller(epoch))
}
