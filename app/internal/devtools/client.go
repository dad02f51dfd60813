package devtools

import (
	"encoding/json"
	"fmt"
)

// What one client may have unanswered. It is refused more, and not held up, since the command that would get the
// rest answered may be its next.
const (
	maxUnanswered      = 1 << 15
	maxUnansweredBytes = 128 << 20
)

var (
	errBacklog = refusal(codeRefused, fmt.Sprintf("screenrelay holds at most %d unanswered commands or %d MiB for a connection; wait for answers",
		maxUnanswered, maxUnansweredBytes>>20))
	errOversize = refusal(codeRefused, fmt.Sprintf("a command may have at most %d MiB", MaxCommand>>20))
)

// A client is one connection to the hub, and what remains of it afterwards.
type client struct {
	caller Caller
	out    *outbox  // nil once it has ended
	root   *session // its id is empty until the browser has attached it

	unanswered, unansweredBytes int
	contexts                    []string // browser contexts that are to end with it
}

func newClient(caller Caller) *client {
	c := &client{caller: caller}
	c.root = newSession(c, nil)
	return c
}

func (c *client) ended() bool { return c.out == nil }

func (c *client) hangUp() {
	if !c.ended() {
		c.out.close()
		c.out = nil
	}
}

// A session is a client's attachment to one target: the browser, a page, a frame or a worker.
type session struct {
	id           string
	target, kind string
	client       *client
	parent       *session
	children     map[*session]bool
	calls        map[int64]bool

	wrapped  bool // its client speaks to it through Target.sendMessageToTarget
	paused   bool // it began by waiting for its client
	pausing  bool // it has the browser pause each new page
	crashed  bool
	newcomer bool // its tab has answered nothing since it began

	held    []request        // commands that the browser has not been given yet
	due     map[int64]effect // commands that it has been given, and that can still take effect
	leaving int              // how many of the held commands would close a dialog
	probing bool
}

// A request is a client's command, and what to do with the answer.
type request struct {
	*Command
	answered func(Message)
}

func newSession(c *client, parent *session) *session {
	return &session{client: c, parent: parent, children: map[*session]bool{}, calls: map[int64]bool{}, due: map[int64]effect{}}
}

// join gives a client its root session, by a command that attaches one.
func (h *Hub) join(c *client, attach *Command, joined func()) {
	if h.out == nil {
		c.hangUp()
		return
	}
	h.clients[c] = true
	h.send(h.own, attach, func(m Message) {
		if c.root.id = detailsOf(m.Result).SessionID; c.root.id == "" {
			h.forget(c.root)
			return
		}
		h.sessions[c.root.id] = c.root
		joined()
		h.detachQuiet(c)
	})
}

func (h *Hub) attached(parent *session, d details) {
	s := newSession(parent.client, parent)
	s.id, s.target, s.kind, s.paused = d.SessionID, d.TargetInfo.TargetID, d.TargetInfo.Type, d.WaitingForDebugger
	h.sessions[s.id], parent.children[s] = s, true
	if s.client.ended() {
		h.release(s)
	} else {
		h.welcome(s)
	}
}

// forget drops a session that is detached, with those attached through it, and fails their commands.
func (h *Hub) forget(s *session) {
	for child := range s.children {
		h.forget(child)
	}
	delete(h.sessions, s.id)
	h.failCalls(s)
	for _, r := range s.held {
		r.answered(noSession)
	}
	s.held = nil
	clear(s.due)
	if s.parent != nil {
		delete(s.parent.children, s)
		return
	}
	s.client.hangUp()
	delete(h.clients, s.client)
}

func (h *Hub) failCalls(s *session) {
	for id := range s.calls {
		failed := noSession
		failed.ID = id
		h.answer(failed)
	}
}

// accept takes a command from a client's connection.
func (h *Hub) accept(c *client, command *Command) {
	switch s := h.sessions[command.Session]; {
	case c.ended() || c.root.id == "":
	case command.Session == "":
		h.take(c.root, command)
	case s != nil && s.client == c && s != c.root:
		s.wrapped = false
		h.take(s, command)
	default:
		h.reply(c.root, command.ID, noSession)
	}
}

func (h *Hub) take(s *session, command *Command) {
	c, id, size := s.client, command.ID, len(command.Method)
	for name, value := range command.Params {
		size += len(encode(name)) + len(value) + len(":,")
	}
	switch obstacle, blocked := h.obstacle(s, command); {
	case command.Wrapped != nil:
		h.unwrap(s, command)
		return
	case blocked:
		h.reply(s, id, obstacle)
		return
	case size > MaxCommand:
		h.reply(s, id, errOversize)
		return
	case gestureSeconds(command) > maxGesture:
		h.reply(s, id, errLongGesture)
		return
	case c.unanswered == maxUnanswered || c.unansweredBytes+size > maxUnansweredBytes:
		h.reply(s, id, errBacklog)
		return
	}
	h.botsTurn = true
	if t := h.tabs[s.target]; t != nil && navigates(command) {
		t.sent = true
	}
	switch command.Method {
	case "Target.attachToTarget", "Target.setAutoAttach":
		command.set("flatten", true) // the hub does the wrapping, so that it sees every command and answer
	}
	if (s == c.root || s.kind == "browser") && command.isSet("waitForDebuggerOnStart") {
		s.pausing = true
	}
	noteContext := h.watchContexts(c, command)
	c.unanswered, c.unansweredBytes = c.unanswered+1, c.unansweredBytes+size
	h.enqueue(s, request{command, func(m Message) {
		c.unanswered, c.unansweredBytes = c.unanswered-1, c.unansweredBytes-size
		noteContext(m)
		h.reply(s, id, m)
	}})
}

// unwrap does the work of Target.sendMessageToTarget.
func (h *Hub) unwrap(parent *session, command *Command) {
	id, target := command.Text("sessionId"), command.Text("targetId")
	for s := range parent.children {
		if s.id == id || id == "" && s.target == target {
			h.reply(parent, command.ID, Message{Result: json.RawMessage("{}")})
			s.wrapped = true
			h.take(s, command.Wrapped)
			return
		}
	}
	h.reply(parent, command.ID, noSession)
}

func (h *Hub) reply(s *session, id int64, m Message) {
	m.ID = id
	h.deliver(s, m)
}

func (h *Hub) deliver(s *session, m Message) {
	switch {
	case s.client.ended():
	case s.parent == nil:
		h.post(s.client, m.encode(""))
	case s.wrapped:
		params := map[string]string{"sessionId": s.id, "targetId": s.target, "message": string(m.encode(""))}
		h.deliver(s.parent, Message{Method: "Target.receivedMessageFromTarget", Params: encode(params)})
	default:
		h.post(s.client, m.encode(s.id))
	}
}

// post hangs up on a client that does not read, since all share the browser's one stream. serve then ends it.
func (h *Hub) post(c *client, message []byte) {
	if !c.ended() && c.out.put(message) > maxUnansweredBytes {
		c.out.to.Close()
	}
}
