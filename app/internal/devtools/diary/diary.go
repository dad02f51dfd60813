// Package diary makes out a bot's actions in the messages of its DevTools connection: one click for a move, a press and
// a release, and one typing for a run of keys.
package diary

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/screenrelay/screenrelay/app/internal/devtools"
	"github.com/screenrelay/screenrelay/app/internal/history/deeds"
)

const (
	// answerPatience is how long an action that is over waits for its answers. One behind a dialog may get none.
	answerPatience = 35 * time.Second
	// placePatience is how long one that has its answers waits to learn where its page is. Later actions wait behind it.
	placePatience = 5 * time.Second
	// maxPending is how many actions may wait. Beyond that the oldest is noted as it is.
	maxPending = 256
	// longestRun ends an action that the bot keeps adding to.
	longestRun = 30 * time.Second
)

// A Diary follows one connection. It is safe for concurrent use.
type Diary struct {
	note func(deeds.Action)

	mu      sync.Mutex
	pending []*entry // oldest first
	open    *entry   // the one that more commands may still belong to
	awaited map[call]func(devtools.Message)
	pages   pages
	scripts scripts
	lastOwn int64
	ended   bool
}

// A call names a command that has yet to be answered.
type call struct {
	session string
	id      int64
}

// An entry is an action that has yet to be noted.
type entry struct {
	deeds.Action
	session    string
	unanswered int // of the bot's commands
	unplaced   bool
	overdue    bool
	noted      chan struct{}
	timer      *time.Timer
	due        time.Time // of the timer, which may have fired just as it was set anew

	stroke stroke
	view   *view // nil if it is not known where its page is
}

func (e *entry) wait(d time.Duration) {
	e.due = time.Now().Add(d)
	e.timer.Reset(d)
}

// New returns a diary that gives each action to note, soon after it has ended.
func New(note func(deeds.Action)) *Diary {
	return &Diary{note: note, awaited: map[call]func(devtools.Message){}, pages: newPages(), scripts: newScripts(), lastOwn: firstOwnID}
}

// Command takes each of the bot's commands before the browser gets it. It uses ask to send questions of its own ahead of
// that, and may wait a moment for the answers.
func (d *Diary) Command(c *devtools.Command, ask func(*devtools.Command)) {
	var questions []*devtools.Command
	var answered <-chan struct{}
	d.locked(func() {
		answered = d.followEmulation(c)
		d.read(c)
		questions, d.pages.questions = d.pages.questions, nil
	})
	for _, question := range questions {
		ask(question)
	}
	if answered != nil {
		select {
		case <-answered:
		case <-time.After(emulationPatience):
		}
	}
}

// Message takes each message from the browser, and reports whether it answers a question of the diary's, and so is not for the bot.
func (d *Diary) Message(text []byte) (own bool) {
	if rest, isAnswer := bytes.CutPrefix(text, []byte(`{"id":`)); isAnswer {
		digits, _, _ := bytes.Cut(rest, []byte(","))
		id, _ := strconv.ParseInt(string(digits), 10, 64) // the hub has written it
		d.locked(func() { own = d.answer(call{sessionOf(text), id}, text) && id < firstOwnID })
		return own
	}
	method, _, _ := bytes.Cut(bytes.TrimPrefix(text, []byte(`{"method":"`)), []byte(`"`))
	if hear := heard[string(method)]; hear != nil {
		var e event
		_ = json.Unmarshal(text, &e) // what it lacks stays unknown
		d.locked(func() { hear(d, e) })
	}
	return false
}

// sessionOf reads the field that the hub writes last, so that a picture's megabytes need no parsing.
func sessionOf(text []byte) string {
	const field = `,"sessionId":"`
	text, named := bytes.CutSuffix(text, []byte(`"}`))
	if start := bytes.LastIndex(text, []byte(field)); named && start >= 0 {
		return string(text[start+len(field):])
	}
	return ""
}

func (d *Diary) answer(to call, text []byte) (awaited bool) {
	hear, awaited := d.awaited[to]
	if delete(d.awaited, to); awaited {
		var m devtools.Message
		if len(text) < maxRead {
			_ = json.Unmarshal(text, &m) // the hub has written it
		}
		hear(m)
	}
	return awaited
}

// maxRead is in bytes. A longer answer is a picture or a script's result, and no error.
const maxRead = 1 << 20

// LongestGap is how long an action that the browser has answered waits for a command that would continue it.
const LongestGap = max(keyGap, clickGap, scriptGap)

// Answered returns, for each action that the browser has answered and that is yet to be noted, a channel that closes then.
func (d *Diary) Answered() (noted []<-chan struct{}) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, e := range d.pending {
		if e.unanswered == 0 && !e.stroke.held {
			noted = append(noted, e.noted)
		}
	}
	return noted
}

var errCutShort = errors.New("the connection ended before the browser answered")

// End notes what is left, once the connection has ended.
func (d *Diary) End() {
	d.locked(func() {
		d.ended, d.open = true, nil
		for _, e := range d.pending {
			if e.unanswered > 0 && e.Err == nil && e.Name != "close_browser" {
				e.Err = errCutShort
			}
		}
	})
}

// locked makes a change, and then notes the actions that are complete.
func (d *Diary) locked(change func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	change()
	excess, heldUp := len(d.pending)-maxPending, false
	d.pending = slices.DeleteFunc(d.pending, func(e *entry) bool {
		excess--
		mayWait := !e.overdue && !d.ended && excess < 0
		switch {
		case e == d.open, mayWait && e.unanswered > 0:
			return false
		case mayWait && e.unplaced:
			if heldUp = true; time.Until(e.due) > placePatience {
				e.wait(placePatience)
			}
			return false
		case mayWait && heldUp:
			return false
		}
		e.timer.Stop()
		e.At, e.From = e.view.onScreen(e.stroke.at), e.view.onScreen(e.stroke.draggedFrom())
		d.note(e.Action)
		close(e.noted)
		return true
	})
}

// begin adds an action, to which the commands of the next while may belong.
func (d *Diary) begin(c *devtools.Command, action deeds.Action, while time.Duration) *entry {
	d.close()
	action.Via, action.Since = deeds.DevTools, time.Now()
	e := &entry{Action: action, session: c.Session, noted: make(chan struct{})}
	e.timer = time.AfterFunc(while, func() {
		d.locked(func() {
			switch {
			case time.Now().Before(e.due):
			case e == d.open:
				d.close()
			default:
				e.overdue = true
			}
		})
	})
	d.pending, d.open = append(d.pending, e), e
	d.scripts.noteAction(action)
	d.extend(c, while)
	return e
}

// extend adds a command to the open action.
func (d *Diary) extend(c *devtools.Command, while time.Duration) {
	e, id := d.open, call{c.Session, c.ID}
	if d.awaited[id] == nil { // a client may use one id for all
		e.unanswered++
		d.awaited[id] = func(m devtools.Message) {
			if e.unanswered--; e.Err == nil {
				e.Err = failureOf(m)
			}
		}
	}
	if e.wait(while); while == 0 || time.Since(e.Since) > longestRun {
		d.close()
	}
}

// continues reports whether a command may belong to the open action, which has one of those names.
func (d *Diary) continues(c *devtools.Command, names ...string) bool {
	return d.open != nil && d.open.session == c.Session && slices.Contains(names, d.open.Name)
}

func (d *Diary) close() {
	if d.open != nil {
		d.open.wait(answerPatience)
		d.open = nil
	}
}

// failureOf leaves out what a script threw and what a dialog says, which may be anyone's text.
func failureOf(m devtools.Message) error {
	var refusal struct {
		Code    int
		Message string
	}
	var result struct {
		ErrorText        string
		IsDownload       bool
		ExceptionDetails *struct{}
	}
	_, _ = json.Unmarshal(m.Error, &refusal), json.Unmarshal(m.Result, &result) // an answer has only one of them
	switch {
	case refusal.Code == devtools.CodeDialog:
		return errors.New("a dialog is in the way")
	case m.Error != nil:
		return errors.New(refusal.Message)
	case result.ErrorText != "" && !result.IsDownload:
		return errors.New(result.ErrorText)
	case result.ExceptionDetails != nil:
		return errors.New("the script threw an exception")
	}
	return nil
}

// An event has the fields that the diary reads in any of those that it hears.
type event struct {
	SessionID string
	Params    struct {
		SessionID          string
		TargetInfo         struct{ TargetID, Type string }
		ExecutionContextID int
		Context            struct {
			ID      int
			AuxData struct{ IsDefault *bool }
		}
	}
}

var heard = map[string]func(*Diary, event){
	"Target.attachedToTarget":           (*Diary).attached,
	"Target.detachedFromTarget":         (*Diary).detached,
	"Runtime.executionContextCreated":   (*Diary).worldCreated,
	"Runtime.executionContextDestroyed": func(d *Diary, e event) { delete(d.scripts.isolated[e.SessionID], e.Params.ExecutionContextID) },
	"Runtime.executionContextsCleared":  func(d *Diary, e event) { delete(d.scripts.isolated, e.SessionID) },
	"Page.frameStartedNavigating":       (*Diary).pageLeaves,
}

// pageLeaves ends a click at once, so that it comes before its navigation in the journal.
func (d *Diary) pageLeaves(event) {
	if d.open != nil && !d.open.stroke.held && d.open.Name != "type" {
		d.close()
	}
}
