package main

import (
	"regexp"
	"testing"

	"twofold/bench/internal/protocol"
	"twofold/bench/internal/quality"
	"twofold/bench/internal/table"
	"twofold/internal/testenv"
	"twofold/rr/weights"
)

// scoreEmbedded returns the results of the embedded models and Lanczos on bicubic and box input, by "method input".
func scoreEmbedded(t *testing.T, set, match, source string) map[string][]quality.Result {
	t.Helper()
	pictures, err := quality.List([]string{testenv.Shared(t, "data/eval/"+set)}, regexp.MustCompile(match))
	if err != nil {
		t.Fatal(err)
	}
	var results []quality.Result
	embedded := subjects{models: weights.Names(), device: "cpu"}
	if err := embedded.withMethods(t.Context(), []string{source}, func(methods []quality.Method) (err error) {
		results, err = quality.Score(t.Context(), pictures, protocol.Inputs[:2], append(methods, quality.Lanczos))
		return err
	}); err != nil {
		t.Fatal(err)
	}
	_, groups := table.Group(results, func(r quality.Result) string { return r.Method + " " + r.Input })
	return groups
}

func TestTheEmbeddedModelsKeepTheirQuality(t *testing.T) {
	groups := scoreEmbedded(t, "Set5", "", "hinted")
	for key, least := range map[string]float64{
		"fast bicubic": 37.25, "fast box": 36.8, "default bicubic": 37.75, "default box": 37.15, "best bicubic": 37.9, "best box": 37.35,
	} {
		if got := quality.Mean(groups[key]).Luma; !(got >= least) {
			t.Errorf("%s: %.3f dB on Set5, less than %.2f", key, got, least)
		}
	}
}

func TestTheEmbeddedModelsDoNotLoseToLanczosOnStripesThatAlias(t *testing.T) {
	groups := scoreEmbedded(t, "Set14", "barbara", "auto")
	lanczos := groups["Lanczos box"][0]
	for _, name := range weights.Names() {
		if got := groups[name+", auto box"][0]; got.Luma <= lanczos.Luma || got.RGB <= lanczos.RGB {
			t.Errorf("%s: %.2f dB in luma and %.2f in RGB; Lanczos has %.2f and %.2f", name, got.Luma, got.RGB, lanczos.Luma, lanczos.RGB)
		}
	}
}
