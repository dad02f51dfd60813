package packages

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/screenrelay/screenrelay/internal/rig"
)

// machine makes a PATH of local/, bin/ and snap/bin/, and returns the folder that holds them.
// A file whose text begins with "->" is a link.
func machine(t *testing.T, files map[string]string) string {
	root := t.TempDir()
	for name, text := range files {
		path := filepath.Join(root, name)
		rig.Check(t, os.MkdirAll(filepath.Dir(path), 0o700))
		if target, link := strings.CutPrefix(text, "->"); link {
			rig.Check(t, os.Symlink(filepath.Join(root, target), path))
		} else {
			rig.Check(t, os.WriteFile(path, []byte(text), 0o700))
		}
	}
	t.Setenv("PATH", root+"/local:"+root+"/bin:"+root+"/snap/bin")
	release, chooser := osRelease, chooserFile
	osRelease, chooserFile = root+"/os-release", root+"/gtk.portal"
	t.Cleanup(func() { osRelease, chooserFile = release, chooser })
	return root
}

func TestConfinedBrowsersArePassedOver(t *testing.T) {
	const (
		program      = "\x7fELF /snap/bin/chromium"
		transitional = "#!/bin/sh\nif ! [ -x /snap/bin/chromium ]; then\n  exit 1\nfi\nexec /snap/bin/chromium \"$@\"\n"
	)
	for name, c := range map[string]struct {
		files map[string]string
		want  string
	}{
		"Ubuntu":             {map[string]string{"bin/snap": program, "snap/bin/chromium": "->bin/snap", "bin/chromium-browser": transitional}, ""},
		"Ubuntu with Chrome": {map[string]string{"bin/snap": program, "snap/bin/chromium": "->bin/snap", "bin/chromium-browser": transitional, "bin/google-chrome": program}, "bin/google-chrome"},
		"a link to the snap": {map[string]string{"bin/snap": program, "snap/bin/chromium": "->bin/snap", "local/chromium": "->snap/bin/chromium", "bin/chromium": program}, "bin/chromium"},
		"snap run":           {map[string]string{"local/chromium": "#!/bin/sh\nexec snap run chromium \"$@\""}, ""},
		"Flatpak":            {map[string]string{"org.chromium.Chromium": "#!/bin/sh\nexec /usr/bin/flatpak run org.chromium.Chromium \"$@\"", "local/chromium": "->org.chromium.Chromium"}, ""},
		"a mention of snaps": {map[string]string{"bin/chromium": "#!/bin/sh\n# not /snap/bin/chromium\nexec /usr/lib/chromium/chromium"}, "bin/chromium"},
	} {
		t.Run(name, func(t *testing.T) {
			root := machine(t, c.files)
			if got := strings.TrimPrefix(Browser.Path(), root+"/"); got != c.want {
				t.Errorf("found %q, want %q", got, c.want)
			}
		})
	}
}

func TestUbuntuIsToldWhatToInstall(t *testing.T) {
	for release, snapOnly := range map[string]bool{
		"ID=debian\n":                                  false,
		"ID=ubuntu\nID_LIKE=debian\n":                  true,
		"ID=zorin\nID_LIKE=\"ubuntu debian\"\n":        true,
		"ID=linuxmint\nID_LIKE=\"ubuntu debian\"\n":    false,
		"ID=debian\nHOME_URL=https://ubuntu.example\n": false,
	} {
		machine(t, map[string]string{"bin/apt-get": "", "os-release": release})
		needs := Check()
		_, err := FindBrowser()
		if strings.HasSuffix(needs.Line, " chromium") == snapOnly || strings.Contains(needs.Packaged(), "chromium") == snapOnly ||
			strings.Contains(needs.BrowserAdvice, "apt-get install -y ./google-chrome") != snapOnly || strings.Contains(err.Error(), "wget") != snapOnly {
			t.Errorf("on %q: %+v, and %v", release, needs, err)
		}
	}
}

func TestTheFileChooserIsInstalledOnlyIfItIsLacking(t *testing.T) {
	for file, lacking := range map[string]bool{"gtk.portal": false, "kde.portal": true} {
		machine(t, map[string]string{"bin/apt-get": "", file: ""})
		if needs := Check(); strings.Contains(needs.Line, chooserPackage) != lacking || strings.Contains(needs.Packaged(), "file chooser") != lacking {
			t.Errorf("with %s: %+v", file, needs)
		}
	}
}
