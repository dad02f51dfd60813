package rig

import (
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"os/exec"
	"path/filepath"
)

// A Certificate is self-signed, and lets a relay serve TLS to a Chromium.
type Certificate struct {
	RelayFlags []string
	Roots      *x509.CertPool // for Relay.Roots
	// ChromiumFlag trusts this key alone. Chromium then caches the pages, which it does not for an error that it only ignores.
	ChromiumFlag string
}

// NewCertificate makes one for an IP address.
func NewCertificate(tb TB, ip string) Certificate {
	tb.Helper()
	dir := Dir(tb)
	cert, key := filepath.Join(dir, "cert.pem"), filepath.Join(dir, "key.pem")
	Output(tb, exec.Command("openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
		"-subj", "/CN=relay", "-addext", "subjectAltName=IP:"+ip, "-out", cert, "-keyout", key))
	pair, err := tls.LoadX509KeyPair(cert, key)
	Check(tb, err)
	roots := x509.NewCertPool()
	roots.AddCert(pair.Leaf)
	digest := sha256.Sum256(pair.Leaf.RawSubjectPublicKeyInfo)
	return Certificate{
		RelayFlags:   []string{"--tls-cert", cert, "--tls-key", key},
		Roots:        roots,
		ChromiumFlag: "--ignore-certificate-errors-spki-list=" + base64.StdEncoding.EncodeToString(digest[:]),
	}
}
