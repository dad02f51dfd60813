package desktop

import (
	"cmp"
	"slices"
	"strings"

	"github.com/screenrelay/screenrelay/app/internal/config"
	"github.com/screenrelay/screenrelay/app/internal/desktop/packages"
)

// place is where a desktop runs.
type place struct {
	Backend string   `json:"backend"`
	Prefix  []string `json:"prefix,omitempty"` // runs the program named after it in the sandbox
}

var thisMachine = place{Backend: "local"}

func (p place) sandboxed() bool { return len(p.Prefix) > 0 }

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

func placeFor(s config.Desktop) (place, error) {
	backend, hostsDisplay := backends[s.Backend]
	switch {
	case s.Placement == "gateway":
		return thisMachine, nil
	case s.Backend == "local" && (s.Placement == "terminal" || len(s.Sandbox) > 0):
		return place{}, refuse(codeBadPlacement, "the settings ask for a sandbox, but the backend is local; name a `backend`, or set `placement: gateway` to run the desktop on this host")
	case s.Backend == "local":
		return thisMachine, nil
	case !hostsDisplay:
		return place{}, refuse(codeBadPlacement, "the backend %s cannot host a display; set `placement: gateway` to run the desktop on this host, outside the sandbox", s.Backend)
	case len(s.Sandbox) == 0:
		return place{}, refuse(codeBadPlacement, "the backend %s needs the setting `sandbox`: %s", s.Backend, backend.wants)
	}
	return place{s.Backend, backend.prefix(s.Sandbox)}, nil
}

// place returns where the desktop was started, until it is stopped, whatever the settings say by now.
func (d *Desktop) place() (place, error) {
	if note := d.note(); note.Started {
		return note.Place, nil
	}
	return d.nextPlace()
}

// nextPlace returns where a start would put the desktop.
func (d *Desktop) nextPlace() (place, error) {
	if last := d.note().Place; d.adopted && last.sandboxed() && d.settings.Backend == "local" && d.settings.Placement != "gateway" {
		return last, nil
	}
	return placeFor(d.settings)
}

func (d *Desktop) hostAt(p place) host {
	if p.sandboxed() {
		return sandbox{p, d.instance + "-" + d.name}
	}
	return local(d.dir)
}
