package main

import (
	"context"
	"fmt"
	"hash/fnv"
	"path"
	"strings"

	"twofold/internal/engine/selfcheck"
	"twofold/internal/network/backend"
	"twofold/internal/network/model"
	"twofold/internal/network/plan"
	"twofold/internal/network/reference"
	"twofold/internal/pixels/frame"
	"twofold/internal/vulkan/kernels"
	"twofold/rr"
)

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
			if v.For(m.Format).Name != v.Name {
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
	return braces(quoted(name), g.file.array("tfvk_source", sources), g.file.array("tfvk_build", builds)), nil
}

func (g *generator) parameters(m *model.Model, p model.Parameters) string {
	block := make([]byte, kernels.ParameterBytes)
	kernels.WriteParameters(block, m, p)
	g.file.require(len(block)/4, "TFVK_MAX_PARAMETER_WORDS")
	return g.file.bytes(block)
}

// build returns a tfvk_build.
func (g *generator) build(variant int, m *model.Model, known answers) (string, error) {
	v := g.variants[variant]
	form := plan.Form{Format: known.input.Format, Fusion: v.Fusion()}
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

// answers is what the reference makes of the self-check's frame.
type answers struct {
	stress     *model.Model // has the stages of the real model, and so its shaders
	parameters model.Parameters
	input      frame.Frame
	hashes     map[string]string // by the name of the resource
}

func answersFor(m *model.Model, format frame.Format) (answers, error) {
	stress, err := selfcheck.StressModel(m)
	if err != nil {
		return answers{}, err
	}
	known := answers{
		stress:     stress,
		parameters: model.Parameters{Source: model.Render},
		input:      selfcheck.StressFrame(format, selfcheck.Size(stress)),
		hashes:     map[string]string{},
	}
	pass := plan.NewPass(stress, plan.Form{Format: format}, known.input.Size)
	output := frame.New(format, pass.Output.Size)
	err = reference.Backend{}.Run(context.Background(), &backend.Job{
		Pass:       pass,
		Parameters: known.parameters,
		Src:        known.input,
		Keep:       output.Bounds(),
		Dst:        output,
		Trace:      func(stage *plan.Stage, result []byte) { known.hashes[stage.Output.Name] = hashOf(result) },
	})
	return known, err
}

func hashOf(data []byte) string {
	hash := fnv.New64a()
	hash.Write(data)
	return fmt.Sprintf("UINT64_C(%#x)", hash.Sum64())
}

// stressCheck returns the tfvk_check that runs a whole pass.
func (g *generator) stressCheck(variant int, form plan.Form, known answers) (string, error) {
	size := known.input.Size
	var hashes []string
	for _, stage := range plan.NewPass(known.stress, form, size).Stages {
		hashes = append(hashes, known.hashes[stage.Output.Name])
	}
	network, err := g.network(variant, known.stress, form)
	input := g.file.bytes(selfcheck.Samples(known.input))
	parameters := g.parameters(known.stress, known.parameters)
	return braces(network, size.X, size.Y, input, parameters, g.file.pointer("uint64_t", hashes...)), err
}

// probeCheck returns the tfvk_check for a probe. To the library that is a network of one stage, whose sizes are fixed.
func (g *generator) probeCheck(variant int, probe kernels.Probe) (string, error) {
	shader, err := g.shader(variant, probe.Shader)
	const input, result = 0, 1 // the first resource lies at the start of the arena, where a probe looks for its input
	resources := []string{
		input:  braces(fixed(len(probe.Arena)), fixed(1), 1, 0, 0),
		result: braces(fixed(len(probe.Want)), fixed(1), 1, 0, 0),
	}
	name := quoted(strings.TrimSuffix(path.Base(probe.Shader.Module.Source), ".comp"))
	grids := g.file.array("tfvk_grid", []string{braces(resultWord(), result)})
	stage := braces(name, shader, g.push(probe.Stage), grids, fixed(probe.Groups.X), fixed(probe.Groups.Y))
	network := g.file.pointer("tfvk_network", braces(
		g.file.array("tfvk_stage", []string{stage}),
		g.file.array("tfvk_resource", resources),
		input,
		result,
		g.file.bytes(probe.Weights),
	))
	hashes := g.file.pointer("uint64_t", hashOf(probe.Want))
	return braces(network, 1, 1, g.file.bytes(probe.Arena), g.file.words(nil), hashes), err
}
