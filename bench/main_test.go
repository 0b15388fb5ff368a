package main

import (
	"encoding/json"
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"twofold/bench/internal/protocol"
	"twofold/bench/internal/quality"
	"twofold/bench/internal/report"
	"twofold/bench/internal/sequence"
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
	const outputs = "--sheet sheet.png --json quality.json"
	scored, _ := bench(t, 0, "quality -n tiny.safetensors -g cpu --input box Street "+outputs)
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
func save(t *testing.T, path string, r report.Report) {
	t.Helper()
	if err := (&output{json: path, grouping: quality.BySet}).write(io.Discard, r); err != nil {
		t.Fatal(err)
	}
}

func TestRunsAddUpAndTheLaterOneCounts(t *testing.T) {
	t.Chdir(t.TempDir())
	timed := func(method string, height int, ms float64) speed.Result {
		return speed.Result{Method: method, Device: "D", Kernel: "k", Height: height, Frame: speed.Spread{Median: ms}}
	}
	scored := func(method, set, picture string, db float64) quality.Result {
		return quality.Result{
			Picture: quality.Picture{Set: set, Name: picture},
			Input:   "box",
			Method:  method,
			Score:   protocol.Score{Luma: db, SSIM: 0.5},
		}
	}
	save(t, "1.json", report.Report{
		Speed: []speed.Result{timed("ours", 720, 9), timed("peer", 720, 3)},
		Quality: []quality.Result{
			scored("ours", "S", "a", 10), scored("peer", "S", "a", 20), scored("peer", "T", "a", 25),
		},
	})
	save(t, "2.json", report.Report{
		Speed:   []speed.Result{timed("ours", 720, 2), timed("ours", 360, 1)},
		Quality: []quality.Result{scored("ours", "S", "a", 30), scored("ours", "S", "b", 34)},
	})
	save(t, "3.json", report.Report{Quality: []quality.Result{scored("peer", "S", "b", 22)}})
	for _, command := range []string{"summary", "plot --set S --input box -o plot.svg"} {
		_, message := bench(t, 1, command+" 1.json 2.json")
		if !strings.Contains(message, "peer has scores for 1 of the 2 pictures of S") {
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

	bench(t, 0, "table --brief --json brief.json 1.json 2.json 3.json")
	for _, files := range []string{"brief.json", "1.json brief.json"} {
		if again, _ := bench(t, 0, "summary "+files); again != text {
			t.Errorf("%s give\n%s", files, again)
		}
	}
	if _, message := bench(t, 1, "summary brief.json 3.json"); !strings.Contains(message, "1 of the 2 pictures") {
		t.Errorf("one picture's score stood for a mean: %s", message)
	}
}

func TestTheManualHasTheSavedFigures(t *testing.T) { bench(t, 0, "docs --check --root ..") }

func TestDocsRewritesWhatIsStale(t *testing.T) {
	root := t.TempDir()
	if err := errors.Join(
		os.CopyFS(filepath.Join(root, "bench/results"), os.DirFS("results")),
		os.MkdirAll(filepath.Join(root, "docs/images"), 0o700),
	); err != nil {
		t.Fatal(err)
	}
	t.Chdir(root)
	write := func(page string) {
		if err := os.WriteFile("README.md", []byte(page), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	const start, end = "Before.\n<!-- results: headline -->\n", "<!-- end of results -->\nAfter.\n"
	for page, want := range map[string]string{
		start + "old\n" + end:         "stale figures in README.md and docs",
		start + start + end:           "lacks its <!-- end",
		"<!-- results: x -->\n" + end: `no table is called "x"`,
	} {
		write(page)
		if _, message := bench(t, 1, "docs --check"); !strings.Contains(message, want) {
			t.Errorf("%q: %q lacks %q", page, message, want)
		}
	}

	write(start + "old\n" + end)
	bench(t, 0, "docs")
	bench(t, 0, "docs --check")
	file, err := os.ReadFile("README.md")
	page := string(file)
	kept := strings.HasPrefix(page, start) && strings.HasSuffix(page, end)
	if err != nil || !kept || strings.Contains(page, "old\n") || !strings.Contains(page, "| `default` ") {
		t.Errorf("%v: the page is\n%s", err, page)
	}
}

func TestSequencesScoreThePeersAndBothKindsOfModel(t *testing.T) {
	text, _ := bench(t, 0, "sequences -g cpu -n fast,temporal-fast --json - "+testenv.Shared(t, "data/sequences"))
	var r report.Report
	if err := json.Unmarshal([]byte(text), &r); err != nil {
		t.Fatal(err)
	}
	// FSR 2's scores were first taken with other code than ours.
	first, fsr := r.Sequences[0], sequence.MeanLuma(r.Sequences, "fsr2")
	if first.Sequence != "town-still" || math.Abs(first.Flicker-1.65) > 0.01 || math.Abs(fsr-29.70) > 0.01 {
		t.Errorf("FSR 2 has a mean of %.3f dB, and %+v", fsr, first)
	}
	single, temporal := sequence.MeanLuma(r.Sequences, "fast"), sequence.MeanLuma(r.Sequences, "temporal-fast")
	if single <= sequence.MeanLuma(r.Sequences, "Lanczos") || temporal < 32.6 {
		t.Errorf("fast has %.2f dB, and temporal-fast %.2f", single, temporal)
	}
}

// lumaScores runs the quality command on Street, and returns its scores by input and method.
func lumaScores(t *testing.T, flags string) map[string]float64 {
	t.Helper()
	text, _ := bench(t, 0, "quality -g cpu --json - Street "+flags)
	var r report.Report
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
		{Name: "a1", Kernel: "a"}, {Name: "a2", Kernel: "a"},
		{Name: "b1", Kernel: "b"}, {Name: "reference", Kernel: "reference"},
	} {
		device.Variants = append(device.Variants, engine.Variant{Variant: v})
	}
	cases := map[string][]string{"": {"a", "b"}, "all": {"a1", "a2", "b1"}, "reference": {"reference"}}
	for named, want := range cases {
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
		{1, "sequences Street", "no sequences"},
		{1, "quality .", "no pictures"},
		{1, "faults -g cpu -n tiny.safetensors Street", "scene.png: too small"},
		{1, "table tiny.safetensors", "tiny.safetensors: "},
	} {
		if _, message := bench(t, c.status, c.line); !strings.Contains(message, c.want) {
			t.Errorf("%s: %q lacks %q", c.line, message, c.want)
		}
	}
}
