// Package python tests the Python package as its users get it: installed by pip, outside the repository.
package python

import (
	"os"
	"path/filepath"
	"testing"

	"twofold/integrations/internal/hosttest"
	"twofold/internal/dev/testenv"
)

func TestMain(m *testing.M) { hosttest.Main(m) }

// players returns a shell with the Python, VapourSynth, mpv and ffmpeg of scripts/setup.sh --all, and the upscale
// command. Its Python finds packages in the folder "site".
func players(t *testing.T) hosttest.Shell {
	t.Helper()
	testenv.Extra(t, "Python and VapourSynth")
	tools := filepath.Join(os.Getenv("TWOFOLD_TOOLS"), "players", "bin")
	for _, tool := range []string{"python3", "pytest", "vspipe", "mpv", "ffmpeg"} {
		testenv.Tool(t, filepath.Join(tools, tool))
	}
	for _, tool := range []string{"git", "convert", "compare", "readelf"} {
		testenv.Tool(t, tool)
	}
	folder := t.TempDir()
	shell := hosttest.Shell{Folder: folder, Variables: []string{
		"PATH=" + folder + ":" + tools + ":" + os.Getenv("PATH"),
		"PYTHONPATH=" + filepath.Join(folder, "site"),
		"PYTHONPYCACHEPREFIX=" + filepath.Join(folder, "bytecode"),
		"PIP_NO_INDEX=1",
		"PIP_ROOT_USER_ACTION=ignore",
	}}
	shell.Run(t, `go -C "$REPOSITORY" build -o "$PWD" ./cmd/upscale`)
	return shell
}

// runExample holds the example to the command's pixels.
const runExample = `
	convert "$REPOSITORY/samples/small.png" -resize 37x23! PNG8:in.png
	python3 "$REPOSITORY/examples/python/enlarge.py" in.png out.png
	upscale in.png - | compare -metric AE - out.png null:`

func TestPackage(t *testing.T) {
	shell := players(t)
	shell.Run(t, `
		"$REPOSITORY/integrations/python/wheel.sh" . 1.2.3~rc1
		python3 -m pip install --target site --no-deps twofold-1.2.3rc1-py3-none-manylinux_2_34_*.whl`)

	t.Run("passes its tests", func(t *testing.T) {
		saveSequence(t, shell)
		shell.SaveExample(t, "vapoursynth.md", "python", "twofold.vpy")
		shell.Run(t, `FIXTURES=$PWD pytest -p no:cacheprovider "$REPOSITORY/integrations/python/tests"`)
	})
	t.Run("runs its examples", func(t *testing.T) {
		shell.Run(t, runExample)
		shell.SaveExample(t, "python.md", "python", "first.py")
		if got, want := string(shell.Run(t, "python3 first.py")), "(96, 128, 3) uint8\n"; got != want {
			t.Errorf("the manual's example printed %q, want %q", got, want)
		}
	})
	t.Run("needs no more than its name says", func(t *testing.T) {
		got := shell.Run(t, `
			readelf --dynamic site/twofold/libtwofold.so | grep -oP 'NEEDED.*\[\K[^]]+' | grep -v ^ld-linux
			readelf --version-info site/twofold/libtwofold.so | grep -oP 'GLIBC_\K[0-9.]+' | sort -V | tail -1`)
		if want := "libc.so.6\n2.34\n"; string(got) != want {
			t.Errorf("it needs %q, want %q", got, want)
		}
	})
	t.Run("installs from a git URL", func(t *testing.T) {
		// A repository of its own holds the files as they are now, committed or not.
		shell.Run(t, `
			rm -r site
			git init --quiet --bare copy.git
			git --git-dir copy.git --work-tree "$REPOSITORY" add --all
			git --git-dir copy.git --work-tree "$REPOSITORY" -c user.name=test -c user.email=test commit --quiet -m test
			python3 -m pip install --target site --no-deps --no-build-isolation \
				"git+file://$PWD/copy.git#subdirectory=integrations/python"`+runExample)
	})
}
