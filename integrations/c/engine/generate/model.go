package main

import (
	"fmt"
	"slices"

	"twofold/internal/network/model"
	"twofold/internal/network/plan"
	"twofold/internal/pixels/frame"
	"twofold/internal/vulkan/kernels"
	"twofold/rr"
)

// largestSide keeps an output within the largest image that GPUs have.
const largestSide = 16384

// model returns a tfvk_model.
func (g *generator) model(name string, m *model.Model) (string, error) {
	var sources []string
	for source := range model.Source(model.Sources) {
		parameters := g.parameters(m, model.Parameters{Source: source, Strength: m.DefaultStrength})
		sources = append(sources, braces(quoted(rr.Source(source).String()), parameters))
	}

	var builds []string
	for _, format := range []frame.Format{frame.RGBA8, frame.RGBA16} {
		known, err := answersFor(m, format)
		if err != nil {
			return "", err
		}
		for i, v := range g.variants {
			isChosen := slices.ContainsFunc(g.chosen, func(c kernels.Variant) bool { return c.Name == v.Name })
			if !isChosen || v.For(m.Format).Name != v.Name {
				continue
			}
			build, err := g.build(i, m, known)
			if err != nil {
				return "", fmt.Errorf("%s: %w", v.Name, err)
			}
			builds = append(builds, build)
		}
	}
	if builds == nil {
		return "", fmt.Errorf("none of the kernels runs a model of format %d", m.Format.Version)
	}
	side, pixels := largestSide, largestSide*largestSide
	if m.Temporal {
		side, pixels = plan.MaxTemporalSide, plan.MaxTemporalPixels
	}
	return braces(quoted(name), m.Temporal, side, pixels,
		g.file.array("tfvk_source", sources), g.file.array("tfvk_build", builds)), nil
}

func parameterWords(m *model.Model, p model.Parameters) []uint32 {
	block := make([]byte, kernels.ParameterBytes)
	kernels.WriteParameters(block, m, p)
	return wordsOf(block)
}

func (g *generator) parameters(m *model.Model, p model.Parameters) string {
	words := parameterWords(m, p)
	g.file.require(len(words), "TFVK_MAX_PARAMETER_WORDS")
	return g.file.words(words)
}

// build returns a tfvk_build.
func (g *generator) build(variant int, m *model.Model, known answers) (string, error) {
	v := g.variants[variant]
	form := plan.Form{Format: known.format, Fusion: v.Fusion()}
	network, err := g.network(variant, m, form)
	if err != nil {
		return "", err
	}
	var checks []string
	for _, probe := range v.Checks(deviceFor(v), m.Format) {
		check, err := g.probeCheck(variant, probe)
		if err != nil {
			return "", err
		}
		checks = append(checks, check)
	}
	stress, err := g.stressCheck(variant, form, known)
	return braces(variant, form.Format.Depth, network, g.file.array("tfvk_check", append(checks, stress))), err
}
