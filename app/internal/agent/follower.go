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
	followRetry, slowestFollowRetry = 250 * time.Millisecond, 8 * time.Second
	// maxDownloads is how many may be under way and still be noted.
	maxDownloads = 1024
)

// A follower notes in the journal where the browser goes and what it downloads, whatever caused that. After a
// takeover it waits for the bot to act, since until then all that happens there follows from what the person did.
type follower struct {
	screen  *relay.Screen
	desktop Desktop
	deeds   *deeds.Book

	downloads map[string]string // the names of those that began in a turn of the bot's, by id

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
	for pause := followRetry; life.Err() == nil; {
		begun, changed := f.begun.Next(), f.screen.Changed()
		f.mu.Lock()
		turn := f.turn
		f.mu.Unlock()
		if turn == nil || !f.lasts(turn) || f.screen.State().Freshness == relay.Offline {
			select {
			case <-life.Done():
			case <-begun:
			case <-changed:
			}
			pause = followRetry
			continue
		}
		ctx, cancel := context.WithCancel(life)
		go func() {
			defer cancel()
			select {
			case <-ctx.Done():
			case <-begun:
			}
		}()
		began := time.Now()
		f.follow(ctx, turn)
		if pause = min(2*pause, slowestFollowRetry); ctx.Err() != nil || time.Since(began) > time.Second {
			pause = followRetry
		}
		_ = wait.For(ctx, pause) // the loop sees its end
		cancel()
	}
}

func (f *follower) lasts(turn *botsTurn) bool {
	lease := f.screen.Lease()
	return !lease.Human && lease.Epoch == turn.epoch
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
		if text, err := conn.Read(); err != nil || json.Unmarshal(text, &news) != nil || !f.lasts(turn) {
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
			f.deeds.Navigation(epoch, news.URL, news.Title)
		}
	case devtools.DownloadBegan:
		if len(f.downloads) == maxDownloads { // most were cancelled, or ended with their browser
			clear(f.downloads)
		}
		f.downloads[news.ID] = news.Name
	case devtools.DownloadDone:
		if name, bots := f.downloads[news.ID]; bots && f.allows(anyTab) {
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
