package main

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"twofold/bench/internal/protocol"
	"twofold/bench/internal/quality"
	"twofold/bench/internal/speed"
	"twofold/internal/dev/scene"
	"twofold/internal/dev/testenv"
	"twofold/internal/engine"
	"twofold/internal/media/imagefile"
	"twofold/internal/network/model"
	"twofold/internal/vulkan/kernels"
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

// save writes a report to a file.
func save(t *testing.T, path string, r report) {
	t.Helper()
	if err := (&output{path, quality.Groupings["set"]}).write(io.Discard, r); err != nil {
		t.Fatal(err)
	}
}

func TestRunsAddUpAndTheLaterOneCounts(t *testing.T) {
	t.Chdir(t.TempDir())
	timed := func(method string, height int, ms float64) speed.Result {
		return speed.Result{Method: method, Device: "D", Kernel: "k", Height: height, Frame: speed.Spread{Median: ms}}
	}
	scored := func(method, set, picture string, db float64) quality.Result {
		return quality.Result{Picture: quality.Picture{Set: set, Name: picture}, Input: "box", Method: method, Score: protocol.Score{Luma: db, SSIM: 0.5}}
	}
	save(t, "1.json", report{
		Speed:   []speed.Result{timed("ours", 720, 9), timed("peer", 720, 3)},
		Quality: []quality.Result{scored("ours", "S", "a", 10), scored("peer", "S", "a", 20), scored("peer", "T", "a", 25)},
	})
	save(t, "2.json", report{
		Speed:   []speed.Result{timed("ours", 720, 2), timed("ours", 360, 1)},
		Quality: []quality.Result{scored("ours", "S", "a", 30), scored("ours", "S", "b", 34)},
	})
	save(t, "3.json", report{Quality: []quality.Result{scored("peer", "S", "b", 22)}})
	for _, command := range []string{"summary", "plot --set S --input box -o plot.svg"} {
		if _, message := bench(t, 1, command+" 1.json 2.json"); !strings.Contains(message, "peer has scores for 1 of the 2 pictures of S") {
			t.Errorf("%s took means over different pictures: %s", command, message)
		}
	}
	text, _ := bench(t, 0, "summary 1.json 2.json 3.json")
	for _, want := range []string{
		"| Method | Kernel | 360p | 720p |", "| ours | k | 1.000 | 2.000 | | peer | k | | 3.000 |",
		"| Method | S | T |", "| ours | 32.00 / 0.5000 | | | peer | 21.00 / 0.5000 | 25.00 / 0.5000 |",
	} {
		if !strings.Contains(text, want) {
			t.Errorf("%s\nlacks\n%s", text, want)
		}
	}
}

// lumaScores runs the quality command on Street, and returns its scores by input and method.
func lumaScores(t *testing.T, flags string) map[string]float64 {
	t.Helper()
	text, _ := bench(t, 0, "quality -g cpu --json - Street "+flags)
	var r report
	if err := json.Unmarshal([]byte(text), &r); err != nil {
		t.Fatal(err)
	}
	scores := map[string]float64{}
	for _, q := range r.Quality {
		scores[q.Input+" "+q.Method] = q.Luma
	}
	return scores
}

func TestOnlyTheHintedRowFollowsTheInput(t *testing.T) {
	workIn(t)
	scores := lumaScores(t, "-n tiny.safetensors --input bicubic,box --source hinted,photo")
	if scores["bicubic tiny"] != scores["bicubic tiny, photo"] || scores["box tiny"] == scores["box tiny, photo"] {
		t.Errorf("photo suits bicubic alone, but the scores are %v", scores)
	}
}

func TestStrengthsApplyToTheModelsThatRestore(t *testing.T) {
	restoring, err := filepath.Abs("../internal/network/reference/testdata/format2/strength.safetensors")
	if err != nil {
		t.Fatal(err)
	}
	workIn(t)
	if err := os.Symlink(restoring, "restoring.safetensors"); err != nil {
		t.Fatal(err)
	}
	scores := lumaScores(t, "-n tiny.safetensors,restoring.safetensors --input soft --source hinted --strength 0,100")
	weak, strong := scores["soft restoring, strength 0"], scores["soft restoring, strength 100"]
	if len(scores) != 5 || scores["soft tiny"] == 0 || weak == 0 || strong == 0 || weak == strong {
		t.Errorf("the scores are %v", scores)
	}
}

func TestAFailureCostsOnlyItsOwnRow(t *testing.T) {
	workIn(t)
	text, message := bench(t, 1, "speed -n tiny.safetensors -g cpu --kernel coopmat,reference --height 9 --runs 1")
	if !strings.Contains(text, "| tiny | reference | 9p |") || !strings.Contains(message, "cannot run kernel coopmat") {
		t.Errorf("printed\n%s\nand\n%s", text, message)
	}
}

func TestTheReferenceRunsOnlyWhenNamed(t *testing.T) {
	var device engine.Device
	for _, v := range []kernels.Variant{
		{Name: "a1", Kernel: "a"}, {Name: "a2", Kernel: "a"}, {Name: "b1", Kernel: "b"}, {Name: "reference", Kernel: "reference"},
	} {
		device.Variants = append(device.Variants, engine.Variant{Variant: v})
	}
	for named, want := range map[string][]string{"": {"a", "b"}, "all": {"a1", "a2", "b1"}, "reference": {"reference"}} {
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
		{1, "quality --strength 101 Street", "--strength"},
		{1, "compile -g 99", "no Vulkan device 99"},
		{1, "compile --kernel simd", "cannot run kernel simd"},
		{1, "quality .", "no pictures"},
		{1, "faults -g cpu -n tiny.safetensors Street", "scene.png: too small"},
		{1, "table tiny.safetensors", "tiny.safetensors: "},
	} {
		if _, message := bench(t, c.status, c.line); !strings.Contains(message, c.want) {
			t.Errorf("%s: %q lacks %q", c.line, message, c.want)
		}
	}
}
