// Package deeds is the one way by which the bot's doings enter a screen's journal. It decides what may be kept of them,
// so callers hand over what they have, as it is.
package deeds

import (
	"image"
	"time"
	"unicode/utf8"

	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/relay"
)

// A Via is the interface by which an action came.
type Via string

// The interfaces.
const (
	HTTP     Via = "http"
	MCP      Via = "mcp"
	DevTools Via = "devtools"
)

// An Action is something that the bot has done, or has tried to do.
type Action struct {
	Name  string // one of the program's own words, never the bot's
	Via   Via
	Run   string
	Since time.Time // when it began
	Epoch uint64    // of the lease then
	// Idle says that it changes nothing, as a screenshot does.
	Idle bool

	At, From *image.Point // in the screen's pixels; From is where a drag began
	Text     string       // what it typed
	Keys     string       // chords apart by spaces, such as "ctrl+a H i Enter", in X's names or the DOM's
	URL      string
	File     string // its name
	Err      error
}

// Options are what a Book works with.
type Options struct {
	Add      func(client.Event) // to the journal, without waiting for the disk
	Lease    func() relay.Lease // as its file has it now
	KeepText bool
}

// A Book is one screen's. It is safe for concurrent use.
type Book struct {
	options Options
	repeats repeats
}

// New returns a screen's book.
func New(o Options) *Book { return &Book{options: o} }

// Action notes an action that has just ended.
func (b *Book) Action(a Action) {
	e := client.Event{Type: client.ActionDone, Action: a.Name, Via: string(a.Via), Run: a.Run, Since: client.TimeOf(a.Since)}
	keys, spelt := sortKeys(a.Keys, a.Err == nil)
	e.Keys, e.Length = keys, spelt+utf8.RuneCountInString(a.Text)
	if b.options.KeepText {
		e.Keys, e.Text = a.Keys, a.Text
	}
	e.Coordinate, e.Start, e.URL, e.Name = pair(a.At), pair(a.From), harmlessURL(a.URL), a.File
	if (a.Err != nil || a.Idle) && !b.undisturbed(a.Epoch) {
		// Its own error may tell of what the human did, and the fence discards what it saw.
		e = client.Event{Type: e.Type, Action: e.Action, Via: e.Via, Run: e.Run, Since: e.Since, Error: humanHadControl}
	} else if a.Err != nil {
		e.Error = harmlessError(a.Err.Error(), a.Text, a.Keys)
	}
	if b.repeats.admit(a, e.Error != "") {
		b.options.Add(e)
	}
}

// Navigation notes that a tab came to a page at a time, under that epoch of the lease. Its title may have come later.
func (b *Book) Navigation(epoch uint64, since time.Time, url, title string) {
	if b.undisturbed(epoch) {
		b.options.Add(client.Event{Type: client.Navigation, Since: client.TimeOf(since), URL: harmlessURL(url), Title: harmlessTitle(title, url)})
	}
}

// Download notes a finished download, which began under that epoch of the lease. One without a name may be a
// person's, so its size is left out too.
func (b *Book) Download(epoch uint64, name string, size int64) {
	e := client.Event{Type: client.Download, Name: name}
	if name != "" {
		e.Size = &size
	}
	if b.undisturbed(epoch) {
		b.options.Add(e)
	}
}

// humanHadControl is the error of each action that a takeover refused or cut short. It begins with the API's code.
const humanHadControl = "human_has_control: a human had control of the screen"

// undisturbed reports whether the bot has held control ever since that epoch.
func (b *Book) undisturbed(epoch uint64) bool {
	lease := b.options.Lease()
	return !lease.Human && lease.Epoch == epoch
}

func pair(p *image.Point) []int {
	if p == nil {
		return nil
	}
	return []int{p.X, p.Y}
}
