// Package api is the relay's HTTP interface, as docs/api.md describes it.
package api

import (
	"cmp"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/screenrelay/screenrelay/app/internal/agent/mcpserver"
	"github.com/screenrelay/screenrelay/app/internal/screens"
	"github.com/screenrelay/screenrelay/app/internal/service"
	"github.com/screenrelay/screenrelay/app/internal/token"
	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/transports"
)

// Options are what the routes serve.
type Options struct {
	Version   string
	Instance  string
	PublicURL string // may be empty
	Screens   *screens.Set
	Service   *service.Service
	Tokens    *token.Authority
	WebRTC    *transports.WebRTC // nil when it is off
	// Monitoring serves /metrics and /debug/pprof/.
	Monitoring http.Handler
	// Health says what keeps the relay from working, in words that anyone may read.
	Health func() error
	Log    *slog.Logger
}

type api struct {
	Options
	tickets token.Tickets
	terms   terms
	streams atomic.Int64 // open event streams
	tools   *mcpserver.Endpoint
	mux     http.Handler // for the tools' own calls
}

// route is one row of the API. Its handler runs only for a caller in one of the
// roles, and only on a screen that the caller's token covers.
type route struct {
	pattern string
	roles   []token.Role
	admit   func(*call) error // finds the caller's grant
	handle  func(*call) error
}

var (
	anyone      = []token.Role{token.Watch, token.Control, token.Agent, token.Metrics, token.Guest, token.Admin}
	followers   = []token.Role{token.Watch, token.Control, token.Agent, token.Guest}
	informed    = append(slices.Clip(followers), token.Admin)
	historians  = []token.Role{token.Watch, token.Control, token.Admin}
	admins      = []token.Role{token.Admin}
	viewers     = []token.Role{token.Watch, token.Control, token.Guest}
	holders     = []token.Role{token.Control, token.Guest}
	readers     = []token.Role{token.Watch, token.Control, token.Agent}
	people      = []token.Role{token.Watch, token.Control}
	controllers = []token.Role{token.Control}
	agents      = []token.Role{token.Agent}
	actors      = []token.Role{token.Control, token.Agent}
	users       = []token.Role{token.Control, token.Agent, token.Guest, token.Admin}
	monitors    = []token.Role{token.Metrics}
)

const (
	screenPath = "/api/v1/screens/{screen}"
	filePath   = screenPath + "/files/{file...}" // with any slash, so that the refusal can name it
)

func (a *api) routes() []route {
	return slices.Concat(a.serviceRoutes(), a.tokenRoutes(), a.recordingRoutes(), a.replayRoutes(), []route{
		{"GET /metrics", monitors, a.byHeader, a.monitor},
		{"GET /debug/pprof/", monitors, a.byHeader, a.monitor},
		{"GET /api/v1/me", anyone, a.byHeader, a.me},
		{"GET /api/v1/screens", informed, a.byHeader, a.listScreens},
		{"GET /api/v1/events", informed, a.byHeader, a.following(a.events)},
		{"GET " + screenPath, informed, a.byHeader, a.showScreen},
		{"GET " + screenPath + "/events", informed, a.byHeader, a.following(a.events)},
		{"GET " + screenPath + "/rfb", viewers, a.byHeaderOrQuery, a.rfb},
		{"GET /websockify", viewers, a.byHeaderOrQuery, a.websockify},
		{"POST " + screenPath + "/ticket", viewers, a.byHeaderUnlessDeleted, upToDate(a.ticket)},
		{"POST " + screenPath + "/extend", viewers, a.byHeaderUnlessDeleted, a.extend},
		{"GET " + screenPath + "/view", viewers, a.bySubprotocolOrTicket, upToDate(a.view)},
		{"GET " + screenPath + "/thumbnail", followers, a.byHeader, thumbnail},
		{"GET " + screenPath + "/analytics", readers, a.byHeader, analytics},
		{"GET " + screenPath + "/heatmap", readers, a.byHeader, a.heatmap},
		{"POST " + screenPath + "/wait", agents, a.byHeader, waitForScreen},
		{"GET " + screenPath + "/changes", agents, a.byHeader, changedRegions},
		{"GET " + screenPath + "/capture", agents, a.byHeader, a.delivering(capture)},
		{"POST " + screenPath + "/actions", agents, a.byHeader, a.delivering(act)},
		{"GET " + screenPath + "/cdp", agents, a.byDevToolsURL, a.opening(browserDescriptors, a.browse)},
		{"GET " + screenPath + "/cdp/json/version", agents, a.byHeaderOrQuery, a.opening(browserDescriptors, a.browserVersion)},
		{"GET " + screenPath + "/cdp/json/version/{$}", agents, a.byHeaderOrQuery, a.opening(browserDescriptors, a.browserVersion)},
		{"POST " + screenPath + "/mcp", agents, a.byHeader, a.mcp},
		{"GET " + screenPath + "/files", users, a.byHeader, a.onFiles(listFiles)},
		{"GET " + filePath, users, a.byHeaderOrTicket, a.opening(fileDescriptors, getFile)},
		{"PUT " + filePath, users, a.byHeader, a.onFiles(putFile)},
		{"PATCH " + filePath, holders, a.byHeader, a.onFiles(keepFile)},
		{"DELETE " + filePath, users, a.byHeader, a.onFiles(deleteFile)},
		{"POST " + screenPath + "/help", agents, a.byHeader, a.askForHelp},
		{"POST " + screenPath + "/help/wait", agents, a.byHeader, waitForHelp},
		{"DELETE " + screenPath + "/help", actors, a.byHeader, a.dismissHelp},
		{"GET " + screenPath + "/history", historians, a.byHeader, history},
		{"POST " + screenPath + "/takeover", holders, a.byHeader, takeOver},
		{"POST " + screenPath + "/handback", holders, a.byHeader, a.handBack},
		{"POST " + screenPath + "/resume", controllers, a.byHeader, a.resume},
		{"POST " + screenPath + "/start", controllers, a.byHeader, managing(a, start)},
		{"POST " + screenPath + "/stop", controllers, a.byHeader, managing(a, stop)},
		{"POST " + screenPath + "/install", controllers, a.byHeader, managing(a, install)},
		{"GET " + screenPath + "/install", controllers, a.byHeader, installLog},
	})
}

// New returns the handler of every route. Put it behind a Guard.
func New(o Options) http.Handler {
	mux := http.NewServeMux()
	a := &api{Options: o, tools: mcpserver.NewEndpoint(o.Version), mux: mux}
	a.terms.open = map[viewerKey]map[*term]bool{}
	methods := map[string][]string{}
	for _, r := range a.routes() {
		mux.Handle(r.pattern, a.handler(r))
		method, path, _ := strings.Cut(r.pattern, " ")
		methods[path] = append(methods[path], method)
	}
	for path, allowed := range methods {
		mux.Handle(path, wrongMethod(strings.Join(allowed, ", ")))
	}
	mux.HandleFunc("/healthz", a.healthz)
	mux.HandleFunc("/api/v1/openapi.json", serveDocument)
	mux.HandleFunc("/api/", notFound)
	mux.Handle("/", transports.Pages())
	return mux
}

func (a *api) handler(r route) http.HandlerFunc {
	return func(w http.ResponseWriter, request *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		c := &call{w: w, r: request}
		err := a.authorize(c, r)
		if err == nil {
			err = a.whileGranted(c, a.kept(entered(r.handle)))
		}
		if err != nil {
			a.fail(c, err)
		}
	}
}

// entered keeps a screen's directory from being erased under a call that may write there. A call that the screen's end
// has cut short says so, whichever of its steps noticed.
func entered(handle func(*call) error) func(*call) error {
	return func(c *call) error {
		if c.screen == nil {
			return handle(c)
		}
		if c.r.Method != http.MethodGet {
			leave, err := c.screen.Enter()
			if err != nil {
				return err
			}
			defer leave()
		}
		err := handle(c)
		if err != nil && problemFor(err).Status >= http.StatusInternalServerError {
			return cmp.Or(c.screen.Ended(), err)
		}
		return err
	}
}

func (a *api) healthz(w http.ResponseWriter, _ *http.Request) {
	if err := a.Health(); err != nil {
		writeRefusal(w, refuse(http.StatusServiceUnavailable, "unhealthy", "%v", err))
		return
	}
	writeJSON(w, http.StatusOK, client.Health{Status: "ok"})
}

func wrongMethod(allowed string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Allow", allowed)
		writeRefusal(w, refuse(http.StatusMethodNotAllowed, "wrong_method", "this route takes %s, not %s", allowed, r.Method))
	}
}

func notFound(w http.ResponseWriter, _ *http.Request) {
	writeRefusal(w, refuse(http.StatusNotFound, "not_found", "there is no such route; docs/api.md lists them"))
}

func (a *api) monitor(c *call) error {
	a.Monitoring.ServeHTTP(c.w, c.r)
	return nil
}
