// Command bundler minifies the viewer's source in static into bundle, which the relay embeds.
// It runs in package web's folder, by `go generate`.
package main

import (
	"errors"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
)

const source, output = "static", "bundle"

// A classic script runs as soon as it is parsed, where a module waits for the whole page. A module may bring style of its own, as text.
var entries = []struct {
	format api.Format
	style  api.Loader
	names  []string
}{
	{api.FormatIIFE, api.LoaderText, []string{"early.js", "workers/notifier.js", "workers/ticker.js"}},
	{api.FormatESModule, api.LoaderText, []string{"screen.js", "embed.js", "wall.js", "replay.js"}},
	{api.FormatDefault, api.LoaderCSS, []string{"screen.css", "wall.css", "replay.css"}},
}

// The oldest browsers that docs/viewer.md names.
var browsers = []api.Engine{{Name: api.EngineChrome, Version: "114"}, {Name: api.EngineFirefox, Version: "125"}, {Name: api.EngineSafari, Version: "17"}}

func main() {
	log.SetFlags(0)
	files, err := build(source)
	if err == nil {
		err = write(output, files)
	}
	if err != nil {
		log.Fatal(err)
	}
}

// build returns the bundle's files by name.
func build(source string) (map[string][]byte, error) {
	source, err := filepath.Abs(source)
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	for _, e := range entries {
		result := api.Build(api.BuildOptions{
			AbsWorkingDir: source, EntryPoints: e.names, Outdir: output, Bundle: true, Format: e.format, Engines: browsers,
			MinifyWhitespace: true, MinifyIdentifiers: true, MinifySyntax: true, Charset: api.CharsetUTF8,
			Loader: map[string]api.Loader{".css": e.style},
		})
		if faults := append(result.Errors, result.Warnings...); len(faults) > 0 {
			return nil, errors.New(strings.Join(api.FormatMessages(faults, api.FormatMessagesOptions{}), ""))
		}
		for _, file := range result.OutputFiles {
			files[filepath.Base(file.Path)] = file.Contents
		}
	}
	return files, nil
}

func write(dir string, files map[string][]byte) error {
	err := errors.Join(os.RemoveAll(dir), os.Mkdir(dir, 0o755))
	for name, content := range files {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), content, 0o644))
	}
	return err
}
