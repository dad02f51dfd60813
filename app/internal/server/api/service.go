package api

func (a *api) serviceRoutes() []route { return nil }
