package api

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/screenrelay/screenrelay/app/internal/agent"
	"github.com/screenrelay/screenrelay/app/internal/budget"
	"github.com/screenrelay/screenrelay/app/internal/desktop"
	"github.com/screenrelay/screenrelay/app/internal/desktop/folder"
	"github.com/screenrelay/screenrelay/app/internal/desktop/host"
	"github.com/screenrelay/screenrelay/app/internal/devtools"
	"github.com/screenrelay/screenrelay/app/internal/files"
	"github.com/screenrelay/screenrelay/app/internal/help"
	"github.com/screenrelay/screenrelay/app/internal/history/montage"
	"github.com/screenrelay/screenrelay/app/internal/history/video"
	"github.com/screenrelay/screenrelay/app/internal/screens"
	"github.com/screenrelay/screenrelay/app/internal/service"
	"github.com/screenrelay/screenrelay/app/internal/token"
	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/relay"
	"github.com/screenrelay/screenrelay/relay/activity"
)

func writeRefusal(w http.ResponseWriter, p client.Error) {
	if p.Status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", `Bearer realm="screenrelay"`)
	}
	if p.Code == host.CodeHostFull {
		w.Header().Set("Retry-After", "5") // seconds
	}
	writeJSON(w, p.Status, p)
}

func refuse(status int, code, format string, args ...any) client.Error {
	return client.Error{Status: status, Code: code, Message: fmt.Sprintf(format, args...)}
}

func badRequest(format string, args ...any) client.Error {
	return refuse(http.StatusBadRequest, "bad_request", format, args...)
}

// causes gives the status and code of other packages' errors.
var causes = []struct {
	err    error
	status int
	code   string
}{
	{token.ErrMalformed, http.StatusUnauthorized, "token_invalid"},
	{token.ErrVoid, http.StatusUnauthorized, "token_invalid"},
	{token.ErrExpired, http.StatusUnauthorized, "token_expired"},
	{token.ErrUnlisted, http.StatusUnauthorized, "token_invalid"},
	{token.ErrRevoked, http.StatusUnauthorized, "token_revoked"},
	{token.ErrUnknown, http.StatusNotFound, "no_such_token"},
	{token.ErrNotRenewable, http.StatusBadRequest, "bad_request"},
	{token.ErrTooMany, http.StatusTooManyRequests, "too_many_tokens"},
	{token.ErrTicket, http.StatusUnauthorized, "ticket_invalid"},
	{token.ErrTooManyTickets, http.StatusTooManyRequests, "too_many_tickets"},
	{relay.ErrNotAsked, http.StatusUnauthorized, "help_ended"},
	{help.ErrNoSuchRequest, http.StatusNotFound, "no_such_request"},
	{relay.ErrOccupied, http.StatusLocked, "human_has_control"},
	{activity.ErrBadWait, http.StatusBadRequest, "bad_request"},
	{activity.ErrUnknownCapture, http.StatusNotFound, "no_such_capture"},
	{activity.ErrTooManyWaits, http.StatusTooManyRequests, "too_many_waits"},
	{budget.ErrBusy, http.StatusServiceUnavailable, "busy"},
	{montage.ErrBusy, http.StatusServiceUnavailable, "busy"},
	{video.ErrNothing, http.StatusNotFound, "not_recorded"},
	{video.ErrTooLarge, http.StatusRequestEntityTooLarge, "too_large"},
	{video.ErrDiskFull, http.StatusInsufficientStorage, folder.CodeDiskFull},
	{relay.ErrHumanHasControl, http.StatusLocked, "human_has_control"},
	{desktop.ErrNoBrowser, http.StatusConflict, "no_browser"},
	{devtools.ErrHungUp, http.StatusServiceUnavailable, host.CodeBrowserFailed},
	{devtools.ErrVersion, http.StatusServiceUnavailable, host.CodeBrowserFailed},
	{agent.ErrDialogOpen, http.StatusConflict, "dialog_open"},
	{agent.ErrTabStuck, http.StatusConflict, "tab_stuck"},
	{agent.ErrLoadFailed, http.StatusUnprocessableEntity, "load_failed"},
	{agent.ErrCaptureRequired, http.StatusConflict, "capture_required"},
	{screens.ErrRemoved, http.StatusServiceUnavailable, "screen_unreachable"},
	{screens.ErrShutdown, http.StatusServiceUnavailable, "screen_unreachable"},
	{relay.ErrStaleEpoch, http.StatusConflict, "stale_epoch"},
	{relay.ErrLeaseChanged, http.StatusConflict, "stale_epoch"},
	{agent.ErrUnconfirmed, http.StatusConflict, "confirmation_required"},
	{relay.ErrCannotType, http.StatusUnprocessableEntity, "cannot_type"},
	{relay.ErrUnsupported, http.StatusUnprocessableEntity, "unsupported"},
	{desktop.ErrHeld, http.StatusLocked, "human_has_control"},
	{desktop.ErrUnmanaged, http.StatusConflict, "not_managed"},
	{service.ErrNotCreated, http.StatusConflict, "not_created"},
	{relay.ErrBadInput, http.StatusBadRequest, "bad_request"},
	{relay.ErrNotHolder, http.StatusConflict, "not_holder"},
	{files.ErrNotHolder, http.StatusConflict, "not_holder"},
	{files.ErrTooLarge, http.StatusRequestEntityTooLarge, "too_large"},
	{files.ErrNotErased, http.StatusServiceUnavailable, "not_cleared"},
	{relay.ErrNotCleared, http.StatusServiceUnavailable, "not_cleared"},
	{token.ErrDiskFull, http.StatusServiceUnavailable, host.CodeHostFull},
	{relay.ErrClosed, http.StatusServiceUnavailable, "screen_unreachable"},
	{relay.ErrUnreachable, http.StatusServiceUnavailable, "screen_unreachable"},
}

// desktopStatus has the refusals that no retry will mend.
var desktopStatus = map[string]int{host.CodeCannotIsolate: http.StatusNotImplemented}

var folderStatus = map[string]int{
	folder.CodeBadName: http.StatusBadRequest, folder.CodeNoFile: http.StatusNotFound, folder.CodeDiskFull: http.StatusInsufficientStorage,
}

func problemFor(err error) client.Error {
	if p, ok := errors.AsType[client.Error](err); ok {
		return p
	}
	if refusal, ok := errors.AsType[*host.Refusal](err); ok {
		return refuse(cmp.Or(desktopStatus[refusal.Code], http.StatusServiceUnavailable), refusal.Code, "%s", refusal.Message)
	}
	if refusal, ok := errors.AsType[*folder.Error](err); ok {
		return refuse(cmp.Or(folderStatus[refusal.Code], http.StatusServiceUnavailable), refusal.Code, "%s", refusal.Message)
	}
	if refusal, ok := errors.AsType[help.Refusal](err); ok && refusal.Taken {
		return refuse(http.StatusForbidden, "help_taken", "%v", err)
	} else if ok {
		return refuse(http.StatusUnauthorized, "help_ended", "%v", err)
	}
	for _, cause := range causes {
		if errors.Is(err, cause.err) {
			return refuse(cause.status, cause.code, "%v", err)
		}
	}
	return refuse(http.StatusInternalServerError, "internal", "%v", err)
}

// fail answers with an error. It logs the route's pattern and never the URL,
// which may hold a token.
func (a *api) fail(c *call, err error) {
	p := problemFor(err)
	log := a.Log.Debug
	if p.Status == http.StatusInternalServerError && c.r.Context().Err() == nil {
		log = a.Log.Error
	}
	log("request refused", "route", c.r.Pattern, "from", c.r.RemoteAddr, "code", p.Code, "err", p.Message)
	if c.screen != nil && c.grant.Role == token.Agent && c.r.Context().Err() == nil {
		c.screen.Agent.CountRefusal(p.Code)
	}
	writeRefusal(c.w, p)
	// A client that reads only after sending would otherwise get a reset instead of the answer.
	if (p.Status == http.StatusRequestEntityTooLarge || c.r.Method == http.MethodPut) && http.NewResponseController(c.w).Flush() == nil {
		_, _ = io.CopyN(io.Discard, c.r.Body, 16*maxBody)
	}
}
