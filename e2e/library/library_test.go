// Package library_test uses the importable packages as another module would.
package library_test

import (
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/screenrelay/screenrelay/internal/rig"
)

const module = "github.com/screenrelay/screenrelay"

func goCommand(dir string, args ...string) *exec.Cmd {
	cmd := exec.Command("go", args...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "CGO_ENABLED=0", "GOWORK=off")
	return cmd
}

func TestEachExampleWorksInAnotherModule(t *testing.T) {
	rig.NeedsPrograms(t)
	root, other := rig.Root(t), t.TempDir()
	copyFile := func(name string) {
		text, err := os.ReadFile(filepath.Join(root, name))
		rig.Check(t, err)
		rig.Check(t, os.MkdirAll(filepath.Dir(filepath.Join(other, name)), 0o700))
		rig.Check(t, os.WriteFile(filepath.Join(other, name), text, 0o600))
	}
	copyFile("go.mod")
	copyFile("go.sum")
	for _, library := range []string{"rfb", "relay", "transports", "metrics", "client"} {
		copyFile(library + "/example_test.go")
	}
	rig.Output(t, goCommand(other, "mod", "edit", "-module", "example.com/other", "-require", module+"@v0.0.0", "-replace", module+"="+root))
	rig.Output(t, goCommand(other, "test", "-vet=off", "-ldflags=-s -w", "./..."))
}

func TestExportedNamesMentionOnlyTypesThatAnImporterCanName(t *testing.T) {
	archives := map[string]string{}
	list := goCommand(rig.Root(t), "list", "-export", "-deps", "-f", "{{.ImportPath}} {{.Export}}", "./cmd/screenrelay")
	for line := range strings.Lines(rig.Output(t, list)) {
		path, archive, _ := strings.Cut(strings.TrimSpace(line), " ")
		archives[path] = archive
	}
	loader := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(archives[path]) })
	exported := map[string][]string{}
	for path := range archives {
		if !strings.HasPrefix(path, module) || isInternal(path) {
			continue
		}
		library, err := loader.Import(path)
		rig.Check(t, err)
		for _, name := range library.Scope().Names() {
			if object := library.Scope().Lookup(name); object.Exported() {
				exported[library.Name()] = append(exported[library.Name()], name)
				for _, hidden := range unnameableIn(object) {
					t.Errorf("%s.%s mentions %s", library.Name(), name, hidden)
				}
			}
		}
	}
	if !slices.Equal(exported["app"], []string{"Main"}) || !slices.Contains(exported["relay"], "Screen") {
		t.Errorf("app exports %v, and relay %v", exported["app"], exported["relay"])
	}
}

func isInternal(path string) bool { return strings.Contains(path+"/", "/internal/") }

// unnameableIn looks at an object's type and, for a declared type, at its exported fields and methods, promoted ones included.
func unnameableIn(object types.Object) (hidden []string) {
	var visit func(types.Type)
	visitExported := func(member types.Object) {
		if member.Exported() {
			visit(member.Type())
		}
	}
	visit = func(t types.Type) {
		switch t := types.Unalias(t).(type) {
		case *types.Named:
			if name := t.Obj(); name.Pkg() != nil && (!name.Exported() || isInternal(name.Pkg().Path())) {
				hidden = append(hidden, t.String())
			}
		case *types.Map:
			visit(t.Key())
			visit(t.Elem())
		case interface{ Elem() types.Type }:
			visit(t.Elem())
		case *types.Signature:
			for _, v := range slices.AppendSeq(slices.Collect(t.Params().Variables()), t.Results().Variables()) {
				visit(v.Type())
			}
		case *types.Struct:
			for field := range t.Fields() {
				if visitExported(field); field.Embedded() && !field.Exported() {
					visit(field.Type().Underlying())
				}
			}
		}
	}
	visit(object.Type())
	if _, declared := object.(*types.TypeName); declared {
		visit(object.Type().Underlying())
		for _, receiver := range []types.Type{object.Type(), types.NewPointer(object.Type())} {
			for method := range types.NewMethodSet(receiver).Methods() {
				visitExported(method.Obj())
			}
		}
	}
	return hidden
}
