package main

import (
	"context"
	"fmt"
	"hash/fnv"
	"image"
	"path"
	"strings"

	"twofold/internal/engine/selfcheck"
	"twofold/internal/network/backend"
	"twofold/internal/network/model"
	"twofold/internal/network/plan"
	"twofold/internal/network/reference"
	"twofold/internal/pixels/frame"
	"twofold/internal/vulkan/kernels"
)

// answers is what the reference makes of the self-check's frames.
type answers struct {
	stress *model.Model // has the stages of the real model, and so its shaders
	format frame.Format
	size   image.Point
	frames []knownFrame
}

type knownFrame struct {
	input      []byte
	parameters model.Parameters
	hashes     map[string]string // by the name of the resource
}

func answersFor(m *model.Model, format frame.Format) (answers, error) {
	stress, err := selfcheck.StressModel(m)
	if err != nil {
		return answers{}, err
	}
	known := answers{stress: stress, format: format, size: selfcheck.Size(stress)}
	pass := plan.NewPass(stress, plan.Form{Format: format}, known.size)
	output := frame.New(format, pass.Output.Size)
	var history backend.History
	for number := range selfcheck.Frames(stress) {
		next := knownFrame{input: make([]byte, pass.Input.Bytes), hashes: map[string]string{}}
		job := backend.Job{
			Pass:       pass,
			Parameters: model.Parameters{Source: model.Render},
			Src:        selfcheck.StressFrame(format, known.size),
			Keep:       output.Bounds(),
			Dst:        output,
			Trace:      func(stage *plan.Stage, result []byte) { next.hashes[stage.Output.Name] = hashOf(result) },
		}
		if stress.Temporal {
			selfcheck.Animate(&job, number, &history)
		}
		if err := (reference.Backend{}).Run(context.Background(), &job); err != nil {
			return known, err
		}
		copy(next.input, selfcheck.Samples(job.Src))
		job.CopyGeometry(next.input)
		next.parameters = job.Parameters
		known.frames = append(known.frames, next)
	}
	return known, nil
}

func hashOf(data []byte) string {
	hash := fnv.New64a()
	hash.Write(data)
	return fmt.Sprintf("UINT64_C(%#x)", hash.Sum64())
}

// stressCheck returns the tfvk_check that runs whole passes.
func (g *generator) stressCheck(variant int, form plan.Form, known answers) (string, error) {
	var frames []string
	for _, f := range known.frames {
		var hashes []string
		for _, stage := range plan.NewPass(known.stress, form, known.size).Stages {
			hashes = append(hashes, f.hashes[stage.Output.Name])
		}
		parameters := g.parameters(known.stress, f.parameters)
		frames = append(frames, braces(g.file.bytes(f.input), parameters, g.file.pointer("uint64_t", hashes...)))
	}
	network, err := g.network(variant, known.stress, form)
	return braces(network, known.size.X, known.size.Y, g.file.array("tfvk_known_frame", frames)), err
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
	known := braces(g.file.bytes(probe.Arena), g.file.words(nil), g.file.pointer("uint64_t", hashOf(probe.Want)))
	return braces(network, 1, 1, g.file.array("tfvk_known_frame", []string{known})), err
}
