package agent

import (
	"context"
	"encoding/json"
	"time"

	"github.com/screenrelay/screenrelay/app/internal/devtools"
)

// tabPatience bounds awaitTabs, since a tab may be hung or its site silent.
const tabPatience = 5 * time.Second

// awaitTabs waits until every tab has its first document. Chromium may never tell a session that attaches earlier of that
// navigation, and Playwright's connectOverCDP then hangs. It asks in a session of its own, so that no client gets a late answer.
func (b *browser) awaitTabs(ctx context.Context, epoch uint64) error {
	browser, err := b.dial(ctx, epoch)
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

func tabsHaveDocuments(browser *devtools.Conn) bool {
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
		answered := ask(browser, attached.SessionID, "Page.getFrameTree", nil, &page)
		ask(browser, "", "Target.detachFromTarget", map[string]any{"sessionId": attached.SessionID}, &struct{}{})
		if url := page.FrameTree.Frame.URL; !answered || url == "" || url == ":" {
			return false
		}
	}
	return len(tabs.TargetInfos) > 0 // the browser answers before the first window
}

// ask sends one command, to the browser or an attached target, and reports whether it succeeded.
func ask(browser *devtools.Conn, session, method string, params map[string]any, result any) bool {
	command := devtools.NewCommand(method, params)
	command.Session = session
	if browser.Write(command.Encode()) != nil {
		return false
	}
	for {
		var m devtools.Message
		if text, err := browser.Read(); err != nil || json.Unmarshal(text, &m) != nil {
			return false
		}
		if m.Method == "" {
			return json.Unmarshal(m.Result, result) == nil
		}
	}
}
