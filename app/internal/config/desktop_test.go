package config

import (
	"image"
	"reflect"
	"strings"
	"testing"
	"time"
)

func TestDesktopSettings(t *testing.T) {
	c := mustLoad(t, "--auto-start", "--config", save(t, "\ufeff"+strings.ReplaceAll(`geometry: 1280X800
idle_stop_minutes: 0.5
screens:
  plain:
  far: {geometry: 800 x 600, auto_start: no, min_free_memory_mb: 0, placement: Terminal, backend: SSH, sandbox: -i 'my key' bot@h}
  boxed: {sandbox: [a b, c]}
`, "\n", "\r\n")))
	shared := Desktop{Geometry: image.Pt(1280, 800), AutoStart: true, MinFreeMemoryMB: 1536, IdleStop: 30 * time.Second, Placement: "auto", Backend: "local"}
	boxed := shared
	boxed.Sandbox = []string{"a b", "c"}
	for name, want := range map[string]Desktop{
		"plain": shared, "unlisted": shared, "boxed": boxed,
		"far": {Geometry: image.Pt(800, 600), IdleStop: 30 * time.Second, Placement: "terminal", Backend: "ssh", Sandbox: []string{"-i", "my key", "bot@h"}},
	} {
		if got := c.Screen(name); got.Name != name || !reflect.DeepEqual(got.Desktop, want) {
			t.Errorf("%s: got %+v, want %+v", name, got, want)
		}
	}
	for _, line := range []string{
		"geometry: 1440", "geometry: 0x900", "geometry: 8193x900", "geometry: 99999999999999999999x900", "min_free_memory_mb: -1", "min_free_memory_mb: 1.5G",
		"idle_stop_minutes: -1", "idle_stop_minutes: 1h3", "idle_stop_minutes: .inf", "placement: host", "backend: ''", "sandbox: it's",
	} {
		key, _, _ := strings.Cut(line, " ")
		if _, err := load(t, "--config", save(t, "screens:\n  a:\n    "+line)); err == nil || !strings.Contains(err.Error(), "line 3: "+key) {
			t.Errorf("%s: got %v", line, err)
		}
	}
}
