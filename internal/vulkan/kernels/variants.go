// Package kernels knows the shaders: which variants there are, what each needs of a device, and how its weights and
// parameters are laid out. It is plain data and makes no Vulkan call.
package kernels

import (
	"slices"

	"twofold/internal/network/exact"
	"twofold/internal/network/plan"
	"twofold/internal/vulkan/vk"
)

// Body says how a variant multiplies.
type Body int

// The bodies.
const (
	Plain    Body = iota // without matrix units: product/direct.glsl, tiled.glsl or paired.glsl
	Matrices             // on matrix units of any shape: product/matrices.glsl
	Lanes                // on NVIDIA's matrix units, relying on their layout: block/lanes
)

// Variant is one way to compile the shaders.
type Variant struct {
	Name   string
	Kernel string // what users ask for: coopmat, fp8 or portable
	Body   Body

	// Operands is what it multiplies in. Only Float16 can hold format 1, so every other variant names the one that
	// runs such a model in its place.
	Operands   vk.Element
	ForFormat1 string

	// YieldsTo names the variants that are quicker wherever they run. Beside one of them, this one is not timed.
	YieldsTo []string

	floatsOnly bool // it rounds to half precision in floats, for devices that have no halves
	staged     bool // its weights go through shared memory, as those of matrices and tiles always do
	tiled      bool // its threads multiply each other's tokens: product/tiled.glsl
	paired     bool // it multiplies bytes in plain integers: product/paired.glsl
	narrow     bool // its matrices are only 8 bytes wide
	emulated   bool // it needs none of the units that it is written for
}

// variants is the table, in the order in which they are tried where the clock has no say.
var variants = []Variant{
	{Name: "coopmat-lanes-int8", Kernel: "coopmat", Body: Lanes, Operands: vk.Int8, ForFormat1: "coopmat-lanes"},
	{Name: "coopmat-lanes", Kernel: "coopmat", Body: Lanes, Operands: vk.Float16},
	{Name: "fp8", Kernel: "fp8", Body: Matrices, Operands: vk.E4M3, ForFormat1: "portable-f16"},
	{Name: "coopmat-int8", Kernel: "coopmat", Body: Matrices, Operands: vk.Int8, ForFormat1: "portable-f16"},
	{
		Name: "coopmat-int8-narrow", Kernel: "coopmat", Body: Matrices, Operands: vk.Int8, ForFormat1: "portable-f16",
		narrow: true,
	},
	{
		Name: "coopmat-f16", Kernel: "coopmat", Body: Matrices, Operands: vk.Float16,
		YieldsTo: []string{"coopmat-lanes", "coopmat-int8", "coopmat-int8-narrow"},
	},
	{Name: "portable-dot", Kernel: "portable", Operands: vk.Int8, ForFormat1: "portable-f16"},
	{Name: "portable-dot-staged", Kernel: "portable", Operands: vk.Int8, ForFormat1: "portable-f16", staged: true},
	{
		Name: "portable-dot-f32", Kernel: "portable", Operands: vk.Int8, ForFormat1: "portable-f32",
		floatsOnly: true, staged: true, YieldsTo: []string{"portable-dot"},
	},
	{
		Name: "portable-f16", Kernel: "portable", Operands: vk.Float16, tiled: true,
		YieldsTo: []string{"portable-dot"},
	},
	{
		Name: "portable-f32", Kernel: "portable", Operands: vk.Float16, floatsOnly: true,
		YieldsTo: []string{"portable-f16", "portable-dot-f32"},
	},
}

// emulations let tests run, on any device, the shaders that need NVIDIA's lane layout or FP8 units.
var emulations = []Variant{
	{Name: "emulated-lanes-int8", Body: Lanes, Operands: vk.Int8, ForFormat1: "emulated-lanes", emulated: true},
	{Name: "emulated-lanes", Body: Lanes, Operands: vk.Float16, emulated: true},
	{Name: "emulated-fp8", Operands: vk.E4M3, ForFormat1: "portable-f16", emulated: true},
}

// Variants returns those that users can run.
func Variants() []Variant { return slices.Clone(variants) }

// Emulations returns the variants that only tests run.
func Emulations() []Variant { return slices.Clone(emulations) }

// Named returns the variant of a name, which must be known.
func Named(name string) Variant {
	all := slices.Concat(variants, emulations)
	return all[slices.IndexFunc(all, func(v Variant) bool { return v.Name == name })]
}

// For returns the variant that runs a model of some format when v is asked to.
func (v Variant) For(format exact.Format) Variant {
	if format == exact.Format1 && v.ForFormat1 != "" {
		return Named(v.ForFormat1)
	}
	return v
}

// Fusion says which layers the variant runs inside its blocks. A fused gather or expansion also computes each window's
// border, which is half as much again. That pays only where the products are nearly free.
func (v Variant) Fusion() plan.Fusion {
	return plan.Fusion{Gather: v.Body == Lanes, Expand: v.Body == Lanes, Head: true}
}

// holdsBytes reports whether operands are whole steps in bytes, and not halves.
func (v Variant) holdsBytes() bool { return v.Operands != vk.Float16 }
