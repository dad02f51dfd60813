package api_test

import (
	"encoding/json"
	"io/fs"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/screenrelay/screenrelay/app/internal/config"
	"github.com/screenrelay/screenrelay/app/internal/server/api"
	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/rig/contract"
)

var readContract = sync.OnceValues(func() (*contract.Contract, error) {
	text, err := api.Document()
	if err != nil {
		return nil, err
	}
	return contract.Read(text)
})

func documented(tb rig.TB) *contract.Contract {
	c, err := readContract()
	rig.Check(tb, err)
	return c
}

type document struct {
	Paths map[string]map[string]struct {
		Security   []map[string][]string
		Parameters []struct{ Name, In string }
	}
	Components struct{ Schemas map[string]*schema }
}

func readDocument(t *testing.T) (d document) {
	text, err := api.Document()
	rig.Check(t, err)
	rig.Check(t, json.Unmarshal(text, &d))
	return d
}

// A route that no operation describes fails here. An operation without a route cannot be put in the document, unless it needs no
// token, and e2e/openapi sees each of those succeed.
func TestTheDocumentHasEveryRouteWithItsRoles(t *testing.T) {
	patternOf, described := api.PatternFinder(), map[string]bool{}
	for path, operations := range readDocument(t).Paths {
		for method, o := range operations {
			pattern, roles := patternOf(strings.ToUpper(method), path), map[string]bool{}
			for _, requirement := range o.Security {
				for needed := range maps.Values(requirement) {
					roles[strings.Join(needed, " and ")] = true
				}
			}
			if got, want := slices.Sorted(maps.Keys(roles)), slices.Sorted(strings.FieldsSeq(admitted[pattern])); !slices.Equal(got, want) {
				t.Errorf("%s %s is for %v, but the document says %v", method, path, want, got)
			}
			described[pattern] = true
		}
	}
	for _, pattern := range api.Patterns() {
		if !described[strings.TrimSuffix(pattern, "/{$}")] {
			t.Errorf("openapi/openapi.yaml lacks %s", pattern)
		}
	}
}

func TestAllowedSitesMaySendTheDocumentsHeaders(t *testing.T) {
	preflight, answer := httptest.NewRequest(http.MethodOptions, "http://localhost/api/v1/screens", nil), httptest.NewRecorder()
	preflight.Header.Set("Origin", "https://app.example.com")
	api.Guard(nil, config.Config{AllowedOrigins: []string{"*"}}, nil).ServeHTTP(answer, preflight)
	for path, operations := range readDocument(t).Paths {
		for o := range maps.Values(operations) {
			for _, p := range o.Parameters {
				if p.In == "header" && !strings.Contains(answer.Header().Get("Access-Control-Allow-Headers"), p.Name) {
					t.Errorf("a page may not send %s to %s", p.Name, path)
				}
			}
		}
	}
}

// codeInSource finds a code after its status, or as a constant or field named for one.
var codeInSource = regexp.MustCompile(`(?:http\.Status\w+, |\bCode\w* += )"([a-z_]+)"`)

// Tests provoke only some of the errors.
func TestTheDocumentHasEveryCodeInTheSource(t *testing.T) {
	found := map[string]bool{}
	rig.Check(t, filepath.WalkDir(filepath.Join(rig.Root(t), "app/internal"), func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		source, err := os.ReadFile(path)
		for line := range strings.Lines(string(source)) {
			if strings.Contains(line, "http.Status") || strings.Contains(line, "Code") { // a shortcut past the slow expression
				for _, match := range codeInSource.FindAllStringSubmatch(line, -1) {
					found[match[1]] = true
				}
			}
		}
		return err
	}))
	sameWords(t, "the codes", readDocument(t).Components.Schemas["ErrorCode"].Enum, slices.Collect(maps.Keys(found)))
}

func sameWords[Word ~string](t *testing.T, what string, described []string, actual []Word) {
	t.Helper()
	for _, word := range actual {
		if !slices.Contains(described, string(word)) {
			t.Errorf("%s: the document lacks %s", what, word)
		}
	}
	for _, word := range described {
		if !slices.Contains(actual, Word(word)) {
			t.Errorf("%s: only the document has %s", what, word)
		}
	}
}
