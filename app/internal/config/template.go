package config

import (
	"image"
	"slices"
	"strings"
	"time"
)

// DefaultTemplate is the template of a screen that is created without one. It exists even if the file omits it.
const DefaultTemplate = "default"

// A Template is what screens are created from. Its Name is its own, and no screen's.
type Template struct {
	Screen
	TTL     time.Duration // 0 for no end
	Browser bool          // starts with the screen
}

// Template returns the template of that name.
func (c Config) Template(name string) (t Template, found bool) {
	if i := slices.IndexFunc(c.Templates, func(t Template) bool { return t.Name == name }); i >= 0 {
		return c.Templates[i], true
	}
	return c.blankTemplate(name), name == DefaultTemplate
}

// blankTemplate has the settings for all screens, but keeps its screens apart, and starts them whenever a bot calls.
func (c Config) blankTemplate(name string) Template {
	t := Template{Screen: c.Shared}
	t.Name, t.Isolate, t.AutoStart = name, true, true
	return t
}

// For returns the settings of the screen of that name, which takes the place of each {name} in a command, a source or a source's files.
func (t Template) For(name string) Screen {
	fill := strings.NewReplacer("{name}", name).Replace
	screen := t.Screen
	screen.Name = name
	for _, text := range []*string{&screen.Source, &screen.Username, &screen.PasswordFile, &screen.XAuthority, &screen.BrowserProfile} {
		*text = fill(*text)
	}
	for _, words := range []*[]string{&screen.Sandbox, &screen.BrowserFlags, &screen.Run} {
		*words = slices.Clone(*words)
		for i, word := range *words {
			(*words)[i] = fill(word)
		}
	}
	return screen
}

// ParseGeometry reads a desktop's size, such as 1440x900.
func ParseGeometry(text string) (image.Point, error) { return geometry(text, "") }

func (f file) applyTemplates(c *Config) error {
	for _, named := range f.templates {
		t := c.blankTemplate(named.key.Value)
		if err := CheckName("template", t.Name); err != nil {
			return f.errorAt(named.key, withOddCharacter(err, t.Name))
		}
		settings := append(t.fileSettings(), setting{key: "ttl", value: one(&t.TTL, ttlOrNever)}, setting{key: "browser", value: toggle(&t.Browser)})
		if err := f.applyMapping(named.value, settings); err != nil {
			return err
		}
		c.Templates = append(c.Templates, t)
	}
	return nil
}
