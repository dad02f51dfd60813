package api

func (a *api) replayRoutes() []route {
	return []route{}
}
