package api

import (
	"cmp"
	"errors"
	"net/http"

	"github.com/screenrelay/screenrelay/app/internal/service"
	"github.com/screenrelay/screenrelay/client"
)

const deleteScreenRoute = "DELETE " + screenPath

func (a *api) serviceRoutes() []route {
	return []route{
		{"POST /api/v1/screens", admins, a.byHeader, a.createScreen},
		{deleteScreenRoute, admins, a.byHeader, a.deleteScreen},
		{"GET /api/v1/profiles", admins, a.byHeader, a.listProfiles},
		{"DELETE /api/v1/profiles/{profile}", admins, a.byHeader, a.deleteProfile},
	}
}

func (a *api) createScreen(c *call) error {
	request := client.NewScreen{IdempotencyKey: c.r.Header.Get("Idempotency-Key")}
	if err := c.read(&request); err != nil {
		return err
	}
	screen, err := a.Service.Create(c.r.Context(), request)
	if err != nil {
		return err
	}
	c.w.Header().Set("Location", "screens/"+screen.Name) // relative, so that it holds under a proxy's prefix
	writeJSON(c.w, http.StatusCreated, a.stateOf(screen, c))
	return nil
}

// deleteScreen finds its screen itself: one that is half erased is not served, and yet is not gone.
func (a *api) deleteScreen(c *call) error {
	var request client.Deletion
	if err := c.read(&request); err != nil {
		return err
	}
	name := c.r.PathValue("screen")
	err := a.Service.Delete(c.r.Context(), name, request.Force)
	if errors.Is(err, service.ErrNotCreated) {
		err = cmp.Or(a.findScreen(c, name), err)
	}
	return c.replyNothing(err)
}

func (a *api) listProfiles(c *call) error {
	profiles, err := a.Service.Profiles()
	return c.replyUnless(client.Profiles{Profiles: profiles}, err)
}

func (a *api) deleteProfile(c *call) error {
	return c.replyNothing(a.Service.DeleteProfile(c.r.PathValue("profile")))
}
