package devtools

import (
	"encoding/json"
	"errors"
	"io"
	"math"
	"net"
	"regexp"
	"strconv"
	"sync"
	"time"
)

// Hub holds the one connection to a browser. Each client gets a browser session of its own within it, from
// Target.attachToBrowserTarget, and Chromium keeps those apart as it does separate connections.
type Hub struct {
	browser  Transport
	launched time.Time

	mu       sync.Mutex
	changed  sync.Cond // after each message from the browser
	out      *outbox   // nil once the browser has gone
	lastID   int64
	calls    map[int64]*call
	sessions map[string]*session
	clients  map[*client]bool // until their last session is detached
	own      *session         // the connection itself, in which no client may speak
	kept     []string         // browser contexts that have outlasted their clients, oldest first

	tabs     map[string]*tab // by target
	previews map[string]bool // the targets that are print previews
	joined   bool            // the tabs that the browser had at first are known
	botsTurn bool            // a client has sent a command since the last call of Settle

	news        newsDesk
	departures  map[string]departure // of each frame that is navigating
	opened      map[string]time.Time // when each frame's tab was, at the earliest
	prerendered map[string]bool      // the targets that are pages loaded in advance
}

// A call is a command that the browser has yet to answer.
type call struct {
	session  *session
	method   string
	answered func(Message) // may be nil
}

// NewHub takes the connection over. launched is when the browser was, or zero if that is unknown.
func NewHub(browser Transport, launched time.Time) *Hub {
	h := &Hub{
		browser: browser, launched: launched, out: newOutbox(browser), own: newSession(nil, nil),
		calls: map[int64]*call{}, sessions: map[string]*session{}, clients: map[*client]bool{},
		tabs: map[string]*tab{}, previews: map[string]bool{},
		news: newsDesk{readers: map[*outbox]time.Time{}}, prerendered: map[string]bool{},
		departures: map[string]departure{}, opened: map[string]time.Time{},
	}
	h.changed.L = &h.mu
	return h
}

// Run returns when the browser has closed the connection. Once the browser has first answered it calls listen, and
// serves whoever connects.
func (h *Hub) Run(listen func() (net.Listener, error)) (err error) {
	var listener net.Listener
	h.locked(func() {
		h.watchTabs()
		h.send(h.own, NewCommand("Browser.getVersion", nil), func(Message) {
			if listener, err = listen(); err == nil { // if not, a person can still use the browser
				go h.acceptAll(listener)
			}
		})
	})
	for {
		text, err := h.browser.Read()
		var m Message
		if errors.Is(err, errTooLarge) {
			m = tooLarge(text)
		} else if err != nil {
			break
		} else if json.Unmarshal(text, &m) != nil {
			continue
		}
		h.locked(func() { h.receive(m) })
	}
	if listener != nil {
		listener.Close() // first, so that a client that comes straight back starts a new browser
	}
	h.locked(func() {
		h.out.close()
		h.out = nil
		for c := range h.clients {
			c.hangUp()
		}
		clear(h.clients)
		for reader := range h.news.readers {
			reader.to.Close()
		}
	})
	return err
}

func (h *Hub) acceptAll(listener net.Listener) {
	for {
		switch conn, err := listener.Accept(); {
		case err == nil:
			go h.serve(conn)
		case errors.Is(err, net.ErrClosed):
			return
		default:
			time.Sleep(100 * time.Millisecond) // until a descriptor is free
		}
	}
}

var answerStart = regexp.MustCompile(`^\{"id":(\d+),`)

// tooLarge stands in for a message that was dropped, so that no page can end the browser with one.
func tooLarge(start []byte) Message {
	m := refusal(codeRefused, errTooLarge.Error())
	if id := answerStart.FindSubmatch(start); id != nil {
		m.ID, _ = strconv.ParseInt(string(id[1]), 10, 64)
	}
	return m
}

func (h *Hub) locked(f func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	f()
	h.changed.Broadcast()
}

// after calls f under the lock, once some time has passed.
func (h *Hub) after(d time.Duration, f func()) *time.Timer {
	return time.AfterFunc(d, func() { h.locked(f) })
}

// send gives the command an id of the hub's, and returns that.
func (h *Hub) send(s *session, command *Command, answered func(Message)) int64 {
	for ok := false; !ok; ok = h.calls[h.lastID] == nil {
		h.lastID = h.lastID%math.MaxInt32 + 1
	}
	numbered := Command{ID: h.lastID, Session: s.id, Method: command.Method, Params: command.Params}
	h.calls[numbered.ID], s.calls[numbered.ID] = &call{s, command.Method, answered}, true
	if h.out != nil {
		h.out.put(numbered.Encode())
	}
	return numbered.ID
}

func (h *Hub) receive(m Message) {
	s := h.sessions[m.SessionID]
	if m.Method == "" {
		s = h.answer(m)
	} else {
		h.notify(s, m)
	}
	if s != nil && s.client != nil {
		h.advance(s)
		h.detachQuiet(s.client)
	}
}

// answer ends a call, and returns its session.
func (h *Hub) answer(m Message) *session {
	c := h.calls[m.ID]
	if c == nil {
		return nil
	}
	delete(h.calls, m.ID)
	delete(c.session.calls, m.ID)
	c.session.noteAnswer(m.ID)
	if c.answered != nil {
		c.answered(m)
	}
	return c.session
}

// notify passes on an event of a session, which is nil unless it is a client's.
func (h *Hub) notify(s *session, m Message) {
	if s != nil {
		h.deliver(s, m)
	} else {
		h.observe(m)
	}
	switch {
	case m.Method == "Target.detachedFromTarget":
		if gone := h.sessions[detailsOf(m.Params).SessionID]; gone != nil {
			h.followDetached(gone)
			h.forget(gone)
		}
	case s == nil:
	case m.Method == "Target.attachedToTarget":
		h.attached(s, detailsOf(m.Params))
	case m.Method == "Inspector.targetCrashed":
		s.crashed = true
	case m.Method == "Inspector.targetReloadedAfterCrash":
		s.crashed = false
	}
}

// serve answers one caller of [Open], [Settle] or [Follow], and returns when it has gone.
func (h *Hub) serve(stream io.ReadWriteCloser) {
	defer stream.Close()
	conn := NewConn(stream)
	var greeting hello
	if text, err := conn.Read(); err != nil || json.Unmarshal(text, &greeting) != nil {
		return
	}
	if greeting.Follow != nil {
		h.serveNews(conn, time.Now().Add(-*greeting.Follow))
		return
	}
	if greeting.Settle {
		h.settle(greeting.Caller)
		_ = conn.Write([]byte(Version)) // it may have given up
		return
	}
	c := newClient(greeting.Caller)
	c.out = newOutbox(conn)
	h.locked(func() {
		h.join(c, NewCommand("Target.attachToBrowserTarget", nil), func() { h.post(c, []byte(Version)) })
	})
	defer h.locked(func() { h.end(c) })
	for {
		text, err := conn.Read()
		if err != nil {
			return
		}
		if len(text) == 0 {
			h.locked(func() { h.disposeContexts(c) })
			return
		}
		command, err := ParseCommand(text)
		if err != nil {
			return // the relay passes on no such thing
		}
		h.locked(func() { h.accept(c, command) })
	}
}
