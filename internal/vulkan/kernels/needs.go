package kernels

import (
	"cmp"
	"fmt"
	"slices"

	"twofold/internal/vulkan/vk"
)

// The shared memory that variants need. The first is the least that Vulkan allows a device, and is enough for those
// that use only floats. All others run format 1 on portable-f16, or need as much as it does.
const (
	plainSharedMemory = 16 << 10
	largeSharedMemory = 32 << 10
)

// Runs returns nil if a device lists all that the variant needs, and otherwise names what it lacks. A shader is given
// only to a device that passes this: some drivers hang on what they do not list.
func (v Variant) Runs(a vk.Adapter) error {
	hasUnits := v.Body != Plain && !v.emulated
	_, hasShape := v.Shape(a)
	for _, need := range []struct {
		applies, met bool
		what         string
	}{
		{true, a.Version >= v.vulkan(), fmt.Sprintf("Vulkan 1.%d", v.vulkan().Minor())},
		{true, a.SharedMemory >= plainSharedMemory, "16 KiB of shared memory"},
		{!v.floatsOnly, a.Float16 && a.RoundEven16, "half-precision arithmetic that rounds to nearest even"},
		{v.Body == Plain && v.Operands == vk.Int8, a.DotProducts, "8-bit dot products"},
		{v.Body == Lanes && !v.emulated, a.Vendor == vk.NVIDIA, "NVIDIA's layout of matrices"},
		{!v.floatsOnly, a.SharedMemory >= largeSharedMemory, "32 KiB of shared memory"},
		{hasUnits, a.MemoryModel, "the Vulkan memory model"},
		{hasUnits, a.MinLanes > 0, "subgroups of a known size"},
		{hasUnits && v.Operands == vk.Int8, a.Int8, "8-bit integers"},
		{hasUnits, hasShape, fmt.Sprintf("%s matrices of a shape that it can use", v.Operands)},
	} {
		if need.applies && !need.met {
			return fmt.Errorf("%s needs %s", v.Name, need.what)
		}
	}
	return nil
}

func (v Variant) vulkan() vk.Version {
	if v.Body == Plain {
		return vk.Version11
	}
	return vk.Version13
}

// SubgroupSize returns the size of subgroup that the variant asks of a device, or 0 if any will do.
func (v Variant) SubgroupSize(a vk.Adapter) int {
	if v.Body == Plain || v.emulated {
		return 0
	}
	shape, _ := v.Shape(a)
	return subgroupFor(shape, a)
}

// subgroupFor goes by the units that drivers build a shape from: 32 lanes for 16 rows, on AMD's and NVIDIA's, and else
// a lane for each column, on Intel's.
func subgroupFor(shape vk.MatrixShape, a vk.Adapter) int {
	wanted := shape.N
	if shape.M >= 16 {
		wanted = 32
	}
	return min(max(wanted, a.MinLanes), a.MaxLanes)
}

// Shape returns the matrix product that the variant uses on a device: the largest that it can.
func (v Variant) Shape(a vk.Adapter) (shape vk.MatrixShape, found bool) {
	usable := slices.DeleteFunc(slices.Clone(a.Matrices), func(s vk.MatrixShape) bool { return !v.canUse(s, a) })
	if len(usable) == 0 {
		return vk.MatrixShape{}, false
	}
	return slices.MaxFunc(usable, func(a, b vk.MatrixShape) int { return cmp.Compare(a.M*a.N*a.K, b.M*b.N*b.K) }), true
}

var (
	lanesHalves = vk.MatrixShape{M: 16, N: 16, K: 16, Operands: vk.Float16}
	lanesBytes  = vk.MatrixShape{M: 16, N: 16, K: 32, Operands: vk.Int8}
)

func (v Variant) canUse(s vk.MatrixShape, a vk.Adapter) bool {
	lanes := subgroupFor(s, a)
	if s.Operands != v.Operands {
		return false
	}
	if v.Body == Lanes {
		// Attention is always in halves.
		return lanes == 32 && (s == lanesHalves || s == lanesBytes) && slices.Contains(a.Matrices, lanesHalves)
	}
	rowBytes := s.K
	if !v.holdsBytes() {
		rowBytes *= 2
	}
	divides := func(part, whole int) bool { return part > 0 && whole%part == 0 }
	// A subgroup's tokens and 32 rows make four tiles: one by four, or two by two.
	fourTiles := lanes == s.N && s.M == 8 || lanes == 2*s.N && s.M == 16
	fits := fourTiles && divides(lanes, 64) && divides(s.K, 32)
	if v.narrow {
		return fits && rowBytes == 8
	}
	return fits && rowBytes >= 16
}
