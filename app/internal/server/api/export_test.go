package api

// Patterns lists the routes, so that a test can show that it tries them all.
func Patterns() (patterns []string) {
	for _, r := range new(api).routes() {
		patterns = append(patterns, r.pattern)
	}
	return patterns
}

// Document is the OpenAPI document.
var Document = document

// PatternFinder returns a function that gives the pattern of the route which serves a path, or else "".
func PatternFinder() func(method, path string) string {
	routeOf := routeFinder(new(api).routes())
	return func(method, path string) string { return routeOf(method, path).pattern }
}
