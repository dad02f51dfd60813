package config

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"sort"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/screenrelay/screenrelay/app/internal/typed"
)

// layout matches where YAML knows only plain spaces, and a web page or a keyboard may have put others: a line up
// to its value, and the gap before a comment.
var layout = regexp.MustCompile(`(?m)^[\p{Zs}\p{Cf}-]*(?:[\w-]+[\p{Zs}\p{Cf}]*:[\p{Zs}\p{Cf}]*)?|\p{Zs}+#(?:\p{Zs}|$)`)

// parseDocument returns the root of the file's one document that is not empty.
func parseDocument(path string) (*yaml.Node, error) {
	documents, err := ReadDocuments(path)
	switch {
	case err != nil:
		return nil, err
	case len(documents) > 1:
		return nil, fmt.Errorf("line %d: a second document begins; remove the ---", documents[1].Line)
	case len(documents) == 0:
		return new(yaml.Node), nil
	}
	return documents[0].Content[0], nil
}

// parseYAML returns the documents that are not empty.
func parseYAML(lines []string) (documents []*yaml.Node, err error) {
	for decoder := yaml.NewDecoder(strings.NewReader(strings.Join(lines, ""))); ; {
		document := new(yaml.Node)
		switch err := decoder.Decode(document); {
		case errors.Is(err, io.EOF):
			return documents, nil
		case err != nil:
			return nil, err
		case !isNull(document.Content[0]):
			documents = append(documents, document)
		}
	}
}

var yamlPrefix = regexp.MustCompile(`^yaml: (line \d+: )?`)

// remedies holds what helps against the library's complaints. The first that matches counts.
var remedies = []struct{ complaint, remedy string }{
	{"cannot start any token", ", such as a tab or a backquote; indent with spaces"},
	{"tab character", "; indent with spaces"},
	{"expected ':'", "; write `key: value`, with a space after the colon, or begin a comment with #"},
	{"mapping values", "; here and in the line above, check the indentation and the space after the colon, and quote a value that holds a colon and a space"},
	{"end of stream", "; close the quote"},
	{"escape", "; put a value with backslashes in single quotes"},
	{"hexdecimal", "; put a value with backslashes in single quotes"},
	{"anchor", "; quote a value that begins with *"},
	{"", "; check the indentation, that quotes and brackets are closed, and that a value which begins with one of *&[{> is quoted"},
}

// explainSyntax finds the line of a fault, as the first with which the file fails that way. The library names no
// line for some faults, and for others the line before the block that they are in.
func explainSyntax(lines []string, fault error) error {
	i := sort.Search(len(lines), func(i int) bool {
		_, err := parseYAML(lines[:i+1])
		return err != nil && err.Error() == fault.Error()
	})
	complaint := yamlPrefix.ReplaceAllString(fault.Error(), "")
	for _, r := range remedies {
		if strings.Contains(complaint, r.complaint) {
			complaint += r.remedy
			break
		}
	}
	beforeComment, _, _ := strings.Cut(" "+lines[i], " #")
	return fmt.Errorf("line %d: %w", i+1, cmp.Or(typed.CheckWords(beforeComment), errors.New(complaint)))
}
