package devtools

import "time"

// navigationPatience is how long a takeover waits for a site that the bot has asked for, before it stops the loading.
const navigationPatience = 2 * time.Second

func (h *Hub) settle(caller Caller) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.botsTurn = false
	for c := range h.clients {
		if caller.supersedes(c.caller) {
			h.end(c)
		}
	}
	each := func(visit func(*session)) {
		for c := range h.clients {
			if c.ended() && caller.supersedes(c.caller) { // the caller may be gone, and a later relay's clients have begun
				c.root.walk(visit)
			}
		}
	}
	if caller.Epoch > 0 { // a relay that has only restarted is in no hurry
		defer h.after(navigationPatience, func() { each(h.stopNavigation) }).Stop()
	}
	for {
		settled := true
		each(func(s *session) { settled = settled && (s.quiet() || h.awaitsPerson(s)) })
		if settled {
			return
		}
		h.changed.Wait()
	}
}

// walk visits the sessions attached through s, and then s.
func (s *session) walk(visit func(*session)) {
	for child := range s.children {
		child.walk(visit)
	}
	visit(s)
}

// quiet reports whether nothing that was sent can take effect, provided that the session is detached. Detaching
// drops what Chromium keeps for a crashed page's next life.
func (s *session) quiet() bool {
	return len(s.due) == 0 || s.crashed && s.count(needsPage) == len(s.due)
}

// stopNavigation ends a wait for a site. Chromium keeps a page's commands back while the page is being replaced.
// The load is spared unless input or a script waits for it, since each new popup has a client's setting up behind it.
func (h *Hub) stopNavigation(s *session) {
	if t := h.tabs[s.target]; s.count(isNavigation) > 0 || t != nil && t.botNavigates && s.count(isPaced) > 0 {
		h.send(s, NewCommand("Page.stopLoading", nil), nil)
	}
}

// end cuts a client off, and drops its held commands. Each of its sessions stays until it is quiet, since only
// there can the hub learn that.
func (h *Hub) end(c *client) {
	if c.ended() {
		return
	}
	c.hangUp()
	h.kept, c.contexts = append(h.kept, c.contexts...), nil
	c.root.walk(h.release)
	h.detachQuiet(c)
}

// release lets a target go on without the client that has ended.
func (h *Hub) release(s *session) {
	s.held, s.leaving = nil, 0
	if s.paused {
		h.send(s, NewCommand("Runtime.runIfWaitingForDebugger", nil), nil)
	}
	if s.pausing {
		// A page that is paused as its session goes would wait for good, and so would its opener.
		unpause := NewCommand("Target.setAutoAttach", map[string]any{"autoAttach": true, "waitForDebuggerOnStart": false, "flatten": true})
		h.send(s, unpause, func(Message) { s.pausing = false })
	}
	if s.count(isInput) > 0 {
		// A background tab keeps a wheel or a touch until it is shown. This has it draw, until the session is detached.
		h.send(s, NewCommand("Emulation.setFocusEmulationEnabled", map[string]any{"enabled": true}), nil)
	}
	if !s.quiet() || len(s.children) > 0 {
		h.send(s, NewCommand("Fetch.disable", nil), nil)
		h.send(s, NewCommand("Debugger.disable", nil), nil)
	}
	if !s.quiet() {
		h.probeNow(s)
	}
}

// probeNow probes without waiting for an earlier probe, since a command that has yet to run may begin a navigation,
// behind which a later one would wait.
func (h *Hub) probeNow(s *session) {
	h.send(s, NewCommand("Inspector.enable", nil), nil) // tells of a crash from before the session
	h.probe(s)
}

// detachQuiet detaches those sessions of an ended client whose commands have all taken effect.
func (h *Hub) detachQuiet(c *client) {
	if !c.ended() || h.sessions[c.root.id] == nil {
		return
	}
	c.root.walk(func(s *session) {
		if !s.quiet() || len(s.children) > 0 || s.pausing {
			return
		}
		through := s.parent
		if through == nil {
			through = h.own
		}
		h.send(through, NewCommand("Target.detachFromTarget", map[string]any{"sessionId": s.id}), nil)
		h.forget(s)
	})
}

// followDetached tracks the commands of sessions that were detached before they were quiet, since a busy page still runs
// them. It attaches a new session to probe the page, which fails if the page has closed.
func (h *Hub) followDetached(gone *session) {
	gone.walk(func(s *session) {
		if s.quiet() || s.kind != "page" && s.kind != "iframe" {
			return
		}
		const standIn = 0 // is no call's id
		c := newClient(s.client.caller)
		c.root.target, c.root.due[standIn] = s.target, effect{}
		h.join(c, attachment(s.target), func() {
			h.probeNow(c.root)
		})
	})
}
