package mcpserver

import (
	"context"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/screenrelay/screenrelay/app/internal/links"
	"github.com/screenrelay/screenrelay/client"
)

// longestHelpWait, in seconds, is within the minute after which most clients give up on a call.
const longestHelpWait = 50.0

var nextSteps = map[client.HelpOutcome]string{
	client.Pending:   "Call wait_for_help again. If the url is new, the earlier link has ended: pass on this one.",
	client.Done:      "Capture the screen, and go on.",
	client.Declined:  "The person could not do it. Read their note, and do not ask the same again.",
	client.Dismissed: "Nobody has said that it is done. Capture the screen to see how things stand.",
}

func (s *server) addHelpTools() {
	addTool(s, &mcp.Tool{
		Name: "state", Annotations: readOnly,
		Description: "The screen's state as JSON: its size, whether it is live, how many people watch, any request for help, and who has " +
			"control (lease.holder is agent or human). It answers even while a human has control.",
	}, state)
	addTool(s, &mcp.Tool{
		Name: "ask_for_help", Annotations: &mcp.ToolAnnotations{DestructiveHint: new(false), IdempotentHint: true},
		Description: "Ask a person to take over the screen, for a login, a CAPTCHA or anything else that you should not do yourself. " +
			"First bring up the page that they need. Say what to do and why, with any amount or account: they may read only this, on a phone. " +
			"Returns at once, with a link for them. Then call wait_for_help.",
	}, askForHelp)
	addTool(s, &mcp.Tool{
		Name: "wait_for_help", Annotations: readOnly,
		Description: fmt.Sprintf("Wait for the end of your request for help, for up to %v seconds. Answers JSON with the person's note and the "+
			"outcome: done, declined, dismissed (ended without an answer), or pending, in which case call it again. "+
			"It works while a human has control.", longestHelpWait),
	}, waitForHelp)
}

func state(ctx context.Context, c caller, _ struct{}) ([]mcp.Content, error) {
	return sayJSON(c.Screen.State(ctx))
}

func askForHelp(ctx context.Context, c caller, in client.HelpRequest) ([]mcp.Content, error) {
	state, err := c.Screen.AskForHelp(ctx, in)
	reach := ""
	if links.Local(state.Help.URL) {
		reach = "It works only on the relay's machine; for a phone, the relay needs public_url. "
	}
	return say("The request is shown to the screen's %d viewers, and goes to its webhooks if it has any. If you can reach the user, give them this link, "+
		"which lets one person take over:\n%s\n%sThen call wait_for_help.", state.Viewers, state.Help.URL, reach), err
}

func waitForHelp(ctx context.Context, c caller, in client.HelpWait) ([]mcp.Content, error) {
	if in.Timeout == nil || *in.Timeout > longestHelpWait {
		in.Timeout = new(longestHelpWait)
	}
	result, err := c.Screen.WaitForHelp(ctx, in)
	return sayJSON(struct {
		client.HelpResult
		Next string `json:"next"`
	}{result, nextSteps[result.Outcome]}, err)
}
