package config

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/screenrelay/screenrelay/app/internal/typed"
)

// file is a parsed YAML file. It is kept as nodes, which know their lines.
type file struct {
	path      string
	global    []entry
	screens   []entry
	templates []entry
}

type entry struct{ key, value *yaml.Node }

func parseFile(path string) (file, error) {
	f := file{path: path}
	root, err := parseDocument(path)
	if err != nil {
		return f, fmt.Errorf("settings file %s: %w", path, err)
	}
	if f.global, err = f.entries(root); err != nil {
		return f, err
	}
	if f.screens, err = f.takeSection("screens"); err != nil {
		return f, err
	}
	f.templates, err = f.takeSection("templates")
	return f, err
}

// takeSection removes a key that holds named entries from the global ones, and returns those entries.
func (f *file) takeSection(key string) ([]entry, error) {
	i := slices.IndexFunc(f.global, func(e entry) bool { return e.key.Value == key })
	if i < 0 {
		return nil, nil
	}
	section := f.global[i].value
	f.global = slices.Delete(f.global, i, i+1)
	return f.entries(section)
}

func (f file) applyGlobal(c *Config) error {
	return f.apply(f.global, c.settings(), "screens", "templates")
}

func (f file) applyScreens(c *Config) error {
	for _, named := range f.screens {
		screen := c.Shared
		screen.Name = named.key.Value
		if err := CheckScreenName(screen.Name); err != nil {
			return f.errorAt(named.key, withOddCharacter(err, screen.Name))
		}
		if err := f.applyMapping(named.value, screen.fileSettings()); err != nil {
			return err
		}
		c.Screens = append(c.Screens, screen)
	}
	return nil
}

func (f file) applyMapping(mapping *yaml.Node, settings []setting) error {
	entries, err := f.entries(mapping)
	if err != nil {
		return err
	}
	return f.apply(entries, settings)
}

func (f file) apply(entries []entry, settings []setting, otherKeys ...string) error {
	for _, e := range entries {
		i := slices.IndexFunc(settings, func(s setting) bool { return s.key == e.key.Value })
		if i < 0 {
			for _, s := range settings {
				otherKeys = append(otherKeys, s.key)
			}
			slices.Sort(otherKeys)
			name := shownKey(e.key)
			return f.errorAt(e.key, fmt.Errorf("%w; the keys here are %s", withOddCharacter(fmt.Errorf("unknown key %q", name), name), strings.Join(otherKeys, ", ")))
		}
		if err := f.set(settings[i].value, e); err != nil {
			return err
		}
	}
	return nil
}

func (f file) set(to value, e entry) error {
	switch {
	case isNull(e.value):
		return nil
	case to.setNode != nil:
		return to.setNode(f, e.value)
	}
	values, err := scalars(e.value)
	if err == nil {
		err = to.set(values, filepath.Dir(f.path))
	}
	if err != nil {
		return f.errorAt(e.key, fmt.Errorf("%s: %w", e.key.Value, err))
	}
	return nil
}

// entries returns a mapping's pairs in order, with aliases and merges resolved.
func (f file) entries(mapping *yaml.Node) ([]entry, error) {
	if isNull(mapping) {
		return nil, nil
	}
	if mapping.Kind != yaml.MappingNode {
		return nil, f.errorAt(mapping, cmp.Or(typed.CheckWords(mapping.Value), errors.New("expected lines of the form `key: value`, with a space after the colon")))
	}
	if err := f.checkKeys(mapping); err != nil {
		return nil, err
	}
	var values map[string]yaml.Node
	if err := mapping.Decode(&values); err != nil {
		return nil, f.errorAt(mapping, err)
	}
	var entries []entry
	for name, value := range values {
		key := &yaml.Node{Value: name, Line: value.Line, Column: value.Column}
		for pair := range slices.Chunk(mapping.Content, 2) {
			if pair[0].Value == name {
				key = pair[0]
			}
		}
		entries = append(entries, entry{key, resolve(&value)})
	}
	slices.SortFunc(entries, func(a, b entry) int {
		return cmp.Or(a.key.Line-b.key.Line, a.key.Column-b.key.Column)
	})
	return entries, nil
}

// checkKeys refuses the keys that decoding would drop, or complain of without a remedy.
func (f file) checkKeys(mapping *yaml.Node) error {
	lines := map[string]int{}
	for pair := range slices.Chunk(mapping.Content, 2) {
		key := resolve(pair[0])
		if key.Kind != yaml.ScalarNode || isNull(key) {
			return f.errorAt(key, errors.New("YAML does not read this key as a name; put it in quotes"))
		}
		if first, seen := lines[key.Value]; seen {
			return f.errorAt(key, fmt.Errorf("%q is already on line %d; keep one of the two", shownKey(key), first))
		}
		lines[key.Value] = key.Line
	}
	return nil
}

// shownKey leaves out the rest of a misplaced URL, which may be a secret.
func shownKey(key *yaml.Node) string { return strings.SplitAfter(key.Value, "://")[0] }

// checkTag refuses a tag such as other programs' !secret and !ENV, which would otherwise be ignored.
func checkTag(node *yaml.Node) error {
	if !strings.HasPrefix(node.ShortTag(), "!!") {
		return errors.New("YAML reads a word that begins with ! as a tag, and none is supported; write the value itself, in quotes if it begins so")
	}
	return nil
}

func (f file) errorAt(node *yaml.Node, err error) error {
	return fmt.Errorf("settings file %s: line %d: %w", f.path, node.Line, err)
}

// items takes anything but a list for a list of one.
func items(node *yaml.Node) (all []*yaml.Node) {
	if node.Kind != yaml.SequenceNode {
		return []*yaml.Node{node}
	}
	for _, item := range node.Content {
		all = append(all, resolve(item))
	}
	return all
}

func scalars(node *yaml.Node) (values []string, err error) {
	for _, item := range items(node) {
		if item.Kind != yaml.ScalarNode {
			return nil, errors.New("expected a plain value; quote it if it holds a colon and a space, or braces as in {name}")
		}
		if err := checkTag(item); err != nil {
			return nil, err
		}
		values = append(values, strings.TrimSpace(item.Value))
	}
	return values, nil
}

func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isNull(node *yaml.Node) bool { return node.ShortTag() == "!!null" }
