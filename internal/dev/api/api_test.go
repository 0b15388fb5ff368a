// Package api holds the listing of what users may rely on, and the test that
// the code still offers exactly that.
package api

import (
	"flag"
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"twofold/internal/app/cli"
)

const listing = "api.txt"

var update = flag.Bool("update", false, "add new features to "+listing)

func TestListing(t *testing.T) {
	offered := append(exported(t), flags("upscale", cli.Flags())...)
	slices.Sort(offered)
	text, err := os.ReadFile(listing)
	if err != nil {
		t.Fatal(err)
	}
	promised := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' })
	for _, line := range promised {
		if !slices.Contains(offered, line) {
			t.Errorf("removed or changed, which breaks users: %s", line)
		}
	}
	for _, line := range offered {
		if strings.Contains(line, "/internal/") {
			t.Errorf("exposes an internal type: %s", line)
		} else if !*update && !slices.Contains(promised, line) {
			t.Errorf("new; to support it for good, run go test ./internal/dev/api -update: %s", line)
		}
	}
	if *update && !t.Failed() {
		if err := os.WriteFile(listing, []byte(strings.Join(offered, "\n")+"\n"), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

func flags(command string, set *pflag.FlagSet) (lines []string) {
	set.VisitAll(func(f *pflag.Flag) {
		name := command + " --" + f.Name
		lines = append(lines, fmt.Sprintf("%s %s = %q", name, f.Value.Type(), f.DefValue))
		if f.Shorthand != "" {
			lines = append(lines, name+" is also -"+f.Shorthand)
		}
		for _, choice := range f.Annotations["choices"] {
			lines = append(lines, name+" takes "+choice)
		}
	})
	return lines
}

func goList(t *testing.T, arguments ...string) []string {
	t.Helper()
	command := exec.CommandContext(t.Context(), "go", append([]string{"list"}, arguments...)...)
	command.Stderr = t.Output()
	output, err := command.Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.FieldsFunc(string(output), func(r rune) bool { return r == '\n' })
}

// exported lists the features of every package that another module can import. Those under integrations are left out:
// they are parts of libraries whose interface is in C or Python.
func exported(t *testing.T) (lines []string) {
	t.Helper()
	compiled := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) {
		return os.Open(goList(t, "-export", "-f", "{{.Export}}", path)[0])
	})
	const libraries = `{{if and .GoFiles (ne .Name "main")}}{{.ImportPath}}{{end}}`
	for _, path := range goList(t, "-e", "-f", libraries, "twofold/...") {
		if strings.Contains(path, "/internal/") || strings.HasPrefix(path, "twofold/integrations/") {
			continue
		}
		pkg, err := compiled.Import(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range pkg.Scope().Names() {
			if object := pkg.Scope().Lookup(name); object.Exported() {
				for _, feature := range features(object) {
					lines = append(lines, path+": "+feature)
				}
			}
		}
	}
	return lines
}

// features gives a line to each field and method, so that a new one changes no old line.
func features(object types.Object) []string {
	within := func(other *types.Package) string {
		// Package rr offers the types of package frame as its own, under the same names.
		if other == object.Pkg() || other.Path() == "twofold/internal/pixels/frame" {
			return ""
		}
		return other.Path()
	}
	named, isNamed := types.Unalias(object.Type()).(*types.Named)
	if _, isType := object.(*types.TypeName); !isType || !isNamed {
		line := types.ObjectString(object, within)
		if constant, ok := object.(*types.Const); ok {
			line += " = " + constant.Val().ExactString()
		}
		return []string{line}
	}
	lines := []string{types.ObjectString(named.Obj(), within)}
	if structure, ok := named.Underlying().(*types.Struct); ok {
		lines[0] = "type " + object.Name() + " struct"
		for field := range structure.Fields() {
			if field.Exported() {
				lines = append(lines, lines[0]+", "+types.ObjectString(field, within))
			}
		}
	}
	for method := range named.Methods() {
		if method.Exported() {
			lines = append(lines, types.ObjectString(method, within))
		}
	}
	return lines
}
