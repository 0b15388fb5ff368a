// Package kernels knows the shaders: which variants there are, what each needs of a device, and how its weights and
// parameters are laid out. It is plain data and makes no Vulkan call.
package kernels

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"twofold/rr/shaders"
)

// Version is a Vulkan version as 10*major + minor.
type Version int

// MatrixShape is a cooperative matrix product that a device offers at subgroup scope.
type MatrixShape struct {
	M, N, K  int
	Operands Type
	Sums     Type
}

// Type is the type of a matrix's elements.
type Type uint8

// The element types that matter to the kernels.
const (
	Other Type = iota
	Float16
	Float32
	E4M3
)

// Caps is what a device offers, as far as the choice of a variant goes.
type Caps struct {
	Version            Version
	MinLanes, MaxLanes int  // the subgroup sizes that a compute shader may require; 0 if it may not
	SharedMemory       int  // bytes
	Float16            bool // shaderFloat16
	RTE16, RTE32       bool // a shader may ask for rounding to nearest even at that width
	RTE32Alone         bool // ... at 32 bits without asking at 16
	MemoryModel        bool
	Matrices           []MatrixShape
	Conversions        bool // of VK_NV_cooperative_matrix2
	Float8             bool // in cooperative matrices
}

// Variant is a row of the table: one way to compile the shaders.
type Variant struct {
	Name   string
	Kernel string // what users ask for: coopmat, fp8 or portable
	Lanes  int    // the subgroup size that it requires, or 0

	version                   Version
	tile                      int // the side of a cooperative matrix, or 0
	float16, nv2, layout, fp8 bool
	sources                   []string
}

// Variants returns the table, best first.
func Variants() []Variant {
	return slices.DeleteFunc(slices.Clone(table()), func(v Variant) bool { return v.Kernel == "-" })
}

// Emulated returns the variant with which tests run the shaders for NVIDIA's lane layout on other devices.
func Emulated() Variant { return row("lanes-emulated") }

// LaneLayout reports whether the variant relies on NVIDIA's lane layout.
func (v Variant) LaneLayout() bool { return v.layout }

// common names the row of the shaders that all variants share.
const common = "common"

var table = sync.OnceValue(func() (rows []Variant) {
	for line := range strings.Lines(string(embedded("variants.txt"))) {
		if !strings.HasPrefix(line, "#") {
			rows = append(rows, parseRow(strings.Fields(line)))
		}
	}
	return rows
})

func parseRow(fields []string) Variant {
	defines := map[string]int{}
	for define := range strings.SplitSeq(fields[3], ",") {
		name, value, _ := strings.Cut(define, "=")
		number, _ := strconv.Atoi(value)
		defines[name] = max(number, 1)
	}
	version, _ := strconv.Atoi(strings.Replace(fields[2], ".", "", 1))
	return Variant{
		Name: fields[0], Kernel: fields[1], Lanes: defines["LANES"], version: Version(version), tile: defines["TILE"],
		float16: defines["FLOAT16"] > 0, nv2: defines["NV2"] > 0, layout: defines["LAYOUT"] > 0, fp8: defines["FP8"] > 0,
		sources: strings.Split(fields[4], ","),
	}
}

func row(name string) Variant {
	return table()[slices.IndexFunc(table(), func(v Variant) bool { return v.Name == name })]
}

// owner returns the row that compiles a source for this variant.
func (v Variant) owner(source string) Variant {
	if slices.Contains(v.sources, source) {
		return v
	}
	if lender, borrows := strings.CutPrefix(v.sources[len(v.sources)-1], "+"); borrows {
		return row(lender).owner(source)
	}
	return row(common)
}

// embedded returns a file of package shaders. A test opens every one, so a missing file is a broken build.
func embedded(name string) []byte {
	data, err := shaders.Files.ReadFile(name)
	if err != nil {
		panic(err)
	}
	return data
}

// sharedMemory is the most that any shader uses, and the least that Vulkan allows a device.
const sharedMemory = 16 << 10

// Runs returns nil if a device lists all that the variant needs, and otherwise names what it lacks.
func (v Variant) Runs(c Caps) error {
	offers := func(operands, sums Type) bool {
		return slices.Contains(c.Matrices, MatrixShape{v.tile, v.tile, v.tile, operands, sums})
	}
	shape := fmt.Sprintf("%dx%dx%d", v.tile, v.tile, v.tile)
	for _, need := range []struct {
		applies, met bool
		what         string
	}{
		{true, c.Version >= v.version, fmt.Sprintf("Vulkan %d.%d", v.version/10, v.version%10)},
		{true, c.SharedMemory >= sharedMemory, "16 KiB of shared memory"},
		{v.float16, c.Float16 && c.RTE16, "half-precision arithmetic that rounds to nearest even"},
		{v.Lanes > 0, offers(Float16, Float32) && offers(Float16, Float16), shape + " half-precision matrices"},
		{v.Lanes > 0, c.MemoryModel, "the Vulkan memory model"},
		{v.Lanes > 0, c.MinLanes <= v.Lanes && v.Lanes <= c.MaxLanes, fmt.Sprint("subgroups of ", v.Lanes)},
		{v.nv2, c.Conversions, "the conversions of VK_NV_cooperative_matrix2"},
		{v.fp8, c.Float8 && offers(E4M3, Float32), shape + " E4M3 matrices (VK_EXT_shader_float8)"},
	} {
		if need.applies && !need.met {
			return fmt.Errorf("%s needs %s", v.Name, need.what)
		}
	}
	return nil
}
