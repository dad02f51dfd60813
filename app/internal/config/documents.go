package config

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/screenrelay/screenrelay/app/internal/typed"
)

// ReadDocuments returns the documents that are not empty of a YAML file that a person wrote.
// Its errors name the line, and leave it to the caller to name the file.
func ReadDocuments(path string) ([]*yaml.Node, error) {
	text, err := typed.ReadFile(path)
	if err != nil {
		return nil, err
	}
	lines := slices.Collect(strings.Lines(text))
	for i, line := range lines {
		if err := typed.CheckEncoding(line); err != nil {
			return nil, fmt.Errorf("line %d: %w", i+1, err)
		}
		lines[i] = layout.ReplaceAllStringFunc(line, typed.Plain)
	}
	documents, err := parseYAML(lines)
	if err != nil {
		return nil, explainSyntax(lines, err)
	}
	return documents, nil
}
