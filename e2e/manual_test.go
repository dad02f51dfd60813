package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/screenrelay/screenrelay/internal/rig"
)

var (
	markdownLink = regexp.MustCompile(`\]\(([^):]+)\)`) // no colon, so no URL
	heading      = regexp.MustCompile(`(?m)^#+ (.*)$`)
	punctuation  = regexp.MustCompile(`[^\pL\pN _-]`)
)

func TestManualLinks(t *testing.T) {
	pages, err := filepath.Glob("../docs/*.md")
	rig.Check(t, err)
	const readme = "../README.md"
	for _, page := range pages {
		if !strings.Contains(readFile(t, readme), "(docs/"+filepath.Base(page)+")") {
			t.Errorf("the README does not list %s", page)
		}
	}
	for _, page := range append(pages, readme, "../CHANGELOG.md", "../CONTRIBUTING.md") {
		for _, link := range markdownLink.FindAllStringSubmatch(readFile(t, page), -1) {
			file, anchor, _ := strings.Cut(link[1], "#")
			target := page
			if file != "" {
				target = filepath.Join(filepath.Dir(page), file)
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s links to %s: %v", page, link[1], err)
			} else if anchor != "" && !slices.Contains(anchors(readFile(t, target)), anchor) {
				t.Errorf("%s links to %s, which has no such heading", page, link[1])
			}
		}
	}
}

func anchors(page string) (names []string) {
	for _, h := range heading.FindAllStringSubmatch(page, -1) {
		names = append(names, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(h[1]), ""), " ", "-"))
	}
	return names
}
