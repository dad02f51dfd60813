package api

// Patterns lists the routes, so that a test can show that it tries them all.
func Patterns() (patterns []string) {
	for _, r := range new(api).routes() {
		patterns = append(patterns, r.pattern)
	}
	return patterns
}
