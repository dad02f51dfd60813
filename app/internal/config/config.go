// Package config gathers the settings: flags over SCREENRELAY_* variables over
// the YAML file over the defaults.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net/netip"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/pflag"

	"github.com/screenrelay/screenrelay/app/internal/history/recording"
)

// Config is every setting. docs/configuration.md describes them.
type Config struct {
	Version string // of the program; no setting

	StateDir       string
	Listen         string
	PublicURL      string
	TLSCert        string
	TLSKey         string
	MetricsListen  string
	Pprof          bool
	AllowedHosts   []string
	AllowedOrigins []string
	EmbedOrigins   []string
	MaxViewers     int
	MaxScreens     int // of those that are created
	Hermes         string
	LogLevel       slog.Level

	VNCListen      string
	VNCUnencrypted bool

	WebRTC                bool
	WebRTCListen          string
	WebRTCPublicAddresses []netip.AddrPort
	WebRTCServers         []string

	Notify      []Webhook
	HelpLinkTTL time.Duration
	RemindAfter time.Duration // 0 for never

	// Shared holds what a screen takes when it has no setting of its own.
	Shared Screen
	// Screens is in the order given: flags first, then the file.
	Screens []Screen
	// Templates are what screens are created from.
	Templates []Template
}

// Screen is the settings of one screen. A created screen stores them as JSON, so the tags are a format.
type Screen struct {
	Name              string    `json:"name"`
	Source            string    `json:"source,omitempty"`
	Username          string    `json:"username,omitempty"`
	PasswordFile      string    `json:"password_file,omitempty"`
	SourceCertificate string    `json:"source_certificate,omitempty"`
	Display           string    `json:"display,omitempty"`
	XAuthority        string    `json:"xauthority,omitempty"`
	Recording         Recording `json:"recording"`
	History           History   `json:"history,omitzero"`

	BrowserProfile string `json:"browser_profile,omitempty"`

	Desktop
}

// Recording says whether a screen is recorded all the time, and how.
type Recording struct {
	On    bool  `json:"on"`
	Limit int64 `json:"limit"` // bytes
	FPS   int   `json:"fps"`
}

// History says what a screen's journal keeps.
type History struct {
	Age   time.Duration `json:"age"`   // 0 for any
	Limit int64         `json:"limit"` // bytes
	Text  bool          `json:"text"`  // what the bot types, and not only its length
}

// Default returns the settings that apply when nothing is set.
func Default() Config {
	return Config{
		StateDir:    filepath.Join(cmp.Or(os.Getenv("XDG_STATE_HOME"), "~/.local/state"), "screenrelay"),
		Listen:      "127.0.0.1:6080",
		MaxViewers:  2000,
		MaxScreens:  100,
		WebRTC:      true,
		HelpLinkTTL: time.Hour,
		RemindAfter: 5 * time.Minute,
		Shared: Screen{
			Desktop:   defaultDesktop,
			Recording: Recording{Limit: humanize.GByte, FPS: recording.DefaultRate},
			History:   History{Age: 30 * 24 * time.Hour, Limit: 100 * humanize.MByte},
		},
	}
}

// DefaultScreen is the name of the screen when none is given.
const DefaultScreen = "default"

var screenName = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,63}$`)

// CheckScreenName returns an error unless name can be a screen's.
func CheckScreenName(name string) error { return CheckName("screen", name) }

// CheckName is CheckScreenName for any kind of thing, such as a template.
func CheckName(kind, name string) error {
	if !screenName.MatchString(name) {
		return fmt.Errorf("%.80q is not a %s name: use up to 64 of a-z, 0-9, - and _, starting with a letter or digit", name, kind)
	}
	return nil
}

// UsageError is a fault in a flag or a variable, as opposed to one in the file.
type UsageError struct{ error }

// Load returns the settings, given flags that were declared with AddFlags.
func Load(flags *pflag.FlagSet) (Config, error) {
	c := Default()
	file, err := readFile(flags)
	if err != nil {
		return c, err
	}
	if err := file.applyGlobal(&c); err != nil {
		return c, err
	}
	if err := c.override(flags); err != nil {
		return c, UsageError{err}
	}
	if err := cmp.Or(file.applyScreens(&c), file.applyTemplates(&c)); err != nil {
		return c, err
	}
	if err := c.nameScreens(given(flags, "screen")); err != nil {
		return c, UsageError{err}
	}
	if c.StateDir, err = absolute(c.StateDir, ""); err != nil {
		return c, fmt.Errorf("no state directory (name one with --state-dir): %w", err)
	}
	return c, nil
}

// NamedFile returns the settings file that a flag or a variable names, or "".
func NamedFile(flags *pflag.FlagSet) string {
	_, paths := given(flags, "config")
	return cmp.Or(paths...)
}

func readFile(flags *pflag.FlagSet) (file, error) {
	if path := NamedFile(flags); path != "" {
		return parseFile(path)
	}
	dir, err := os.UserConfigDir()
	if err != nil {
		return file{}, nil //nolint:nilerr // without a home there is no default file
	}
	f, err := parseFile(filepath.Join(dir, "screenrelay", "config.yaml"))
	if errors.Is(err, fs.ErrNotExist) {
		return file{}, nil
	}
	return f, err
}

func (c *Config) override(flags *pflag.FlagSet) error {
	for _, s := range c.settings() {
		if origin, values := given(flags, s.key); len(values) > 0 {
			if err := s.value.set(values, ""); err != nil {
				return fmt.Errorf("%s: %w", origin, err)
			}
		}
	}
	return nil
}

// nameScreens puts the screens given as NAME=SOURCE first. One that the file
// has too keeps its other settings.
func (c *Config) nameScreens(origin string, pairs []string) error {
	var named []Screen
	for _, pair := range pairs {
		name, text, ok := strings.Cut(pair, "=")
		if !ok || strings.Contains(name, ":") {
			return fmt.Errorf("%s: write NAME=SOURCE, as in desk=unix:/run/rfb.sock", origin)
		}
		same := func(s Screen) bool { return s.Name == name }
		if slices.ContainsFunc(named, same) {
			return fmt.Errorf("%s: screen %q is named twice", origin, name)
		}
		screen := c.Shared
		if i := slices.IndexFunc(c.Screens, same); i >= 0 {
			screen = c.Screens[i]
			c.Screens = slices.Delete(c.Screens, i, i+1)
		}
		var err error
		screen.Name = name
		screen.Source, err = source(text, "")
		if err := cmp.Or(CheckScreenName(name), err); err != nil {
			return fmt.Errorf("%s %s: %w", origin, name, err)
		}
		named = append(named, screen)
	}
	c.Screens = append(named, c.Screens...)
	return nil
}
