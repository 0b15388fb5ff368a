package c

import (
	"strings"
	"testing"

	"twofold/integrations/internal/hosttest"
	"twofold/internal/dev/testenv"
	"twofold/internal/network/exact"
	"twofold/internal/network/model"
)

// testModels are built into the library beside "fast". Between them they have every kind of stage and both formats.
var testModels = map[string]*model.Model{
	"tiny":    model.Random(1, 2, "b"),
	"levels":  model.Random(2, 1, "bvBvb^^b"),
	"history": model.RandomTemporal(4, "b"),
	"layers":  model.RandomTemporal(5, "bvb^b"),
	"old":     model.RandomIn(exact.Format1, 3, 2, "vb^"),
}

// buildEnginePrograms returns a shell that has the programs of testdata/engine, built with the sanitizers.
func buildEnginePrograms(t *testing.T) hosttest.Shell {
	t.Helper()
	testenv.Tool(t, "cc")
	// Lavapipe leaks, so the library's own blocks are counted by saboteur.c instead.
	shell := hosttest.Shell{Folder: t.TempDir(), Variables: []string{"ASAN_OPTIONS=detect_leaks=0"}}
	for name, m := range testModels {
		testModels[name] = shell.SaveModel(t, name+".model", m)
	}
	shell.Run(t, `
		engine=$REPOSITORY/integrations/c/engine
		programs=$REPOSITORY/integrations/c/testdata/engine
		checked="-g -fsanitize=address,undefined -fno-sanitize-recover=all -I$engine"
		go -C "$engine" run ./generate "$PWD/data.c" --models "fast$(printf ,%s "$PWD"/*.model)"
		`+compile+`-I"$engine/src" -c data.c
		`+compile+`$checked -c "$engine"/src/*.c "$programs/host.c"
		for program in frames dispatches speed; do
			`+compile+`$checked -o $program "$programs/$program.c" *.o -lvulkan
		done
		`+compile+`$checked -o manners "$programs"/{manners,saboteur}.c *.o -lvulkan -Wl,--wrap=calloc,--wrap=free`)
	return shell
}

func TestEngineLibrary(t *testing.T) {
	shell := buildEnginePrograms(t)
	t.Run("dispatches what Go plans", func(t *testing.T) { testDispatches(t, shell) })
	t.Run("gives the bytes of package rr", func(t *testing.T) { testFrames(t, shell) })
	t.Run("has good manners", func(t *testing.T) { runCases(t, shell) })
}

// runCases runs each case of a program called manners, which must print nothing.
func runCases(t *testing.T, shell hosttest.Shell) {
	t.Helper()
	cases := shell.Run(t, "./manners")
	if len(cases) == 0 {
		t.Fatal("the program lists no cases")
	}
	for name := range strings.FieldsSeq(string(cases)) {
		t.Run(name, func(t *testing.T) {
			if strings.HasSuffix(name, "units") {
				testenv.Extra(t, "matrix and dot product kernels")
			}
			if printed := shell.Run(t, `./manners "$1" 2>&1`, name); len(printed) > 0 {
				t.Errorf("it printed:\n%s", printed)
			}
		})
	}
}

func TestEngineDeclarationsAreKhronos(t *testing.T) {
	testenv.Extra(t, "matrix and dot product kernels")
	shell := hosttest.Shell{Folder: t.TempDir()}
	shell.Run(t, `cc -I"$VULKAN_HEADERS" -Wall -Werror -c "$REPOSITORY/integrations/c/testdata/engine/khronos.c"`)
}

func TestEngineShadersAreUpToDate(t *testing.T) {
	testenv.Extra(t, "matrix and dot product kernels")
	shell := hosttest.Shell{Folder: t.TempDir()}
	shell.Run(t, `
		shaders=$REPOSITORY/integrations/c/engine/shaders
		"$shaders/compile.sh" .
		diff --recursive . "$shaders/spv"
		"$REPOSITORY/examples/engine/compile_shaders.sh" .
		for header in *.h; do
			cmp "$header" "$REPOSITORY/examples/engine/$header"
		done`)
}
