package gpu

import (
	"twofold/internal/vulkan/kernels"
	"twofold/internal/vulkan/vk"
)

// capsOf restates an adapter in the terms of the table of variants.
func capsOf(a vk.Adapter) kernels.Caps {
	c := kernels.Caps{
		Version: kernels.Version(10 + a.Version.Minor()), SharedMemory: a.SharedMemory, MemoryModel: a.MemoryModel,
		Float16: a.Float16, RTE16: a.RoundEven16, RTE32: a.RoundEven32, RTE32Alone: a.IndependentRounding,
		Conversions: a.MatrixConversions, Float8: a.Float8,
	}
	if a.LaneControl {
		c.MinLanes, c.MaxLanes = a.MinLanes, a.MaxLanes
	}
	for _, m := range a.Matrices {
		shape := kernels.MatrixShape{M: m.M, N: m.N, K: m.K, Operands: kernels.Float16, Sums: kernels.Float32}
		if m.Float8 {
			shape.Operands = kernels.E4M3
		}
		if m.Half {
			shape.Sums = kernels.Float16
		}
		c.Matrices = append(c.Matrices, shape)
	}
	return c
}
