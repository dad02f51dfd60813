package config

import (
	"image"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestTemplates(t *testing.T) {
	path := save(t, `geometry: 800x600
templates:
  shop:
    ttl: 15m
    browser: yes
    browser_flags: --lang=de "--user-agent=a b {name}"
    read_only_paths: ["my fonts, old", /opt/tools]
  open: {isolate: false, source: "exec:connect {name}", browser_profile: "/bots/{name}"}
screens:
  desk:
`)
	c := mustLoad(t, "--config", path)
	shop, _ := c.Template("shop")
	ada := shop.For("ada")
	if shop.TTL != 15*time.Minute || !shop.Browser || !ada.Isolate || ada.Name != "ada" || ada.Geometry != image.Pt(800, 600) ||
		!slices.Equal(ada.ReadOnlyPaths, []string{filepath.Join(filepath.Dir(path), "my fonts, old"), "/opt/tools"}) {
		t.Errorf("got %+v", shop)
	}
	if bob := shop.For("bob"); !slices.Equal(bob.BrowserFlags, []string{"--lang=de", "--user-agent=a b bob"}) {
		t.Errorf("the second screen has the flags %q", bob.BrowserFlags)
	}
	if open, _ := c.Template("open"); open.Isolate || open.For("ada").Source != "exec:connect ada" || open.For("ada").BrowserProfile != "/bots/ada" {
		t.Errorf("got %+v", open)
	}
	if unlisted, found := c.Template(DefaultTemplate); !found || !unlisted.Isolate || c.Screen("desk").Isolate {
		t.Error("only created screens are isolated unasked")
	}
	if _, found := c.Template("other"); found {
		t.Error("any name is a template")
	}
	for text, cause := range map[string]string{
		"templates: {Shop: }":                                           "not a template name",
		"templates: {shop: {ttl: soon}}":                                "line 1: ttl",
		"templates: {shop: {browser_flags: --remote-debugging-port=1}}": "browser_flags: --remote-debugging-port would let the bot",
		"templates: {shop: {run: [greet, {name}]}}":                     "quote it if it holds a colon and a space, or braces",
		"isolate: false":                                                "unknown key",
		"screens: {desk: {ttl: 1h}}":                                    "unknown key",
	} {
		if _, err := load(t, "--config", save(t, text)); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: got %v", text, err)
		}
	}
}
