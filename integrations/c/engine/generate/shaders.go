package main

import (
	"bytes"
	"image"
	"slices"
	"strings"

	"twofold/internal/network/model"
	"twofold/internal/vulkan/kernels"
	"twofold/internal/vulkan/vk"
)

// shader returns the number of a shader in tfvk_shaders.
func (g *generator) shader(variant int, s kernels.Shader) (int, error) {
	c := &s.Constants
	for _, fromDevice := range []*int32{&c.MatrixM, &c.MatrixN, &c.MatrixK, &c.Lanes} {
		*fromDevice = min(*fromDevice, 1)
	}
	constants := s.Specialisation()
	g.file.require(len(constants), "TFVK_MAX_CONSTANTS")
	// A module is named after the variant that it belongs to. One that all share has no use for a kernel's product.
	owns := func(v kernels.Variant) bool { return strings.HasPrefix(s.Module.Name, v.Name+".") }
	owner := max(slices.IndexFunc(g.variants, owns), 0)
	number, _ := g.shaders.add(braces(g.module(s.Module), g.file.words(constants), owner))
	return number, g.needs[variant].addNeedsOf(s.Module)
}

// module returns a pointer to a tfvk_module.
func (g *generator) module(module kernels.Module) string {
	if pointer, found := g.modules[module.Name]; found {
		return pointer
	}
	var forms [8][]byte // by the bits of TFVK_ROUNDINGS
	body := module.SPIRV()
	for i := range forms {
		a := vk.Adapter{RoundEven16: i&1 != 0, RoundEven32: i&2 != 0, IndependentRounding: i&4 != 0}
		forms[i] = kernels.Shader{Module: module}.SPIRV(a)
		for !bytes.HasSuffix(forms[i], body) || len(body) == len(forms[i]) {
			body = body[4:]
		}
	}
	var heads []any
	for _, form := range forms {
		heads = append(heads, g.file.bytes(form[:len(form)-len(body)]))
	}
	g.modules[module.Name] = g.file.pointer("tfvk_module", braces(braces(heads...), g.file.bytes(body)))
	return g.modules[module.Name]
}

// shaderInterface returns the tfvk_interface. Each number is found by marking its field, and seeing where that lands.
func (g *generator) shaderInterface() string {
	marked := vk.Buffer{Size: 1}
	binding := func(b kernels.Buffers) int {
		return slices.IndexFunc(b.List(), func(buffer vk.Buffer) bool { return buffer.Size == marked.Size })
	}
	id := func(c kernels.Constants) int { return slices.Index(kernels.Shader{Constants: c}.Specialisation(), 1) }
	word := func(p model.Parameters) int {
		return slices.IndexFunc(parameterWords(&model.Model{Temporal: true}, p), func(w uint32) bool { return w != 0 })
	}
	bindings := len(kernels.Buffers{}.List())
	g.file.require(bindings, "TFVK_MAX_BINDINGS")
	return braces(
		bindings,
		binding(kernels.Buffers{Weights: marked}),
		binding(kernels.Buffers{Parameters: marked}),
		id(kernels.Constants{MatrixM: 1}),
		id(kernels.Constants{MatrixN: 1}),
		id(kernels.Constants{MatrixK: 1}),
		id(kernels.Constants{Lanes: 1}),
		word(model.Parameters{Jitter: [2]float32{1, 0}}),
		word(model.Parameters{Jitter: [2]float32{0, 1}}),
		word(model.Parameters{Reset: true}),
		word(model.Parameters{Debug: true}),
	)
}

// inputWord returns where an input's grid begins in the push constants.
func inputWord(input int) int {
	var stage kernels.Stage
	stage.Inputs[input].Offset = 1
	push := stage.Push(image.Point{})
	return slices.Index(push[:], 1)
}

// resultWord is inputWord for the result.
func resultWord() int {
	push := kernels.Stage{Result: kernels.Grid{Offset: 1}}.Push(image.Point{})
	return slices.Index(push[:], 1)
}

// push returns a stage's push constants. The library replaces the grids that it is told of.
func (g *generator) push(stage kernels.Stage) string {
	push := stage.Push(image.Point{})
	g.file.require(len(push), "TFVK_PUSH_WORDS")
	return g.file.words(push[:])
}
