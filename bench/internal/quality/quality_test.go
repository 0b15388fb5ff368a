package quality

import (
	"image"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"twofold/bench/internal/protocol"
	"twofold/bench/internal/table"
	"twofold/internal/dev/scene"
	"twofold/internal/dev/testenv"
	"twofold/internal/media/imagefile"
)

var everything = regexp.MustCompile("")

func list(t *testing.T, folders ...string) []Picture {
	t.Helper()
	pictures, err := List(folders, everything)
	if err != nil {
		t.Fatal(err)
	}
	return pictures
}

// sceneFolder returns a folder that holds the scene under each name.
func sceneFolder(t *testing.T, side int, names ...string) string {
	t.Helper()
	folder := t.TempDir()
	for _, name := range names {
		if err := imagefile.Save(filepath.Join(folder, name), scene.Render(side, side, 0)); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

// spoiled returns bicubic interpolation with a change made to every pixel.
func spoiled(name string, change func(pixel []byte, x, y int)) Method {
	return plain(name, func(low *image.NRGBA) *image.NRGBA {
		got := protocol.Bicubic(low)
		for i := 0; i < len(got.Pix); i += 4 {
			change(got.Pix[i:][:3], i%got.Stride/4, i/got.Stride)
		}
		return got
	})
}

// The bicubic-reduced figures for bicubic are also those of the literature: 33.68 dB and 0.9304 on Set5.
func TestPlainFiltersGiveTheKnownScores(t *testing.T) {
	pictures := list(t, testenv.Shared(t, "data/eval/Set5"), testenv.Shared(t, "data/eval/Set14"))
	results, err := Score(t.Context(), pictures, protocol.Inputs[:2], []Method{Bicubic, Lanczos})
	if err != nil {
		t.Fatal(err)
	}
	_, groups := table.Group(results, func(r Result) string { return r.Set + " " + r.Input + " " + r.Method })
	for key, want := range map[string]float64{
		"Set5 bicubic Bicubic": 33.68, "Set5 box Bicubic": 33.86,
		"Set14 bicubic Bicubic": 30.33, "Set14 box Bicubic": 30.52,
		"Set5 bicubic Lanczos": 34.32, "Set5 box Lanczos": 34.44,
		"Set14 bicubic Lanczos": 30.79, "Set14 box Lanczos": 30.88,
	} {
		if got := MeanScore(groups[key]).Luma; math.Abs(got-want) > 0.02 {
			t.Errorf("%s: %.3f dB, want %.2f", key, got, want)
		}
	}
	if got := MeanScore(groups["Set5 bicubic Bicubic"]).SSIM; math.Abs(got-0.9304) > 0.0005 {
		t.Errorf("SSIM of bicubic on Set5 is %.4f, want 0.9304", got)
	}
}

// These scores were first taken with other code than ours.
func TestLanczosGivesTheKnownScoresOnWornInputs(t *testing.T) {
	testenv.Tool(t, "ffmpeg")
	results, err := Score(t.Context(), list(t, testenv.Shared(t, "data/eval/Mixed")), protocol.Worn, []Method{Lanczos})
	if err != nil {
		t.Fatal(err)
	}
	_, groups := table.Group(results, func(r Result) string { return r.Input })
	known := map[string]float64{"jpeg40": 26.62, "x264": 27.37, "mpeg2": 26.95, "noisy": 27.57, "soft": 25.06}
	for input, want := range known {
		if got := MeanScore(groups[input]).Luma; math.Abs(got-want) > 0.02 {
			t.Errorf("%s: %.3f dB, want %.2f", input, got, want)
		}
	}
}

func TestTablesNameTheWorstPicture(t *testing.T) {
	result := func(name, method string, luma, rgb, shift float64) Result {
		score := protocol.Score{Luma: luma, RGB: rgb, SSIM: 0.5}
		return Result{Picture{Set: "S", Class: "ui", Name: name}, "box", method, score, shift}
	}
	means := Means([]Result{
		result("a", "Lanczos", 30, 28, 0), result("a", "ours", 33, 27.5, 0.1),
		result("b", "Lanczos", 40, 38, 0), result("b", "ours", 41, 39.5, 0.3),
	}, Groupings["class"])
	text := strings.Join(strings.Fields(table.Join(Tables(means)...)), " ")
	const want = "| box | ours | 2 | 37.00 | 33.50 | 0.5000 | +1.00 b | -0.50 a | 0.30 |"
	if !strings.HasPrefix(text, "S/ui ") || !strings.Contains(text, want) {
		t.Errorf("%s\nlacks\n%s", text, want)
	}
}

func TestListFindsClassesAndPassesOverOtherFiles(t *testing.T) {
	folder := sceneFolder(t, 8, "plain.png", "ui-chart.png")
	if err := os.WriteFile(filepath.Join(folder, "SOURCES.tsv"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	pictures := list(t, folder)
	if len(pictures) != 2 || pictures[0].Class != "" || pictures[1].Class != "ui" {
		t.Fatalf("listed %v", pictures)
	}
	_, err := Score(t.Context(), pictures[:1], protocol.Inputs[:1], []Method{Bicubic})
	if err == nil || !strings.Contains(err.Error(), "plain.png: too small") {
		t.Errorf("an 8x8 picture gave %v", err)
	}
	if _, err := List([]string{folder}, regexp.MustCompile("absent")); err == nil {
		t.Error("a folder with nothing to score was accepted")
	}
}

func TestFaultsAreFoundWhereTheyArePlanted(t *testing.T) {
	testenv.Tool(t, "ffmpeg")
	pictures := list(t, sceneFolder(t, 208, "scene.png"))
	measure := func(m Method) Faults {
		m.Grid = 4
		faults, err := FindFaults(t.Context(), pictures, protocol.Inputs[0], m)
		if err != nil {
			t.Fatal(err)
		}
		return faults
	}
	clean := measure(Bicubic)
	smooth := clean.GradientRMS <= 0.45 && clean.GradientMax <= 1.2
	if clean.Grid > 1e-6 || clean.Tint != 0 || !smooth || clean.Flicker == 0 {
		t.Errorf("bicubic: %+v", clean)
	}
	dotted := measure(spoiled("dots", func(pixel []byte, x, y int) {
		if x%8 < 2 && y%8 < 2 {
			pixel[1] -= min(pixel[1], 40)
		}
	}))
	if dotted.Grid < 0.5 || dotted.Flicker < 1.5*clean.Flicker || dotted.Tint != 40 {
		t.Errorf("green dots on a grid: %+v", dotted)
	}
	banded := measure(spoiled("bands", func(pixel []byte, _, _ int) {
		for i := range pixel {
			pixel[i] &^= 3
		}
	}))
	if banded.GradientRMS < 1.5 || banded.GradientMax < 3 || banded.Grid > 1e-6 {
		t.Errorf("bands: %+v", banded)
	}
	// A change of one level in the input becomes one of nine.
	jumpy := measure(spoiled("jumps", func(pixel []byte, _, _ int) {
		for i := range pixel {
			pixel[i] ^= pixel[i] & 1 << 3
		}
	}))
	if clean.Shimmer <= 0 || clean.Shimmer > 0.3 || jumpy.Shimmer < 3*clean.Shimmer {
		t.Errorf("bicubic shimmers by %v, and by %v with jumps", clean.Shimmer, jumpy.Shimmer)
	}
}
