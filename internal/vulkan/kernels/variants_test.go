package kernels

import (
	"slices"
	"strings"
	"testing"
)

func fullCaps() Caps {
	return Caps{
		Version: 14, MinLanes: 32, MaxLanes: 32, SharedMemory: 48 << 10, Float16: true, RTE16: true, RTE32: true, MemoryModel: true,
		Matrices: []MatrixShape{{16, 16, 16, Float16, Float32}, {16, 16, 16, Float16, Float16}}, Conversions: true,
	}
}

func TestADeviceGetsOnlyTheVariantsThatItCanRun(t *testing.T) {
	const portable = "portable-f16 portable-f32"
	const matrices = "coopmat-lanes coopmat-16-nv2 coopmat-16 "
	e4m3 := MatrixShape{16, 16, 16, E4M3, Float32}
	for name, c := range map[string]struct {
		change func(*Caps)
		want   string
	}{
		"everything but FP8":     {func(*Caps) {}, matrices + portable},
		"FP8":                    {func(c *Caps) { c.Float8, c.Matrices = true, append(c.Matrices, e4m3) }, matrices + "fp8-16 " + portable},
		"FP8 without its shape":  {func(c *Caps) { c.Float8 = true }, matrices + portable},
		"FP8's shape alone":      {func(c *Caps) { c.Matrices = append(c.Matrices, e4m3) }, matrices + portable},
		"no conversions":         {func(c *Caps) { c.Conversions = false }, "coopmat-lanes coopmat-16 " + portable},
		"only wide subgroups":    {func(c *Caps) { c.MinLanes, c.MaxLanes = 64, 64 }, portable},
		"no subgroup control":    {func(c *Caps) { c.MinLanes, c.MaxLanes = 0, 0 }, portable},
		"only half sums":         {func(c *Caps) { c.Matrices = c.Matrices[1:] }, portable},
		"no memory model":        {func(c *Caps) { c.MemoryModel = false }, portable},
		"no rounding at 16 bits": {func(c *Caps) { c.RTE16 = false }, "portable-f32"},
		"Vulkan's minimum":       {func(c *Caps) { *c = Caps{Version: 11, SharedMemory: 16 << 10} }, "portable-f32"},
		"Vulkan 1.0":             {func(c *Caps) { c.Version = 10 }, ""},
	} {
		caps := fullCaps()
		c.change(&caps)
		var got []string
		for _, v := range Variants() {
			if v.Runs(caps) == nil {
				got = append(got, v.Name)
			}
		}
		if !slices.Equal(got, strings.Fields(c.want)) {
			t.Errorf("%s: %v run, not %s", name, got, c.want)
		}
	}
}
