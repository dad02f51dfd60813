package chromium

import (
	"slices"
	"strings"
	"testing"

	"github.com/screenrelay/screenrelay/internal/rig"
)

func TestFlagsThatWouldBreakAPromiseAreRefused(t *testing.T) {
	rig.Check(t, CheckFlags([]string{"--lang=de", "--kiosk", "--user-agent=a --headless b", "--display-capture-permissions-policy-allowed"}))
	for flag, cause := range map[string]string{
		"--remote-debugging-port=secret": "while a human holds control",
		"--remote-debugging-pipe":        "while a human holds control",
		"--user-data-dir=/secret":        "use a saved profile",
		"--headless":                     "off the screen",
		"-remote-debugging-port=secret":  "word 2 is not a flag", // Chromium takes one dash for two,
		" --headless":                    "word 2 is not a flag", // trims spaces,
		"--":                             "word 2 is not a flag", // and reads no flag after this
		"--{name}":                       "word 2 is not a flag",
		"https://secret.example":         "word 2 is not a flag",
	} {
		if err := CheckFlags([]string{"--lang=de", flag}); err == nil || !strings.Contains(err.Error(), cause) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q: got %v", flag, err)
		}
	}
}

func TestDisabledFeaturesAddUp(t *testing.T) {
	args := Profile(t.TempDir()).arguments([]string{disableFlag + "A,B", disableFlag + "C"})
	args = slices.DeleteFunc(args, func(arg string) bool { return !strings.HasPrefix(arg, disableFlag) })
	if want := disableFlag + strings.Join(unwantedFeatures, ",") + ",A,B,C"; !slices.Equal(args, []string{want}) {
		t.Errorf("got %q", args)
	}
}
