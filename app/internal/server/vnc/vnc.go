// Package vnc serves every screen in standard RFB on one TCP port, where a client's password picks its screen and its role.
package vnc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"sync"
	"time"

	"github.com/screenrelay/screenrelay/app/internal/admission"
	"github.com/screenrelay/screenrelay/app/internal/screens"
	"github.com/screenrelay/screenrelay/app/internal/series"
	"github.com/screenrelay/screenrelay/app/internal/token"
	"github.com/screenrelay/screenrelay/internal/keepalive"
	"github.com/screenrelay/screenrelay/internal/rawsock"
	"github.com/screenrelay/screenrelay/relay"
	"github.com/screenrelay/screenrelay/rfb"
	"github.com/screenrelay/screenrelay/transports"
)

const (
	greetingTimeout = 10 * time.Second
	// loginTimeout is long because clients ask their person about the certificate and the password while connected.
	loginTimeout   = 2 * time.Minute
	refusalTimeout = 2 * time.Second
)

var (
	errExpired    = errors.New("the password has expired; make a new one with `screenrelay token --vnc`")
	errUnreadable = errors.New("the relay cannot read its passwords; its log says why")
)

// A Port is the listener for VNC clients.
type Port struct {
	screens  *screens.Set
	offer    rfb.SecurityOffer
	guesses  *admission.Guesses
	refusals refusals
	log      *slog.Logger
}

// New returns a port that leads to the set's screens.
func New(set *screens.Set, offer rfb.SecurityOffer, metrics series.Set, log *slog.Logger) *Port {
	return &Port{screens: set, offer: offer, guesses: admission.NewGuesses(), refusals: newRefusals(metrics, log), log: log}
}

// Serve closes l when ctx ends, and returns once its clients have gone.
func (p *Port) Serve(ctx context.Context, l net.Listener) {
	life, end := context.WithCancelCause(context.Background())
	var clients sync.WaitGroup
	defer clients.Wait()
	defer end(screens.ErrShutdown)
	context.AfterFunc(ctx, func() { l.Close() })
	for admitted := p.screens.Door.Listen(rawsock.Listener{Listener: l}, nil); ; {
		conn, err := admitted.Accept()
		if err != nil {
			return
		}
		clients.Go(func() { p.serveClient(life, conn) })
	}
}

func (p *Port) serveClient(ctx context.Context, conn net.Conn) {
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	defer keepalive.WatchPeer(conn)()
	allow(conn, greetingTimeout)
	applicant, err := rfb.Greet(conn)
	if err != nil { // a port scan or a health check
		p.log.Debug("no VNC client", "from", conn.RemoteAddr().String(), "err", err)
		return
	}
	from := conn.RemoteAddr().(*net.TCPAddr).AddrPort().Addr().Unmap()
	grant, refused := p.logIn(applicant, from)
	if refused == nil {
		refused = p.show(ctx, applicant, grant, from)
	}
	if refused != nil && ctx.Err() == nil {
		p.refusals.note(refused, from)
		allow(conn, refusalTimeout)
		refused.tell(applicant)
	}
}

// logIn returns the grant of the applicant's password.
func (p *Port) logIn(applicant *rfb.Applicant, from netip.Addr) (grant token.Grant, refused *refusal) {
	if err := p.guesses.Check(from); err != nil && !applicant.HearsLateRefusals() {
		return grant, &refusal{tooManyGuesses, err}
	}
	allow(applicant.Conn(), loginTimeout)
	if err := applicant.AskPassword(p.offer); err != nil {
		return grant, &refusal{badHandshake, err}
	}
	var err error
	lockedOut := p.guesses.Judge(from, func() bool {
		grant, err = p.screens.Tokens.FindPassword(func(password token.Credential) bool { return applicant.Gave(password.Text) })
		if err == nil && !time.Now().Before(grant.Expires) {
			err = errExpired
		}
		return err == nil
	})
	switch {
	case lockedOut != nil:
		return grant, &refusal{tooManyGuesses, lockedOut}
	case errors.Is(err, token.ErrNoPassword):
		return grant, &refusal{wrongPassword, err}
	case errors.Is(err, errExpired):
		return grant, &refusal{expired, err}
	case err != nil:
		p.log.Error("cannot read the VNC passwords", "err", err)
		return grant, &refusal{otherCause, errUnreadable}
	}
	return grant, nil
}

// show serves the grant's screen until the client leaves, or its password, its screen or the relay ends.
func (p *Port) show(ctx context.Context, applicant *rfb.Applicant, grant token.Grant, from netip.Addr) *refusal {
	screen := p.screens.Get(grant.Screen)
	if screen == nil {
		return &refusal{noSuchScreen, fmt.Errorf("the password is for the screen %s, which the relay does not serve", grant.Screen)}
	}
	if screen.IsEdge {
		grant.Role = token.Watch
	}
	ctx, cancel := p.screens.Tokens.While(ctx, grant)
	defer cancel()
	conn := applicant.Conn()
	err := screen.Viewers.ServeVNC(ctx, conn, grant, func(ctx context.Context, who relay.ViewerConfig) error {
		screen.Log.Info("VNC client logged in", "from", from, "name", grant.Name, "role", grant.Role, "id", grant.ID)
		return cmp.Or(conn.SetDeadline(time.Time{}), transports.ServeRFBApplicant(ctx, applicant, screen.Relay, who))
	})
	if err != nil {
		return &refusal{tooManyViewers, err}
	}
	return nil
}

func allow(conn net.Conn, d time.Duration) {
	_ = conn.SetDeadline(time.Now().Add(d)) // if it fails, so does the next read or write
}
