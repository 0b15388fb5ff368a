package drivers

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"twofold/internal/dev/testenv"
)

func TestCostsGoByEachDriversNames(t *testing.T) {
	for _, c := range []struct {
		figures map[string]float64
		want    string
	}{
		{
			map[string]float64{"VGPRs": 96, "SGPRs": 108, "Spilled VGPRs": 2, "Spilled SGPRs": 3, "Code size": 100},
			`{"registers":96,"spills":5,"code_bytes":100}`,
		},
		{map[string]float64{"Max live registers": 122, "Spills": 0, "Fills": 7}, `{"registers":122,"spills":0}`},
		{map[string]float64{"Another name": 1}, `{}`},
	} {
		if got, err := json.Marshal(costOf(c.figures)); err != nil || string(got) != c.want {
			t.Errorf("%v cost %s (%v), want %s", c.figures, got, err, c.want)
		}
	}
}

const (
	portable = "portable-dot portable-dot-staged portable-dot-f32 portable-f16 portable-f32"
	matrices = "coopmat-int8 coopmat-f16 " + portable
)

// gpus has, for each chip of scripts/on-driver, the variants that it can run. The first is the preferred one.
var gpus = []struct{ name, chip, candidates string }{
	{"Steam Deck", "amd:vangogh", portable},
	{"RDNA 3", "amd:navi31", matrices},
	{"RDNA 4", "amd:gfx1201", "fp8 " + matrices},
	{"Iris Xe", "intel:tgl", portable},
	{"Arc A", "intel:dg2", matrices},
	{"Arc B", "intel:bmg", matrices},
	{"NVK", "nouveau:174", "coopmat-lanes-int8 coopmat-lanes " + matrices},
}

func output(t *testing.T, program string, arguments ...string) []byte {
	t.Helper()
	var messages strings.Builder
	command := exec.CommandContext(t.Context(), program, arguments...)
	command.Stderr = &messages
	text, err := command.Output()
	if err != nil {
		t.Fatalf("%v: %v\n%s", command, err, &messages)
	}
	return text
}

func TestRealDriversOfferTheirKernelsAndCompileThemWithoutSpills(t *testing.T) {
	testenv.Extra(t, "real drivers' compilers")
	bench := filepath.Join(t.TempDir(), "bench")
	output(t, "go", "build", "-o", bench, "twofold/bench")
	for _, gpu := range gpus {
		t.Run(gpu.name, func(t *testing.T) {
			t.Parallel()
			preferred := strings.Fields(gpu.candidates)[0]
			compile := func(flags ...string) []Build {
				arguments := append([]string{gpu.chip, bench, "compile", "--json", "-"}, flags...)
				var report struct{ Builds []Build }
				if err := json.Unmarshal(output(t, "../../../scripts/on-driver", arguments...), &report); err != nil {
					t.Fatal(err)
				}
				return report.Builds
			}

			var candidates []string
			for _, build := range compile("--model", "") {
				candidates = append(candidates, build.Kernel)
			}
			if got := strings.Join(candidates, " "); got != gpu.candidates {
				t.Fatalf("the candidates are\n%s, want\n%s", got, gpu.candidates)
			}

			builds := compile("--kernel", preferred)
			if len(builds) != 1 || len(builds[0].Pipelines) == 0 {
				t.Fatalf("%s gave %+v", preferred, builds)
			}
			for _, p := range builds[0].Pipelines {
				switch {
				case p.Spills == nil || p.Registers == nil || p.CodeBytes == nil:
					t.Errorf("%s: a figure that we know is missing from %v", p.Name, p.Figures)
				case *p.Spills > 0:
					t.Errorf("%s spills %d in %s", preferred, *p.Spills, p.Name)
				}
			}
		})
	}
}
