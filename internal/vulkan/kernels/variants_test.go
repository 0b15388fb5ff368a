package kernels

import (
	"slices"
	"strings"
	"testing"

	"twofold/internal/network/exact"
	"twofold/internal/vulkan/vk"
)

func geForce() vk.Adapter {
	return vk.Adapter{
		Vendor: vk.NVIDIA, Version: vk.Version13, MinLanes: 32, MaxLanes: 32, SharedMemory: 48 << 10,
		Float16: true, Int8: true, DotProducts: true, RoundEven16: true, RoundEven32: true, MemoryModel: true,
		Matrices: []vk.MatrixShape{lanesHalves, lanesBytes},
	}
}

func TestADeviceGetsOnlyTheVariantsThatItCanRun(t *testing.T) {
	const (
		lanes    = "coopmat-lanes-int8 coopmat-lanes "
		matrices = "coopmat-int8 coopmat-f16 "
		portable = "portable-dot portable-dot-staged portable-dot-f32 portable-f16 portable-f32"
	)
	e4m3 := vk.MatrixShape{M: 16, N: 16, K: 16, Operands: vk.E4M3}
	for name, c := range map[string]struct {
		change func(*vk.Adapter)
		want   string
	}{
		"everything but FP8": {func(*vk.Adapter) {}, lanes + matrices + portable},
		"FP8": {
			func(a *vk.Adapter) { a.Matrices = append(a.Matrices, e4m3) },
			lanes + "fp8 " + matrices + portable,
		},
		"another vendor":      {func(a *vk.Adapter) { a.Vendor = 0x1002 }, matrices + portable},
		"only wide subgroups": {func(a *vk.Adapter) { a.MinLanes, a.MaxLanes = 64, 64 }, portable},
		"only halves": {
			func(a *vk.Adapter) { a.Matrices = a.Matrices[:1] },
			"coopmat-lanes coopmat-f16 " + portable,
		},
		"only bytes": {func(a *vk.Adapter) { a.Matrices = a.Matrices[1:] }, "coopmat-int8 " + portable},
		"too large a shape": {
			func(a *vk.Adapter) { a.Matrices = []vk.MatrixShape{{M: 64, N: 64, K: 16, Operands: vk.Float16}} },
			portable,
		},
		"no subgroup control": {func(a *vk.Adapter) { a.MinLanes, a.MaxLanes = 0, 0 }, portable},
		"no memory model":     {func(a *vk.Adapter) { a.MemoryModel = false }, portable},
		"little shared memory": {
			func(a *vk.Adapter) { a.SharedMemory = 16 << 10 },
			"portable-dot-f32 portable-f32",
		},
		"no dot products": {
			func(a *vk.Adapter) { a.DotProducts = false },
			lanes + matrices + "portable-f16 portable-f32",
		},
		"no rounding at 16 bits": {func(a *vk.Adapter) { a.RoundEven16 = false }, "portable-dot-f32 portable-f32"},
		"Vulkan's minimum": {
			func(a *vk.Adapter) { *a = vk.Adapter{Version: vk.Version11, SharedMemory: 16 << 10} },
			"portable-f32",
		},
		"Vulkan 1.0": {func(a *vk.Adapter) { a.Version = 1 << 22 }, ""},
	} {
		adapter := geForce()
		c.change(&adapter)
		var got []string
		for _, v := range Variants() {
			if v.Runs(adapter) != nil {
				continue
			}
			got = append(got, v.Name)
			if err := v.For(exact.Format1).Runs(adapter); err != nil {
				t.Errorf("%s: %s runs, but not what takes its place for format 1: %v", name, v.Name, err)
			}
		}
		if !slices.Equal(got, strings.Fields(c.want)) {
			t.Errorf("%s: %v run, not %s", name, got, c.want)
		}
	}
}
