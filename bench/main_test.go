package main

import (
	"encoding/json"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"twofold/internal/engine"
	"twofold/internal/imagefile"
	"twofold/internal/model"
	"twofold/internal/scene"
	"twofold/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// workIn moves to a folder that holds tiny.safetensors and Street/scene.png.
func workIn(t *testing.T) {
	t.Helper()
	t.Chdir(t.TempDir())
	file, err := model.Random(1, 2, "b").Marshal()
	if err := errors.Join(err, os.WriteFile("tiny.safetensors", file, 0o600), os.Mkdir("Street", 0o700),
		imagefile.Save("Street/scene.png", scene.Render(64, 64, 0))); err != nil {
		t.Fatal(err)
	}
}

// bench runs a command line that must end in status, and returns what it printed, with single spaces.
func bench(t *testing.T, status int, line string) (stdout, stderr string) {
	t.Helper()
	var out, messages strings.Builder
	if got := run(t.Context(), strings.Fields(line), &out, &messages); got != status {
		t.Fatalf("%s: status %d, want %d: %s", line, got, status, &messages)
	}
	return strings.Join(strings.Fields(out.String()), " "), messages.String()
}

func TestSavedResultsGiveTheSameTablesAndAPlot(t *testing.T) {
	workIn(t)
	timed, _ := bench(t, 0, "speed -n tiny.safetensors -g cpu --height 18 --runs 2 --json speed.json")
	scored, _ := bench(t, 0, "quality -n tiny.safetensors -g cpu --input box --sheet sheet.png --json quality.json Street")
	if !strings.Contains(timed, "| tiny | simd") || !strings.Contains(scored, "| box | tiny, auto | 1 |") {
		t.Errorf("rows are missing from\n%s\n%s", timed, scored)
	}
	if again, _ := bench(t, 0, "table quality.json speed.json"); again != timed+" "+scored {
		t.Errorf("the saved results print as\n%s", again)
	}
	bench(t, 0, "plot --set Street --input box --height 18 -o plot.svg speed.json quality.json")
	if svg, err := os.ReadFile("plot.svg"); err != nil || strings.Count(string(svg), "<circle") != 1 {
		t.Errorf("want one point: %v\n%s", err, svg)
	}
	if _, err := imagefile.Load("sheet.png"); err != nil {
		t.Error(err)
	}
}

func TestOnlyTheHintedRowFollowsTheInput(t *testing.T) {
	workIn(t)
	text, _ := bench(t, 0, "quality -n tiny.safetensors -g cpu --input bicubic,box --source hinted,photo --json - Street")
	var r report
	if err := json.Unmarshal([]byte(text), &r); err != nil {
		t.Fatal(err)
	}
	scores := map[string]float64{}
	for _, q := range r.Quality {
		scores[q.Input+" "+q.Method] = q.Luma
	}
	if scores["bicubic tiny"] != scores["bicubic tiny, photo"] || scores["box tiny"] == scores["box tiny, photo"] {
		t.Errorf("photo suits bicubic alone, but the scores are %v", scores)
	}
}

func TestAFailureCostsOnlyItsOwnRow(t *testing.T) {
	workIn(t)
	text, message := bench(t, 1, "speed -n tiny.safetensors -g cpu --kernel coopmat,reference --height 9 --runs 1")
	if !strings.Contains(text, "| tiny | reference | 9p |") || !strings.Contains(message, "cannot run kernel coopmat") {
		t.Errorf("printed\n%s\nand\n%s", text, message)
	}
}

func TestOptInKernelsRunOnlyWhenNamed(t *testing.T) {
	device := engine.Device{Variants: []engine.Variant{
		{Name: "a1", Kernel: "a"}, {Name: "a2", Kernel: "a"}, {Name: "fp8-16", Kernel: "fp8", OptIn: true}, {Name: "b1", Kernel: "b"},
		{Name: "reference", Kernel: "reference"},
	}}
	for named, want := range map[string][]string{"": {"a", "b"}, "all": {"a1", "a2", "b1"}, "fp8": {"fp8"}} {
		if got := kernelsOn(device, strings.Fields(named)); !slices.Equal(got, want) {
			t.Errorf("%q gives %v, want %v", named, got, want)
		}
	}
}

func TestMistakesAreNamed(t *testing.T) {
	workIn(t)
	for _, c := range []struct {
		status     int
		line, want string
	}{
		{2, "sped", "Usage"},
		{2, "quality", "wrong number of names"},
		{2, "speed --runs many", "--runs"},
		{1, "speed --height 0", "--height"},
		{1, "speed -g cpu -n absent", "absent"},
		{1, "speed -g cpu --shader any.glsl", "--device"},
		{1, "quality --input blur Street", `no input is called "blur"`},
		{1, "quality -g cpu -n tiny.safetensors --source film Street", `"film"`},
		{1, "quality .", "no pictures"},
		{1, "faults -g cpu -n tiny.safetensors Street", "scene.png: too small"},
		{1, "table tiny.safetensors", "tiny.safetensors: "},
	} {
		if _, message := bench(t, c.status, c.line); !strings.Contains(message, c.want) {
			t.Errorf("%s: %q lacks %q", c.line, message, c.want)
		}
	}
}
