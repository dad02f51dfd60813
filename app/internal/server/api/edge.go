package api

import (
	"net/http"
	"slices"
	"strings"

	"github.com/screenrelay/screenrelay/app/internal/screens"
	"github.com/screenrelay/screenrelay/app/internal/token"
)

// An edge learns of a takeover only after its first pixels may have come. So it serves no bot, and
// nothing else that a takeover must stay out of.
var (
	edgeRoutes = []string{"", "/events", "/rfb", "/ticket", "/view", "/thumbnail"} // of a screen

	errEdge = refuse(http.StatusForbidden, "edge", "this relay is an edge, where people can only watch; do this at its origin")
)

func (c *call) atEdge() bool { return c.screen != nil && c.screen.IsEdge }

// checkEdge refuses what cannot be done at an edge.
func (a *api) checkEdge(c *call, r route) error {
	_, below, _ := strings.Cut(r.pattern, screenPath)
	if c.atEdge() && !slices.Contains(edgeRoutes, below) {
		return errEdge
	}
	if c.grant.Role == token.Agent && (c.atEdge() || a.onlyEdges()) {
		return errEdge
	}
	return nil
}

func (a *api) onlyEdges() bool {
	all := a.Screens.All()
	return len(all) > 0 && !slices.ContainsFunc(all, func(s *screens.Screen) bool { return !s.IsEdge })
}

// sees reports whether the caller may know of a screen.
func (c *call) sees(screen *screens.Screen) bool {
	return c.grant.Covers(screen.Name) && (c.grant.Role != token.Agent || !screen.IsEdge)
}
