package agent

import (
	"context"
	"encoding/json"
	"sync"
	"time"

	"github.com/screenrelay/screenrelay/app/internal/devtools"
	"github.com/screenrelay/screenrelay/app/internal/history/deeds"
	"github.com/screenrelay/screenrelay/internal/wait"
	"github.com/screenrelay/screenrelay/relay"
)

const (
	// The pause between two tries to follow the browser doubles from the first to the second while they fail at once.
	followRetry, slowestFollowRetry = 250 * time.Millisecond, 4 * time.Second
	// maxDownloads is how many may be under way and still be noted.
	maxDownloads = 1024
)

// A follower notes in the journal where the browser goes and what it downloads, whatever caused that. After a
// takeover it waits for the bot to act, since until then all that happens there follows from what the person did.
type follower struct {
	screen  *relay.Screen
	desktop Desktop
	deeds   *deeds.Book

	downloads map[string]string // those that began in a turn of the bot's, by id; with their names if they are surely its own

	mu        sync.Mutex
	turn      *botsTurn // nil before the first
	begun     wait.Signal
	allowance allowance
}

// A botsTurn lasts from the bot's first action under an epoch until the end of that.
type botsTurn struct {
	epoch   uint64
	unheard time.Time // what was set going after this is yet to be heard of
}

func (t *botsTurn) lastsUnder(lease relay.Lease) bool { return !lease.Human && lease.Epoch == t.epoch }

func newFollower(life context.Context, o Options) *follower {
	f := &follower{screen: o.Screen, desktop: o.Desktop, deeds: o.Deeds, downloads: map[string]string{}}
	if o.Screen.Lease().Epoch == 0 { // there has been no takeover
		f.botActs(0)
	}
	if o.Desktop.HasBrowser() {
		o.Workers.Go(func() { f.run(life) })
	}
	return f
}

// botActs is called before each action of the bot's, within its fence.
func (f *follower) botActs(epoch uint64) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.allowance = newAllowance(); f.turn == nil || f.turn.epoch < epoch {
		f.turn = &botsTurn{epoch, time.Now()}
		f.begun.Notify()
	}
}

func (f *follower) run(life context.Context) {
	for {
		var turn *botsTurn
		if !f.await(life, func() bool { turn = f.present(); return turn != nil }) {
			return
		}
		ctx, cancel := context.WithCancel(life)
		go func() {
			f.await(ctx, func() bool { return f.present() != turn })
			cancel()
		}()
		for pause := followRetry; ctx.Err() == nil; pause = min(2*pause, slowestFollowRetry) {
			began := time.Now()
			if f.follow(ctx, turn); time.Since(began) > slowestFollowRetry {
				pause = followRetry
			}
			_ = wait.For(ctx, pause) // the loop sees its end
		}
	}
}

// present returns the turn in which to follow the browser now, or nil.
func (f *follower) present() *botsTurn {
	state := f.screen.State()
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.turn == nil || !f.turn.lastsUnder(state.Lease) || state.Freshness == relay.Offline {
		return nil
	}
	return f.turn
}

// await returns once something holds of the present turn, and reports false if ctx has ended instead.
func (f *follower) await(ctx context.Context, holds func() bool) bool {
	for ctx.Err() == nil {
		begun, changed := f.begun.Next(), f.screen.Changed()
		if holds() {
			return true
		}
		select {
		case <-ctx.Done():
		case <-begun:
		case <-changed:
		}
	}
	return false
}

// follow returns when the browser or the turn has ended, or cannot be reached.
func (f *follower) follow(ctx context.Context, turn *botsTurn) {
	stream, err := f.desktop.AwaitHub(ctx)
	if err != nil {
		return
	}
	conn, err := devtools.Follow(ctx, stream, turn.unheard)
	if err != nil {
		return
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	for {
		var news devtools.News
		// The lease is reread after each item, so that it is known to have happened within the turn.
		if text, err := conn.Read(); err != nil || json.Unmarshal(text, &news) != nil || !turn.lastsUnder(f.screen.Lease()) {
			turn.unheard = time.Now()
			return
		}
		f.note(turn.epoch, news)
	}
}

func (f *follower) note(epoch uint64, news devtools.News) {
	switch news.Kind {
	case devtools.Navigated:
		if f.allows(news.ID) {
			f.deeds.Navigation(epoch, time.Now().Add(-news.Age), news.URL, news.Title)
		}
	case devtools.DownloadBegan:
		if len(f.downloads) == maxDownloads { // most were cancelled, or ended with their browser
			clear(f.downloads)
		}
		if news.Doubtful && epoch > 0 { // a person may have asked for it
			news.Name = ""
		}
		f.downloads[news.ID] = news.Name
	case devtools.DownloadDone:
		if name, known := f.downloads[news.ID]; known && f.allows(anyTab) {
			f.deeds.Download(epoch, name, news.Size)
		}
		delete(f.downloads, news.ID)
	}
}

func (f *follower) allows(tab string) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.allowance.take(tab)
}
