package api

func (a *api) tokenRoutes() []route { return nil }
