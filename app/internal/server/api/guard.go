package api

import (
	"cmp"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/screenrelay/screenrelay/app/internal/config"
	"github.com/screenrelay/screenrelay/transports"
)

// guard keeps other sites' pages out: by Origin, and by Host against DNS rebinding.
type guard struct {
	next    http.Handler
	hosts   []string
	origins []string
	policy  string
}

// Guard puts next behind the checks of Host and Origin, for a listener at addr.
func Guard(next http.Handler, cfg config.Config, addr net.Addr) http.Handler {
	g := &guard{
		next:    next,
		hosts:   append([]string{"*.localhost"}, cfg.AllowedHosts...),
		origins: slices.Clone(cfg.AllowedOrigins),
		policy:  strings.Join(append([]string{transports.PagesPolicy() + "; frame-ancestors 'self'"}, cfg.EmbedOrigins...), " "),
	}
	if name, err := os.Hostname(); err == nil {
		g.hosts = append(g.hosts, strings.ToLower(name))
	}
	if public, err := url.Parse(strings.ToLower(cfg.PublicURL)); err == nil && public.Host != "" {
		g.hosts = append(g.hosts, public.Hostname())
		g.origins = append(g.origins, public.Scheme+"://"+public.Host)
	}
	// A relay that was opened to a network cannot guess its names there.
	if !IsLoopback(addr) && len(cfg.AllowedHosts) == 0 {
		g.hosts = []string{"*"}
	}
	return g
}

// IsLoopback reports whether only this machine can reach a listener at addr.
func IsLoopback(addr net.Addr) bool {
	tcp, ok := addr.(*net.TCPAddr)
	return !ok || tcp.IP.IsLoopback()
}

func (g *guard) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Security-Policy", g.policy)
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Referrer-Policy", "same-origin")
	origin := strings.ToLower(r.Header.Get("Origin"))
	switch {
	case r.URL.Path == "/healthz":
		g.next.ServeHTTP(w, r)
	case !g.answersTo(r.Host):
		writeRefusal(w, refuse(http.StatusForbidden, "foreign_host",
			"the relay does not answer to the name %.256q; add it to --allowed-hosts, or set --public-url", r.Host))
	case origin == "" || sameHost(origin, r.Host) || sameHost(origin, r.Header.Get("X-Forwarded-Host")):
		g.next.ServeHTTP(w, r)
	case matchesAny(g.origins, origin):
		g.serveCrossOrigin(w, r)
	default:
		writeRefusal(w, refuse(http.StatusForbidden, "foreign_origin",
			"pages from %.256q may not use the relay; add that to --allowed-origins, or have the proxy pass on the Host header", origin))
	}
}

// answersTo also passes addresses and dotless names, such as localhost or a
// container's: public DNS cannot point those here.
func (g *guard) answersTo(hostPort string) bool {
	name := strings.TrimSuffix(strings.ToLower((&url.URL{Host: hostPort}).Hostname()), ".")
	_, err := netip.ParseAddr(name)
	return err == nil || !strings.Contains(name, ".") || matchesAny(g.hosts, name)
}

// sameHost ignores the origin's port when host has none, as proxies often drop it.
func sameHost(origin, host string) bool {
	from, err := url.Parse(origin)
	if err != nil || from.Host == "" {
		return false
	}
	to := url.URL{Host: strings.ToLower(host)}
	return from.Hostname() == to.Hostname() && (to.Port() == "" || to.Port() == portOf(from))
}

func portOf(origin *url.URL) string {
	return cmp.Or(origin.Port(), map[string]string{"http": "80", "https": "443"}[origin.Scheme])
}

func matchesAny(patterns []string, text string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := path.Match(strings.ReplaceAll(pattern, "[", `\[`), text)
		return matched || pattern == "*"
	})
}

func (g *guard) serveCrossOrigin(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Access-Control-Allow-Origin", r.Header.Get("Origin"))
	w.Header().Set("Access-Control-Expose-Headers", "*")
	w.Header().Set("Vary", "Origin")
	if r.Method != http.MethodOptions {
		g.next.ServeHTTP(w, r)
		return
	}
	w.Header().Set("Access-Control-Allow-Headers", "Authorization, Content-Type, Idempotency-Key, If-None-Match, Mcp-Protocol-Version, Mcp-Session-Id")
	w.Header().Set("Access-Control-Allow-Methods", "DELETE, PUT, PATCH")
	w.Header().Set("Access-Control-Max-Age", "600")
	w.WriteHeader(http.StatusNoContent)
}
