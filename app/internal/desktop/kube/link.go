package kube

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"time"
)

const dialPatience = 5 * time.Second

// An end is what one side of the link between a relay and one pod knows: its own key, and the only one that it accepts.
type end struct {
	Key  ed25519.PrivateKey `json:"key"`
	Peer ed25519.PublicKey  `json:"peer"`
}

func newLink() (relay, pod end) {
	pod.Peer, relay.Key, _ = ed25519.GenerateKey(nil) // the system's randomness cannot fail
	relay.Peer, pod.Key, _ = ed25519.GenerateKey(nil)
	return relay, pod
}

var errStranger = errors.New("what answers there is not this screen's pod")

func (e end) config() (*tls.Config, error) {
	if len(e.Key) != ed25519.PrivateKeySize {
		return nil, errors.New("the key of the link is damaged")
	}
	blank := &x509.Certificate{}
	certificate, err := x509.CreateCertificate(rand.Reader, blank, blank, e.Key.Public(), e.Key)
	return &tls.Config{
		MinVersion:             tls.VersionTLS13,
		Certificates:           []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: e.Key}},
		ClientAuth:             tls.RequireAnyClientCert,
		SessionTicketsDisabled: true,
		InsecureSkipVerify:     true, // no name or authority counts, only the key
		VerifyConnection: func(state tls.ConnectionState) error {
			if !e.Peer.Equal(state.PeerCertificates[0].PublicKey) {
				return errStranger
			}
			return nil
		},
	}, err
}

func (e end) dial(ctx context.Context, address string) (net.Conn, error) {
	config, err := e.config()
	if err != nil {
		return nil, err
	}
	return (&tls.Dialer{NetDialer: &net.Dialer{Timeout: dialPatience}, Config: config}).DialContext(ctx, "tcp", address)
}

// Listen is for the program in a pod. Nothing passes on its connections but to and from the relay that made the pod.
func Listen() (net.Listener, error) {
	var own end
	text, err := os.ReadFile(filepath.Join(secretDir, secretKey))
	if err == nil {
		err = json.Unmarshal(text, &own)
	}
	if err != nil {
		return nil, fmt.Errorf("this command is for a pod that a relay made: %w", err)
	}
	return own.listen(":" + port)
}

func (e end) listen(address string) (net.Listener, error) {
	config, err := e.config()
	if err != nil {
		return nil, err
	}
	return tls.Listen("tcp", address, config)
}
