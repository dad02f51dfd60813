package agent

import (
	"context"
	"encoding/json"
	"time"

	"github.com/gorilla/websocket"

	"github.com/screenrelay/screenrelay/internal/desktop/chromium"
	"github.com/screenrelay/screenrelay/internal/screens"
)

// tabPatience bounds awaitTabs, since a tab may be hung or its site silent.
const tabPatience = 5 * time.Second

// dialBrowser opens a DevTools session with the screen's browser, which it starts if need be.
func dialBrowser(ctx context.Context, screen *screens.Screen) (*websocket.Conn, error) {
	conn, path, err := screen.DialDevTools(ctx)
	if err != nil {
		return nil, err
	}
	return chromium.Handshake(ctx, conn, path)
}

// awaitTabs waits until every tab has its first document. Chromium may never tell a session that attaches earlier of that
// navigation, and Playwright's connectOverCDP then hangs. It asks in a session of its own, so that no client gets a late answer.
func awaitTabs(ctx context.Context, screen *screens.Screen) error {
	browser, err := dialBrowser(ctx, screen)
	if err != nil {
		return err
	}
	defer browser.Close()
	patience, cancel := context.WithTimeout(ctx, tabPatience)
	defer cancel()
	defer context.AfterFunc(patience, func() { browser.Close() })()
	for patience.Err() == nil && !tabsHaveDocuments(browser) {
		time.Sleep(20 * time.Millisecond)
	}
	return context.Cause(ctx)
}

func tabsHaveDocuments(browser *websocket.Conn) bool {
	var tabs struct{ TargetInfos []struct{ TargetID string } }
	if !ask(browser, "", "Target.getTargets", map[string]any{"filter": []any{map[string]string{"type": "page"}}}, &tabs) {
		return false
	}
	for _, tab := range tabs.TargetInfos {
		var attached struct{ SessionID string }
		var page struct {
			FrameTree struct{ Frame struct{ URL string } }
		}
		if !ask(browser, "", "Target.attachToTarget", map[string]any{"targetId": tab.TargetID, "flatten": true}, &attached) {
			return false
		}
		answered := ask(browser, attached.SessionID, "Page.getFrameTree", struct{}{}, &page)
		ask(browser, "", "Target.detachFromTarget", map[string]string{"sessionId": attached.SessionID}, &struct{}{})
		if url := page.FrameTree.Frame.URL; !answered || url == "" || url == ":" {
			return false
		}
	}
	return len(tabs.TargetInfos) > 0 // the port opens before the first window
}

// ask sends one command, to the browser or an attached target, and reports whether it succeeded.
func ask(browser *websocket.Conn, session, method string, params, result any) bool {
	command := struct {
		ID      int    `json:"id"`
		Session string `json:"sessionId,omitempty"`
		Method  string `json:"method"`
		Params  any    `json:"params"`
	}{ownID, session, method, params}
	if browser.WriteJSON(command) != nil {
		return false
	}
	for {
		var answer struct {
			ID     int
			Result json.RawMessage
		}
		if browser.ReadJSON(&answer) != nil {
			return false
		}
		if answer.ID == ownID {
			return json.Unmarshal(answer.Result, result) == nil
		}
	}
}
