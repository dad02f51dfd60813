package openapi_test

import (
	"fmt"
	"image"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/screenrelay/screenrelay/internal/rig"
)

func TestAGeneratedTypeScriptClientWorksBehindAProxy(t *testing.T) {
	t.Parallel()
	x := rig.StartXvnc(t, rig.XvncOptions{Size: image.Pt(320, 200)})
	relay, documented := startRelay(t, fmt.Sprintf("templates: {default: {isolate: false, source: %q}}", x.Source()))
	target, err := url.Parse(relay.URL)
	rig.Check(t, err)
	forward := httputil.NewSingleHostReverseProxy(target)
	forward.Transport = documented.Transport(t, http.DefaultTransport)
	proxy := httptest.NewServer(http.StripPrefix("/bots", forward))
	defer proxy.Close()
	document := proxy.URL + "/bots/api/v1/openapi.json"

	project, modules := t.TempDir(), filepath.Join(rig.Root(t), "node_modules")
	rig.Check(t, os.CopyFS(project, os.DirFS("testdata/project")))
	rig.Check(t, os.Symlink(modules, filepath.Join(project, "node_modules")))
	for _, step := range [][]string{
		{"node", "validate.js", document},
		{filepath.Join(modules, "screenrelay-openapi-generator/node_modules/.bin/openapi-typescript"), document, "-o", "screenrelay.ts"},
		{filepath.Join(modules, ".bin/tsc")},
		{"node", "customer.js", document, relay.Token("admin")},
	} {
		command := exec.Command(step[0], step[1:]...)
		command.Dir = project
		if output, err := command.CombinedOutput(); err != nil {
			t.Fatalf("%s %v: %v\n%s", step[0], step[1:min(2, len(step))], err, output)
		}
	}
}
