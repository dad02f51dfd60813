package config

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/spf13/pflag"
)

func TestMain(m *testing.M) {
	os.Clearenv()
	os.Setenv("HOME", "/nonexistent")
	m.Run()
}

func load(t *testing.T, args ...string) (Config, error) {
	t.Helper()
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	AddFlags(flags, "state_dir", "config")
	AddServeFlags(flags)
	if err := flags.Parse(args); err != nil {
		t.Fatal(err)
	}
	return Load(flags)
}

func mustLoad(t *testing.T, args ...string) Config {
	t.Helper()
	c, err := load(t, args...)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func save(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "config.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestSampleHasEverySettingAtItsDefault(t *testing.T) {
	const sample = "../../../docs/screenrelay.yaml"
	if got, want := mustLoad(t, "--config", sample), mustLoad(t); !reflect.DeepEqual(got, want) {
		t.Errorf("the sample gives\n%+v, the defaults are\n%+v", got, want)
	}
	if f, err := parseFile(sample); err != nil || len(f.global) != len(new(Config).settings()) {
		t.Errorf("the sample has %d settings of %d (%v)", len(f.global), len(new(Config).settings()), err)
	}
}

func TestFlagsOverVariablesOverFile(t *testing.T) {
	path := save(t, `
listen: ":1"
metrics_listen: ":1"
max_viewers: 1
allowed_hosts: [file.example]
display: ":1"
screens:
  zebra: &common
    source: unix:run/rfb.sock
    password_file: ~/vnc.txt
  apple: {<<: *common, display: ":7"}
  mango: *common
`)
	t.Setenv("SCREENRELAY_CONFIG", path)
	t.Setenv("SCREENRELAY_LISTEN", ":2")
	t.Setenv("SCREENRELAY_METRICS_LISTEN", ":2")
	t.Setenv("SCREENRELAY_DISPLAY", ":2")
	c := mustLoad(t, "--listen=:9", "--listen=:3", "--pprof", "--allowed-hosts=A.example,b", "--allowed-hosts=c", "--screen=mango=exec:a=b c,d")
	if c.Listen != ":3" || c.MetricsListen != ":2" || c.MaxViewers != 1 || !c.Pprof || strings.Join(c.AllowedHosts, " ") != "a.example b c" {
		t.Errorf("got %+v", c)
	}
	socket := "unix:" + filepath.Join(filepath.Dir(path), "run/rfb.sock")
	want := []Screen{
		{Name: "mango", Source: "exec:a=b c,d", PasswordFile: "/nonexistent/vnc.txt", Display: ":2", Recording: Default().Shared.Recording, History: Default().Shared.History},
		{Name: "zebra", Source: socket, PasswordFile: "/nonexistent/vnc.txt", Display: ":2", Recording: Default().Shared.Recording, History: Default().Shared.History},
		{Name: "apple", Source: socket, PasswordFile: "/nonexistent/vnc.txt", Display: ":7", Recording: Default().Shared.Recording, History: Default().Shared.History},
	}
	for i := range want {
		want[i].Desktop = defaultDesktop
	}
	if !reflect.DeepEqual(c.Screens, want) {
		t.Errorf("got  %+v\nwant %+v", c.Screens, want)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "# mine\npprof: true\nscreens:\n  desk:\n    source: tcp:host:5900\n"
	want := mustLoad(t, "--pprof", "--screen=desk=tcp:host:5900")
	for name, text := range map[string]string{
		"BOM and CRLF": "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"UTF-16":       "\xff\xfe" + strings.Join(strings.Split(clean, ""), "\x00") + "\x00",
		"markers":      "---\n" + clean + "---\n",
		"yes":          strings.Replace(clean, "true", "Yes ", 1),
	} {
		if got := mustLoad(t, "--config", save(t, text)); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
	if got := mustLoad(t, "--config", save(t, "")); !reflect.DeepEqual(got, mustLoad(t)) {
		t.Errorf("an empty file gave %+v", got)
	}
}

func TestFaultsInTheFileAreNamedWithTheirLine(t *testing.T) {
	for text, want := range map[string]string{
		"\nlisen: :1":                        `line 2: unknown key "lisen"`,
		"screens:\n  a:\n    listen: :1":     `line 3: unknown key "listen"`,
		"\nmax_viewers: many":                `line 2: max_viewers: "many" is not`,
		"listen: [':1', ':2']":               "line 1: listen: takes one value",
		"embed_origins: ['https://a; x']":    "line 1: embed_origins:",
		"screens:\n  My Desk:\n":             `line 2: "My Desk" is not a screen name`,
		"screens:\n  a:\n    source: SECRET": "line 3: source: a source is unix:PATH",
		"screens:\n  - a":                    "line 2: expected lines",
		"pprof: true\npprof: false":          "line 2",
		"pprof: true\n---\npprof: false":     "line 2: a second document",
		"screens:\n\ta:":                     "line 2: found character that cannot start any token, such as a tab",
	} {
		path := save(t, text)
		_, err := load(t, "--config", path)
		if err == nil || !strings.Contains(err.Error(), path) || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "SECRET") {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
	if _, err := load(t, "--config", "/nonexistent/a.yaml"); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("a missing file gave %v", err)
	}
}

func TestFaultsInFlagsAreUsageErrors(t *testing.T) {
	for args, want := range map[string]string{
		"--listen=6080":                       `--listen: "6080" is not HOST:PORT`,
		"--screen=ws://host/?token=SECRET":    "NAME=SOURCE",
		"--screen=a=http://host/?t=SECRET":    "a source is unix:PATH",
		"--webrtc-servers=turn:SECRET@host":   "needs credentials",
		"--webrtc-servers=http://a:SECRET@b":  "write a server as",
		"--webrtc-public-addresses=a.example": "is not an IP address",
		"--screen=../a=unix:s":                "is not a screen name",
		"--screen=a=unix:s --screen=a=unix:t": "named twice",
	} {
		_, err := load(t, strings.Fields(args)...)
		if _, usage := errors.AsType[UsageError](err); !usage || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "SECRET") {
			t.Errorf("%s: got %v, want %s", args, err, want)
		}
	}
}
