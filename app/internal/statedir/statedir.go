// Package statedir knows the layout of a relay's state directory.
package statedir

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/screenrelay/screenrelay/internal/atomicfile"
)

// Dir is the path of a state directory.
type Dir string

// Open returns the state directory at path, making it if need be.
func Open(path string) (Dir, error) {
	if err := os.MkdirAll(path, 0o700); err != nil {
		return "", fmt.Errorf("cannot make the state directory (choose another with --state-dir): %w", err)
	}
	return Dir(path), nil
}

func (d Dir) join(names ...string) string {
	return filepath.Join(string(d), filepath.Join(names...))
}

// APISocket is where the running relay answers commands on this machine.
func (d Dir) APISocket() string { return d.join("api.sock") }

// Screen is the directory of one screen's files.
func (d Dir) Screen(name string) string { return d.join("screens", name) }

// ViewerSocket is where a screen is served as standard RFB.
func (d Dir) ViewerSocket(name string) string { return d.join("screens", name, "viewer.sock") }

// Creation is the file that a screen has from when it is created over HTTP until it is erased.
func (d Dir) Creation(screen string) string { return d.join("screens", screen, "created.json") }

// Profile is the directory of one saved browser profile.
func (d Dir) Profile(name string) string { return d.join("profiles", name) }

// IsCreated reports whether a screen was created over HTTP.
func (d Dir) IsCreated(screen string) bool {
	_, err := os.Stat(d.Creation(screen))
	return err == nil
}

// Tokens is the directory that lists tokens and VNC passwords.
func (d Dir) Tokens() string { return d.join("tokens") }

// Instance returns the random id that tells this directory's relay from others.
func (d Dir) Instance() (string, error) {
	return readOrCreate(d.join("instance"), rand.Text)
}

// Serving is how a relay serves, which it notes for commands that lack its flags.
type Serving struct {
	URL      string // where people reach it
	Listener string // with its scheme
	VNC      string // the address for VNC clients; empty if there is none
	Webhooks string // a digest, since their URLs are secrets
}

// RecordServing notes how the relay serves.
func (d Dir) RecordServing(s Serving) error {
	return atomicfile.Replace(lineIn(d.join("listener"), s.Listener), lineIn(d.join("vnc-listener"), s.VNC),
		lineIn(d.join("webhooks.sum"), s.Webhooks), lineIn(d.join("url"), s.URL))
}

// LastServing returns what RecordServing last noted. A field is "" if no relay has noted it.
func (d Dir) LastServing() Serving {
	read := func(name string) string {
		line, _ := os.ReadFile(d.join(name))
		return strings.TrimSpace(string(line))
	}
	return Serving{URL: read("url"), Listener: read("listener"), VNC: read("vnc-listener"), Webhooks: read("webhooks.sum")}
}

// WebhookSecretFile holds the secret that signs for webhooks without one of their own.
func (d Dir) WebhookSecretFile() string { return d.join("webhook-secret") }

// WebhookSecret returns that secret, making it on first use.
func (d Dir) WebhookSecret() (string, error) {
	return readOrCreate(d.WebhookSecretFile(), func() string {
		key := make([]byte, sha256.Size)
		rand.Read(key)
		return "whsec_" + base64.StdEncoding.EncodeToString(key)
	})
}

// Key returns the secret that signs tokens, making it on first use.
func (d Dir) Key() (string, error) {
	path := d.join("key")
	key, err := readOrCreate(path, newKey)
	if err == nil && len(key) < minKeyLength {
		return "", fmt.Errorf("the key in %s is shorter than %d bytes; make a new one with `screenrelay token --rotate`", path, minKeyLength)
	}
	return key, err
}

// RotateKey replaces the key.
func (d Dir) RotateKey() error {
	return atomicfile.Contend(lineIn(d.join("key"), newKey()), os.Rename)
}

const minKeyLength = 32

func newKey() string { return rand.Text() + rand.Text() }

func lineIn(path, line string) atomicfile.File {
	return atomicfile.File{Path: path, Data: []byte(line + "\n")}
}

// readOrCreate returns the line in the file at path. Processes that find it
// missing at the same moment all end up with the first one's line.
func readOrCreate(path string, generate func() string) (string, error) {
	line, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		if err := atomicfile.Contend(lineIn(path, generate()), os.Link); err != nil && !errors.Is(err, fs.ErrExist) {
			return "", err
		}
		line, err = os.ReadFile(path)
	}
	return strings.TrimSpace(string(line)), err
}
