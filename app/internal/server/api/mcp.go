package api

func (a *api) mcp(*call) error { return badRequest("not built yet") }
