package main

import (
	"errors"
	"fmt"
	"image"
	"slices"

	"twofold/internal/network/model"
	"twofold/internal/network/plan"
	"twofold/internal/vulkan/kernels"
)

// The library must size a pass without package plan. Every size there is a side of the input, scaled and rounded. So
// the pass is planned for many sides, and a formula is fitted to each size that it has.

// sampledSides covers two periods of the coarsest grid of workgroups that a model can have.
const sampledSides = 4 * model.Window << model.MaxLevels

// fit returns the tfvk_formula that gives values[i] for a side of i+1.
func fit(values []int) (string, error) {
	for divide := 1; divide <= sampledSides/2; divide *= 2 {
		for multiply := 1; multiply <= 2; multiply++ {
			// Each value allows a range of addends.
			least, most := 0, 1<<20
			for i, value := range values {
				least = max(least, value*divide-multiply*(i+1))
				most = min(most, (value+1)*divide-1-multiply*(i+1))
			}
			if least <= most {
				return braces(multiply, least, divide), nil
			}
		}
	}
	return "", fmt.Errorf("no formula gives %v and so on", values[:16])
}

// fitSize returns two tfvk_formula, for the width and the height of something in the passes.
func fitSize(passes []*plan.Pass, sizeIn func(*plan.Pass) image.Point) (string, error) {
	var widths, heights []int
	for _, pass := range passes {
		size := sizeIn(pass)
		widths = append(widths, size.X)
		heights = append(heights, size.Y)
	}
	width, widthErr := fit(widths)
	height, heightErr := fit(heights)
	return width + ", " + height, errors.Join(widthErr, heightErr)
}

// fixed returns the tfvk_formula of a constant.
func fixed(value int) string { return braces(0, value, 1) }

// resourcesOf lists a pass's resources in the order in which package plan places them.
func resourcesOf(pass *plan.Pass) (resources []*plan.Resource) {
	if pass.History != nil {
		resources = append(resources, pass.History)
	}
	for _, stage := range pass.Stages {
		if stage.Output.Lifetime == plan.Transient {
			resources = append(resources, stage.Output)
		}
	}
	return append(resources, pass.Externals()...)
}

// lifeOf returns the first and the last stage during which a resource needs its place.
func lifeOf(pass *plan.Pass, r *plan.Resource) (first, last int) {
	if r.Lifetime != plan.Transient {
		return 0, len(pass.Stages) - 1
	}
	for i, stage := range pass.Stages {
		if stage.Output == r {
			first = i
		}
		if slices.Contains(stage.Inputs, r) {
			last = i
		}
	}
	return first, last
}

// network returns a pointer to the tfvk_network with which a variant runs a model.
func (g *generator) network(variant int, m *model.Model, form plan.Form) (string, error) {
	passes := make([]*plan.Pass, sampledSides)
	for i := range passes {
		passes[i] = plan.NewPass(m, form, image.Pt(i+1, i+1))
	}
	pass := passes[0]
	resources := resourcesOf(pass)
	g.file.require(len(resources), "TFVK_MAX_RESOURCES")
	var resourceEntries []string
	for i, r := range resources {
		size, err := fitSize(passes, func(p *plan.Pass) image.Point { return resourcesOf(p)[i].Size })
		if err != nil {
			return "", fmt.Errorf("the size of %s: %w", r.Name, err)
		}
		first, last := lifeOf(pass, r)
		resourceEntries = append(resourceEntries, braces(size, r.Bytes/(r.Size.X*r.Size.Y), first, last))
	}

	weights := g.variants[variant].Weights(m)
	var stageEntries []string
	for i := range pass.Stages {
		entry, err := g.stage(variant, weights, passes, i)
		if err != nil {
			return "", fmt.Errorf("stage %s: %w", pass.Stages[i].Name, err)
		}
		stageEntries = append(stageEntries, entry)
	}
	return g.file.pointer("tfvk_network", braces(
		g.file.array("tfvk_stage", stageEntries),
		g.file.array("tfvk_resource", resourceEntries),
		slices.Index(resources, pass.Input),
		slices.Index(resources, pass.Output),
		g.file.bytes(weights.Bytes),
	)), nil
}

// stage returns a tfvk_stage.
func (g *generator) stage(variant int, weights *kernels.Weights, passes []*plan.Pass, index int) (string, error) {
	device := deviceFor(g.variants[variant])
	groups, err := fitSize(passes, func(p *plan.Pass) image.Point {
		return weights.Dispatch(&p.Stages[index], device).Groups
	})
	if err != nil {
		return "", err
	}
	stage, resources := &passes[0].Stages[index], resourcesOf(passes[0])
	var grids []string
	for i, input := range stage.Inputs {
		grids = append(grids, braces(inputWord(i), slices.Index(resources, input)))
	}
	if stage.Kept != nil {
		grids = append(grids, braces(inputWord(len(stage.Inputs)), slices.Index(resources, stage.Kept)))
	}
	grids = append(grids, braces(resultWord(), slices.Index(resources, stage.Output)))

	dispatch := weights.Dispatch(stage, device)
	shader, err := g.shader(variant, dispatch.Shader)
	return braces(quoted(stage.Name), shader, g.push(dispatch.Stage), g.file.array("tfvk_grid", grids), groups), err
}
