package host

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/screenrelay/screenrelay/app/internal/config"
	"github.com/screenrelay/screenrelay/app/internal/desktop/kube"
	"github.com/screenrelay/screenrelay/app/internal/desktop/packages"
)

// Place is where a desktop runs. It is noted at a start, so that the desktop is found whatever becomes of the settings.
type Place struct {
	Backend string   `json:"backend"`
	Prefix  []string `json:"prefix,omitempty"`   // runs the program named after it in the sandbox
	PodFile string   `json:"pod_file,omitempty"` // the manifest of a pod

	Jailed   bool     `json:"jailed,omitempty"`    // on this machine, under bubblewrap
	ReadOnly []string `json:"read_only,omitempty"` // what it then sees beside the system's files
}

// A Site tells one screen's desktop from others.
type Site struct {
	State, Dir       string // the state directory, and the screen's in it
	Instance, Screen string // the relay's id, and the screen's name
	Profile          config.SavedProfile
}

// A kind is one way to run desktops.
type kind struct {
	host func(Place, Site) Host
	// vet says quickly why a new screen could not start there.
	vet func(context.Context, Place, config.Desktop) error
	// eraseProfile removes what the place holds of the settings' saved profile. It may be repeated.
	eraseProfile func(context.Context, Place, config.Desktop) error
	// remote desktops take another machine's memory, and are reached over a link.
	remote bool
}

var (
	localKind = kind{
		host:         func(_ Place, at Site) Host { return gateway{local(at.Dir)} },
		vet:          func(context.Context, Place, config.Desktop) error { return vetPrograms(packages.Check()) },
		eraseProfile: func(context.Context, Place, config.Desktop) error { return nil },
	}
	sandboxKind = kind{
		host:         func(p Place, at Site) Host { return sandbox{p, at.Instance + "-" + at.Screen} },
		vet:          vetSandbox,
		eraseProfile: localKind.eraseProfile,
		remote:       true,
	}
)

func (p Place) kind() kind {
	switch {
	case p.Backend == kube.Backend:
		return podKind
	case p.Jailed:
		return jailKind
	case len(p.Prefix) > 0:
		return sandboxKind
	}
	return localKind
}

// Sandboxed reports whether the place is anywhere but this machine.
func (p Place) Sandboxed() bool { return p.kind().remote }

// Enclosed reports whether the place is anything but this machine as the relay's user has it.
func (p Place) Enclosed() bool { return p.Jailed || p.Sandboxed() }

// Isolated reports whether the place keeps its desktop apart from all others.
func (p Place) Isolated() bool { return p.Jailed || p.Backend == kube.Backend }

// Name tells the place from others that the settings could give, each of which has its own files.
func (p Place) Name() string {
	words := append([]string{cmp.Or(p.Backend, "none")}, p.Prefix...)
	if p.Jailed {
		words = append(words, "isolated")
	}
	return strings.Join(words, " ")
}

// Host returns the place's machine.
func (p Place) Host(at Site) Host { return p.kind().host(p, at) }

// Vet says quickly why a new screen with these settings could not start here.
func (p Place) Vet(ctx context.Context, s config.Desktop) error { return p.kind().vet(ctx, p, s) }

// EraseProfile removes what the place holds of the settings' saved profile.
func (p Place) EraseProfile(ctx context.Context, s config.Desktop) error {
	return p.kind().eraseProfile(ctx, p, s)
}

func vetPrograms(needs packages.Needs) error {
	if needs.BlockStart() {
		return Refuse(CodeNotInstalled, "desktops need %s; run `screenrelay screen install` on the relay's machine", needs.Packaged())
	}
	return nil
}

func vetSandbox(_ context.Context, p Place, s config.Desktop) error {
	if s.Profile.Dir != "" {
		return Refuse(CodeBadPlacement, "the backend %s cannot keep a saved profile; ask for the screen without one, or from a template whose desktops run on this host", p.Backend)
	}
	return nil
}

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
	if s.Pod != "" || s.Backend == kube.Backend && s.Placement != "gateway" {
		return podFor(s)
	}
	thisMachine := Place{Backend: "local", Jailed: s.Isolate, ReadOnly: s.ReadOnlyPaths}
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
	case s.Isolate:
		return Place{}, cannotIsolate("screens share the %s sandbox, where the relay cannot part them; set `placement: gateway` to isolate them on this host", s.Backend)
	}
	return Place{Backend: s.Backend, Prefix: backend.prefix(s.Sandbox)}, nil
}
