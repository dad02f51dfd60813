package host

import (
	"errors"
	"fmt"
)

// The codes of a desktop's status and of a Refusal.
const (
	CodeOff           = "screen_off"
	CodeIdle          = "idle_stopped"
	CodeCrashed       = "crashed"
	CodeNotInstalled  = "not_installed"
	CodeLowMemory     = "low_memory"
	CodeBadPlacement  = "bad_placement"
	CodeSandboxFailed = "sandbox_failed"
	CodeStartFailed   = "start_failed"
	CodeStopFailed    = "stop_failed"
	CodeInstallFailed = "install_failed"
	CodeCannotIsolate = "cannot_isolate"
	CodeHostFull      = "host_full"
	CodeBrowserFailed = "browser_failed"
)

// Refusal says why a desktop cannot be used.
type Refusal struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

func (r *Refusal) Error() string { return r.Message }

// Refuse returns a refusal with a formatted message.
func Refuse(code, format string, args ...any) *Refusal {
	return &Refusal{code, fmt.Sprintf(format, args...)}
}

// AsRefusal gives an error the code, unless it has one.
func AsRefusal(err error, code string) *Refusal {
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		return refusal
	}
	return &Refusal{code, err.Error()}
}
