package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"syscall"
	"time"

	"github.com/screenrelay/screenrelay/app/internal/config"
	"github.com/screenrelay/screenrelay/app/internal/statedir"
	"github.com/screenrelay/screenrelay/app/internal/token"
	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/unixsock"
)

// commandPatience bounds a command's call of the relay.
const commandPatience = 30 * time.Second

func noRelay(dir statedir.Dir) error {
	return fmt.Errorf("no relay is serving from %s; start `screenrelay serve`, or name its --state-dir", dir)
}

// localClient calls the relay that serves from dir, through its socket there, and fails with absent if none does.
// Whoever can read the directory can sign tokens, so it makes one from the grant, which lasts as long as a call may.
func localClient(dir statedir.Dir, grant token.Grant, patience time.Duration, absent error) (client.Client, error) {
	dial := func(ctx context.Context, _, _ string) (net.Conn, error) {
		conn, err := unixsock.Dial(ctx, dir.APISocket())
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ECONNREFUSED) {
			return nil, absent
		}
		return conn, err
	}
	authority, err := token.NewAuthority(dir)
	if err != nil {
		return client.Client{}, err
	}
	grant.Expires = time.Now().Add(patience)
	text, err := authority.Issue(grant)
	transport := &http.Transport{DialContext: dial, DisableKeepAlives: true}
	return client.Client{URL: "http://localhost", Token: text, HTTP: &http.Client{Timeout: patience, Transport: transport}}, err
}

// chooseScreen returns the screen that args name, or else the relay's only one, or else the default.
func chooseScreen(ctx context.Context, relay client.Client, args []string) (string, error) {
	if len(args) == 1 {
		return args[0], nil
	}
	all, err := relay.Screens(ctx)
	if len(all) == 1 {
		return all[0].Name, err
	}
	return config.DefaultScreen, err
}
