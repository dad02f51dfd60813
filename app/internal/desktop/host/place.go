package host

import (
	"cmp"
	"slices"
	"strings"

	"github.com/screenrelay/screenrelay/app/internal/config"
	"github.com/screenrelay/screenrelay/app/internal/desktop/packages"
)

// Place is where a desktop runs.
type Place struct {
	Backend string   `json:"backend"`
	Prefix  []string `json:"prefix,omitempty"` // runs the program named after it in the sandbox
}

var thisMachine = Place{Backend: "local"}

// Sandboxed reports whether the place is anywhere but this machine.
func (p Place) Sandboxed() bool { return len(p.Prefix) > 0 }

// backends are those that can host a display.
var backends = map[string]struct {
	wants  string
	prefix func(args []string) []string
}{
	"docker": {"the name of a running container", func(args []string) []string {
		return slices.Concat([]string{"docker", "exec", "-i"}, args)
	}},
	"ssh": {"a destination such as bot@example.com", func(args []string) []string {
		return slices.Concat([]string{"ssh", "-T", "-o", "BatchMode=yes", "-o", "ServerAliveInterval=15"}, args)
	}},
	"singularity": {"the name of a running instance", func(args []string) []string {
		program, last := cmp.Or(packages.Program{"apptainer", "singularity"}.Path(), "apptainer"), len(args)-1
		return slices.Concat([]string{program, "exec"}, args[:last], []string{"instance://" + strings.TrimPrefix(args[last], "instance://")})
	}},
	"command": {"a command that runs its arguments in the sandbox, such as podman exec -i box", slices.Clone[[]string]},
}

// PlaceFor returns where the settings put a desktop.
func PlaceFor(s config.Desktop) (Place, error) {
	backend, hostsDisplay := backends[s.Backend]
	switch {
	case s.Placement == "gateway":
		return thisMachine, nil
	case s.Backend == "local" && (s.Placement == "terminal" || len(s.Sandbox) > 0):
		return Place{}, Refuse(CodeBadPlacement, "the settings ask for a sandbox, but the backend is local; name a `backend`, or set `placement: gateway` to run the desktop on this host")
	case s.Backend == "local":
		return thisMachine, nil
	case !hostsDisplay:
		return Place{}, Refuse(CodeBadPlacement, "the backend %s cannot host a display; set `placement: gateway` to run the desktop on this host, outside the sandbox", s.Backend)
	case len(s.Sandbox) == 0:
		return Place{}, Refuse(CodeBadPlacement, "the backend %s needs the setting `sandbox`: %s", s.Backend, backend.wants)
	}
	return Place{s.Backend, backend.prefix(s.Sandbox)}, nil
}

// Host returns the place's machine. Here, the desktop's files are in dir; in a sandbox, in a folder of that name.
func (p Place) Host(dir, folder string) Host {
	if p.Sandboxed() {
		return sandbox{p, folder}
	}
	return local(dir)
}
