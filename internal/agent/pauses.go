package agent

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/gorilla/websocket"
)

// ownID numbers the relay's own commands, far beyond a client's.
const ownID = 2_147_483_000

var ownAnswer = fmt.Appendf(nil, `{"id":%d,`, ownID)

// pauses undoes a session's waitForDebuggerOnStart. When a session leaves, Chromium lets a popup's navigation go on,
// but keeps its script, and so its opener's, waiting for good.
type pauses struct {
	asked   bool          // written only while commands pass
	settled chan struct{} // closed once no more targets will be paused
	settle  func()

	mu       sync.Mutex
	attached map[string]bool // by session id
}

func newPauses() *pauses {
	settled := make(chan struct{})
	return &pauses{settled: settled, settle: sync.OnceFunc(func() { close(settled) }), attached: map[string]bool{}}
}

func (p *pauses) noteEvent(message []byte) {
	if bytes.HasPrefix(message, ownAnswer) {
		p.settle()
	}
	if !bytes.HasPrefix(message, []byte(`{"method":"Target.`)) {
		return
	}
	var event struct {
		Method string
		Params struct{ SessionID string }
	}
	_ = json.Unmarshal(message, &event) // the browser's own
	p.mu.Lock()
	defer p.mu.Unlock()
	switch event.Method {
	case "Target.attachedToTarget":
		p.attached[event.Params.SessionID] = true
	case "Target.detachedFromTarget":
		delete(p.attached, event.Params.SessionID)
	}
}

// end has the browser pause no more, and resumes every target. Closing the connection cuts it short.
func (p *pauses) end(browser *websocket.Conn) {
	if !p.asked {
		return
	}
	p.resume(browser) // at once, in case the answer is late
	if browser.WriteJSON(map[string]any{
		"id": ownID, "method": "Target.setAutoAttach",
		"params": map[string]bool{"autoAttach": true, "waitForDebuggerOnStart": false, "flatten": true},
	}) == nil {
		<-p.settled
		p.resume(browser)
	}
}

func (p *pauses) resume(browser *websocket.Conn) {
	p.mu.Lock()
	sessions := slices.Collect(maps.Keys(p.attached))
	clear(p.attached)
	p.mu.Unlock()
	for _, session := range sessions {
		_ = browser.WriteJSON(map[string]any{"id": ownID + 1, "sessionId": session, "method": "Runtime.runIfWaitingForDebugger"}) // it may have gone
	}
}
