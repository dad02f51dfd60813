package cli

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/screenrelay/screenrelay/internal/rig"
)

func TestExitCodesAndMessages(t *testing.T) {
	t.Parallel()
	running := rig.StartRelay(t, "--screen", "desk=unix:none.sock")
	idle := t.TempDir()
	places := strings.NewReplacer("RUNNING", running.StateDir, "IDLE", idle, "ADDR", strings.TrimPrefix(running.URL, "http://"),
		"TYPO", save(t, filepath.Join(idle, "typo.yaml"), "\nlisen: x"))
	for line, want := range map[string]struct {
		code int
		text string
	}{
		"version":                     {0, "screenrelay "},
		"serve --help":                {0, "Examples:"},
		"token --role watch --ttl 7d": {0, "eyJ"},
		"token --role watch --link":   {0, "http://127.0.0.1:6080/#token=eyJ"},
		"token --role watch --link --state-dir RUNNING":                  {0, running.URL + "/#token=eyJ"},
		"token --role watch --link --screen a --public-url https://h/b/": {0, "https://h/b/screens/a/#token=eyJ"},
		"takeover --state-dir RUNNING":                                   {0, "desk/viewer.sock has control"},
		"takeover dusk --state-dir RUNNING":                              {1, `the screens are ["desk"]`},
		"handback":                                                       {1, "no relay is serving"},
		"serve --listen 127.0.0.1:0 --state-dir RUNNING":                 {1, "another relay is serving"},
		"serve --notify http://a http://b/SECRET":                        {2, "serve takes no arguments; give"},
		"serve --listen ADDR":                                            {1, "address already in use"},
		"serve --config TYPO":                                            {1, `line 2: unknown key "lisen"`},
		"serve --hermes IDLE/none":                                       {1, "no such file"},
		"serve --screen a=unix:s --password-file IDLE/none":              {1, "screen a: password file"},
		"serve --tls-cert IDLE/none":                                     {1, "needs both --tls-cert and --tls-key"},
		"serve --tls-cert TYPO --tls-key TYPO":                           {1, "typo.yaml has no line -----BEGIN"},
		"serve --screen desk":                                            {2, "NAME=SOURCE"},
		"serve --lisen x":                                                {2, "unknown flag"},
		"notify":                                                         {2, "add --test"},
		"notify --test":                                                  {1, "no webhook is configured"},
		"notify --test --notify ntfy.sh/a":                               {2, "webhook 1 needs a URL"},
		"token --role agent --qr":                                        {2, "needs the role watch or control"},
		"srve":                                                           {2, "Did you mean this?"},
		"token":                                                          {2, "choose a --role"},
		"token --role owner":                                             {2, "not a role"},
		"token --role watch --ttl 0":                                     {2, "above 0"},
		"token --role watch --screen=":                                   {2, "not a screen name"},
		"takeover ../a":                                                  {2, "not a screen name"},
	} {
		var stdout, stderr strings.Builder
		args := strings.Fields(places.Replace(line))
		code := Run(t.Context(), "test", append([]string{args[0], "--state-dir", idle}, args[1:]...), &stdout, &stderr)
		said, silent := stdout.String(), stderr.String()
		if want.code != exitDone {
			said, silent = silent, said
		}
		if strings.HasPrefix(said, "http://127.0.0.1:") && strings.HasPrefix(silent, "This link will not open") {
			silent = ""
		}
		if code != want.code || !strings.Contains(said, want.text) || silent != "" {
			t.Errorf("%s: exit code %d, stdout %q, stderr %q; want %+v", line, code, &stdout, &stderr, want)
		}
	}
}
