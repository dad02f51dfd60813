package api

import (
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/screenrelay/screenrelay/app/internal/config"
)

func guarded(cfg config.Config, ip net.IP, r *http.Request) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	passed := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { writeJSON(w, http.StatusOK, "passed") })
	Guard(passed, cfg, &net.TCPAddr{IP: ip}).ServeHTTP(w, r)
	return w
}

func TestHostAndOrigin(t *testing.T) {
	proxied := config.Config{PublicURL: "https://Example.com/bots"}
	listed := config.Config{AllowedHosts: []string{"*.lan"}, AllowedOrigins: []string{"https://*.example.com", "http://[::1]:*"}}
	for name, c := range map[string]struct {
		cfg                     config.Config
		open                    bool
		host, forwarded, origin string
		want                    string
	}{
		"a script":                {host: "localhost:6080", want: "passed"},
		"its own page":            {host: "[::1]:6080", origin: "http://[::1]:6080", want: "passed"},
		"another port's page":     {host: "127.0.0.1:6080", origin: "http://127.0.0.1:8000", want: "foreign_origin"},
		"another site":            {host: "127.0.0.1:6080", origin: "https://other.example", want: "foreign_origin"},
		"a sandboxed frame":       {host: "127.0.0.1:6080", origin: "null", want: "foreign_origin"},
		"a rebound name":          {host: "other.example:6080", origin: "http://other.example:6080", want: "foreign_host"},
		"by name on a network":    {open: true, host: "box.lan:6080", origin: "http://box.lan:6080", want: "passed"},
		"a listed name":           {cfg: listed, open: true, host: "Box.lan:6080", want: "passed"},
		"an unlisted name":        {cfg: listed, open: true, host: "box.example", want: "foreign_host"},
		"a listed origin":         {cfg: listed, host: "relay", origin: "https://app.example.com", want: "passed"},
		"a listed address":        {cfg: listed, host: "relay", origin: "http://[::1]:8000", want: "passed"},
		"a look-alike origin":     {cfg: listed, host: "relay", origin: "https://app.example.com.other.example", want: "foreign_origin"},
		"a proxy keeps Host":      {cfg: proxied, host: "example.com", origin: "https://example.com", want: "passed"},
		"a proxy replaces Host":   {cfg: proxied, host: "127.0.0.1:6080", origin: "https://example.com", want: "passed"},
		"a proxy drops the port":  {host: "10.0.0.2", origin: "http://10.0.0.2:8080", want: "passed"},
		"a proxy forwards a Host": {host: "127.0.0.1:6080", forwarded: "example.com:443", origin: "https://example.com", want: "passed"},
	} {
		r := httptest.NewRequest(http.MethodGet, "/api/v1/screens", nil)
		r.Host, r.Header = c.host, http.Header{"Origin": {c.origin}, "X-Forwarded-Host": {c.forwarded}}
		ip := net.IPv6loopback
		if c.open {
			ip = net.IPv4zero
		}
		if body := guarded(c.cfg, ip, r).Body.String(); !strings.Contains(body, c.want) {
			t.Errorf("%s: got %s, want %s", name, body, c.want)
		}
	}
}

func TestAllowedSitesMayCallAndEmbed(t *testing.T) {
	const site = "https://app.example.com"
	r := httptest.NewRequest(http.MethodOptions, "http://localhost/api/v1/screens", nil)
	r.Header.Set("Origin", site)
	w := guarded(config.Config{AllowedOrigins: []string{site}, EmbedOrigins: []string{site}}, net.IPv6loopback, r)
	if w.Code != http.StatusNoContent || w.Header().Get("Access-Control-Allow-Origin") != site {
		t.Errorf("the preflight got %d %v", w.Code, w.Header())
	}
	if policy := w.Header().Get("Content-Security-Policy"); !strings.HasSuffix(policy, "; frame-ancestors 'self' "+site) {
		t.Errorf("the policy is %s", policy)
	}
}
