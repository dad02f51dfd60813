package client

import (
	"context"
	"io"
	"net/http"
	"strconv"

	"github.com/screenrelay/screenrelay/relay/activity"
)

// A Screen is the routes below /api/v1/screens/NAME.
type Screen struct {
	client Client
	path   string
	viewer string
}

// As returns the screen as one of its token's viewers has it, such as the one that took over under that name.
func (s Screen) As(viewer string) Screen {
	s.viewer = viewer
	return s
}

// route is the path of a route below the screen's, with the viewer and the parameters of withQuery.
func (s Screen) route(below string, parameters ...string) string {
	return withQuery(s.path+below, append(parameters, "viewer", s.viewer)...)
}

// State returns the screen's state.
func (s Screen) State(ctx context.Context) (State, error) {
	return call[State](ctx, s.client, http.MethodGet, s.route(""), nil)
}

// TakeOver locks the bot out, and gives control to the caller.
func (s Screen) TakeOver(ctx context.Context, request Takeover) (Lease, error) {
	return call[Lease](ctx, s.client, http.MethodPost, s.route("/takeover"), request)
}

// HandBack returns control to the bot.
func (s Screen) HandBack(ctx context.Context, request Handback) (Lease, error) {
	return call[Lease](ctx, s.client, http.MethodPost, s.route("/handback"), request)
}

// Resume gives the holder a token that is good for this takeover alone.
func (s Screen) Resume(ctx context.Context) (ResumeToken, error) {
	return call[ResumeToken](ctx, s.client, http.MethodPost, s.route("/resume"), nil)
}

// Ticket returns what stands for the token in one URL.
func (s Screen) Ticket(ctx context.Context) (Ticket, error) {
	return call[Ticket](ctx, s.client, http.MethodPost, s.route("/ticket"), nil)
}

// Act performs the bot's actions. To capture the screen, send the action "screenshot".
func (s Screen) Act(ctx context.Context, batch Batch) (Outcome, error) {
	return call[Outcome](ctx, s.client, http.MethodPost, s.path+"/actions", batch)
}

// Wait returns once the screen has settled or changed, or the time is up.
func (s Screen) Wait(ctx context.Context, wait Wait) (activity.Outcome, error) {
	return call[activity.Outcome](ctx, s.client, http.MethodPost, s.path+"/wait", wait)
}

// Changes returns where the screen differs from the capture with that id or, given "", from the newest.
func (s Screen) Changes(ctx context.Context, since string) (activity.Changes, error) {
	return call[activity.Changes](ctx, s.client, http.MethodGet, withQuery(s.path+"/changes", "since", since), nil)
}

// Analytics returns what is happening on the screen.
func (s Screen) Analytics(ctx context.Context) (Analytics, error) {
	return call[Analytics](ctx, s.client, http.MethodGet, s.path+"/analytics", nil)
}

// Record returns a recording in the FBS format, which goes on until it is closed or ctx ends.
func (s Screen) Record(ctx context.Context, fps int) (io.ReadCloser, error) {
	return s.client.Open(ctx, http.MethodGet, s.path+"/recording?fps="+strconv.Itoa(fps), nil)
}
