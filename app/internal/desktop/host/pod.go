package host

import (
	"context"
	"errors"
	"io"
	"net"

	"github.com/screenrelay/screenrelay/app/internal/config"
	"github.com/screenrelay/screenrelay/app/internal/desktop/folder"
	"github.com/screenrelay/screenrelay/app/internal/desktop/kube"
	"github.com/screenrelay/screenrelay/app/internal/desktop/memory"
	"github.com/screenrelay/screenrelay/app/internal/desktop/session"
)

var podKind = kind{
	host: newPod,
	vet: func(_ context.Context, _ Place, s config.Desktop) error {
		return podRefusal(kube.Check(s.Pod), CodeBadPlacement)
	},
	eraseProfile: func(ctx context.Context, _ Place, s config.Desktop) error {
		return podRefusal(kube.EraseProfile(ctx, s.Profile), CodeSandboxFailed)
	},
	remote: true,
}

func podFor(s config.Desktop) (Place, error) {
	switch {
	case s.Pod == "":
		return Place{}, Refuse(CodeBadPlacement, "the backend kubernetes needs the setting `pod`: a file with the manifest of a screen's Pod")
	case s.Backend != kube.Backend || s.Placement == "gateway":
		return Place{}, Refuse(CodeBadPlacement, "the setting `pod` needs `backend: kubernetes`, and a placement other than gateway")
	case len(s.ReadOnlyPaths) > 0:
		return Place{}, Refuse(CodeBadPlacement, "read_only_paths are this machine's, which a pod cannot see; give it volumes in %s instead", s.Pod)
	}
	return Place{Backend: kube.Backend, PodFile: s.Pod}, nil
}

// pod is a Kubernetes pod that one screen has to itself. It outlasts a stop, since it holds the screen's files.
type pod struct {
	Resident
	screen kube.Screen
}

func newPod(p Place, at Site) Host {
	screen := kube.Screen{Name: at.Screen, Dir: at.Dir, Instance: at.Instance, PodFile: p.PodFile, Profile: at.Profile}
	return pod{Resident{Name: "the screen's pod", Connect: screen.Dial}, screen}
}

func podRefusal(err error, code string) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, kube.ErrFull):
		code = CodeHostFull
	}
	return AsRefusal(err, code)
}

// try makes a request of the helper. If that fails for want of a container, it says so in place of an error.
func (p pod) try(request func(Resident) error) (absence *kube.Absence, err error) {
	err = request(Resident{Name: p.Name, Connect: func(ctx context.Context) (net.Conn, error) {
		conn, err := p.Connect(ctx)
		absence, _ = errors.AsType[*kube.Absence](err)
		return conn, err
	}})
	if absence != nil {
		return absence, nil
	}
	return nil, err
}

func (p pod) Prepare(ctx context.Context) error {
	return podRefusal(p.screen.Ensure(ctx), CodeStartFailed)
}

func (p pod) Inspect(ctx context.Context) (r Report, err error) {
	absence, err := p.try(func(helper Resident) (err error) {
		r, err = helper.Inspect(ctx)
		return err
	})
	switch {
	case absence != nil:
		r.Crash = absence.Why
	case r.Display != "" && !r.Running && !r.Starting && r.Crash == "": // neither stopped, nor given time to say why it ended
		r.Crash = p.screen.LastCrash(ctx)
	}
	r.Free = memory.Unknown // the scheduler has found it room
	return r, err
}

func (p pod) Start(ctx context.Context, spec session.Spec) error {
	if spec.Profile != "" {
		spec.Profile = kube.ProfileDir
	}
	return p.Resident.Start(ctx, spec)
}

func (p pod) Stop(ctx context.Context) error {
	_, err := p.try(func(helper Resident) error { return helper.Stop(ctx) })
	return err
}

// Erase needs no answer from the helper, which stops the desktop when its pod ends.
func (p pod) Erase(ctx context.Context) error {
	return podRefusal(p.screen.Erase(ctx), CodeSandboxFailed)
}

// Files gives a screen its first pod. One that was lost is not replaced here, or its files would seem never to have been.
func (p pod) Files(ctx context.Context, request folder.Request, content io.Reader) (answer folder.Answer, err error) {
	do := func(helper Resident) (err error) {
		answer, err = helper.Files(ctx, request, content)
		return err
	}
	switch absence, err := p.try(do); {
	case absence == nil:
		return answer, err
	case request.Op == folder.ErasePrivate && !absence.KeepsData:
		return answer, nil
	case absence.Why != "":
		return answer, Refuse(CodeSandboxFailed, "%s; start the screen again", absence.Why)
	}
	if err = p.Prepare(ctx); err == nil {
		err = do(p.Resident)
	}
	return answer, err
}
