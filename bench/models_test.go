package main

import (
	"regexp"
	"testing"

	"twofold/bench/internal/protocol"
	"twofold/bench/internal/quality"
	"twofold/bench/internal/table"
	"twofold/internal/dev/testenv"
	"twofold/rr/weights"
)

// scoreEmbedded returns the results of the embedded models and Lanczos on one kind of input, by method.
func scoreEmbedded(t *testing.T, set, match, inputName string, sources ...string) map[string][]quality.Result {
	t.Helper()
	input, err := protocol.InputNamed(inputName)
	if err != nil {
		t.Fatal(err)
	}
	pictures, err := quality.List([]string{testenv.Shared(t, "data/eval/"+set)}, regexp.MustCompile(match))
	if err != nil {
		t.Fatal(err)
	}
	var results []quality.Result
	embedded := subjects{models: weights.Names(), device: "cpu"}
	told := &settings{sources: sources}
	if err := embedded.withMethods(t.Context(), told, func(methods []quality.Method) (err error) {
		results, err = quality.Score(t.Context(), pictures, []protocol.Input{input}, append(methods, quality.Lanczos))
		return err
	}); err != nil {
		t.Fatal(err)
	}
	_, groups := table.Group(results, func(r quality.Result) string { return r.Method })
	return groups
}

func TestTheEmbeddedModelsKeepTheirQuality(t *testing.T) {
	for input, floors := range map[string]map[string]float64{
		"bicubic": {"fast": 37.25, "default": 37.75, "best": 37.9},
		"box":     {"fast": 36.8, "default": 37.19, "best": 37.33},
	} {
		groups := scoreEmbedded(t, "Set5", "", input, "hinted", "auto")
		for name, least := range floors {
			hinted, auto := quality.MeanScore(groups[name]).Luma, quality.MeanScore(groups[name+", auto"]).Luma
			if !(hinted >= least && auto >= hinted-0.4) {
				t.Errorf("%s, %s: %.3f dB on Set5 and %.3f with auto; want %.2f, and auto within 0.4",
					name, input, hinted, auto, least)
			}
		}
	}
}

func TestTheEmbeddedModelsKeepTheirGainOnLowRateVideo(t *testing.T) {
	groups := scoreEmbedded(t, "Mixed", "", "x264", "hinted")
	floors := map[string]float64{"fast": 29.05, "default": 29.66, "best": 29.9, "restore-fast": 29.7, "restore": 30.1}
	for name, least := range floors {
		if got := quality.MeanScore(groups[name]).Luma; !(got >= least) {
			t.Errorf("%s: %.3f dB on Mixed, want %.2f", name, got, least)
		}
	}
}

func TestTheRestoringModelsKeepTheirQuality(t *testing.T) {
	for input, floors := range map[string]map[string]float64{
		"noisy": {"restore-fast": 33.55, "restore": 33.75},
		"soft":  {"restore-fast": 31.9, "restore": 32.25},
	} {
		groups := scoreEmbedded(t, "Set5", "", input, "hinted")
		for name, least := range floors {
			if got := quality.MeanScore(groups[name]).Luma; !(got >= least) {
				t.Errorf("%s, %s: %.3f dB on Set5, want %.2f", name, input, got, least)
			}
		}
	}
}

func TestTheEmbeddedModelsDoNotLoseToLanczosWhereTheInputAliases(t *testing.T) {
	for _, c := range []struct {
		set, picture, input string
		methods             []string
		lossInRGB           float64 // what is allowed
	}{
		{"Set14", "barbara", "box", []string{"fast, auto", "default, auto", "best, auto"}, 0},
		{"Mixed", "lineart", "point", []string{"fast", "default", "best", "default, auto"}, 0},
		// Untold, it leads in luma here, and trails by 0.05 dB in RGB.
		{"Mixed", "lineart", "point", []string{"best, auto"}, 0.06},
	} {
		groups := scoreEmbedded(t, c.set, c.picture, c.input, "hinted", "auto")
		lanczos := groups["Lanczos"][0]
		for _, method := range c.methods {
			if got := groups[method][0]; got.Luma <= lanczos.Luma || got.RGB <= lanczos.RGB-c.lossInRGB {
				t.Errorf("%s on %s: %.2f dB in luma and %.2f in RGB; Lanczos has %.2f and %.2f",
					method, c.picture, got.Luma, got.RGB, lanczos.Luma, lanczos.RGB)
			}
		}
	}
}
