package c

import (
	"encoding/binary"
	"fmt"
	"image"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"twofold/integrations/internal/hosttest"
	"twofold/internal/network/model"
	"twofold/internal/network/plan"
	"twofold/internal/pixels/frame"
	"twofold/internal/vulkan/kernels"
	"twofold/internal/vulkan/vk"
)

// randomAdapter returns a device that has most things, with some of the products and subgroups of real GPUs.
func randomAdapter(random *rand.Rand) vk.Adapter {
	mostly := func() bool { return random.IntN(8) > 0 }
	lanes := [][2]int{{32, 32}, {32, 32}, {32, 64}, {8, 32}, {16, 32}, {8, 8}, {64, 128}, {0, 0}}[random.IntN(8)]
	a := vk.Adapter{
		Vendor:       []vk.Vendor{vk.NVIDIA, 0x1002}[random.IntN(2)],
		Kind:         []vk.Kind{vk.Discrete, vk.Software}[random.IntN(2)],
		Version:      []vk.Version{vk.Version11, vk.Version12, vk.Version13}[min(random.IntN(12), 2)],
		SharedMemory: 16 << 10 << min(random.IntN(8), 2),
		MinLanes:     lanes[0],
		MaxLanes:     lanes[1],

		Float16: mostly(), Int8: mostly(), DotProducts: mostly(), MemoryModel: mostly(),
		RoundEven16: mostly(), RoundEven32: mostly(), IndependentRounding: random.IntN(2) == 0,
	}
	shapes := [][3]int{
		{16, 16, 16}, {16, 16, 32}, {16, 8, 16}, {16, 8, 8}, {8, 8, 8}, {8, 8, 32}, {8, 16, 32}, {4, 16, 64},
	}
	for _, operands := range []vk.Element{vk.Float16, vk.E4M3, vk.Int8} {
		for _, i := range random.Perm(len(shapes))[:random.IntN(len(shapes))] {
			s := shapes[i]
			a.Matrices = append(a.Matrices, vk.MatrixShape{M: s[0], N: s[1], K: s[2], Operands: operands})
		}
	}
	return a
}

// describe returns a device as testdata/engine/dispatches.c reads it.
func describe(a vk.Adapter) string {
	missing := 0 // in the order of the bits of data.h
	for bit, has := range []bool{
		a.RoundEven16, a.RoundEven32, a.IndependentRounding, a.Float16, a.Int8, a.DotProducts, a.MemoryModel,
	} {
		if !has {
			missing |= 1 << bit
		}
	}
	software := 0
	if a.Kind == vk.Software {
		software = 1
	}
	text := fmt.Sprintf("%d %d %d %d %d %d %d %d",
		missing, a.Version, a.Vendor, a.SharedMemory, software, a.MinLanes, a.MaxLanes, len(a.Matrices))
	for _, s := range a.Matrices {
		text += fmt.Sprintf(" %d %d %d %d", s.M, s.N, s.K, s.Operands)
	}
	return text
}

func checksum(data []byte) (sum uint32) {
	for i := 0; i < len(data); i += 4 {
		sum = 31*sum + binary.LittleEndian.Uint32(data[i:])
	}
	return sum
}

// planned returns what dispatches.c must print for one kernel. The library keeps every resource, the external ones
// too, in the place that it has at the largest size.
func planned(v kernels.Variant, weights *kernels.Weights, a vk.Adapter, largest, pass *plan.Pass) []string {
	lines := []string{fmt.Sprintf("%s: arena %d weights %d", v.Name, largest.Bytes, checksum(weights.Bytes))}
	for i := range pass.Stages {
		d := weights.Dispatch(&pass.Stages[i], a)
		for j, input := range largest.Stages[i].Inputs {
			d.Stage.Inputs[j].Offset = uint32(input.Offset)
		}
		if kept := largest.Stages[i].Kept; kept != nil {
			d.Stage.Inputs[len(largest.Stages[i].Inputs)].Offset = uint32(kept.Offset)
		}
		d.Stage.Result.Offset = uint32(largest.Stages[i].Output.Offset)
		lines = append(lines, fmt.Sprintf("%s: code %d groups %dx%d %v %v", pass.Stages[i].Name,
			checksum(d.Shader.SPIRV(a)), d.Groups.X, d.Groups.Y,
			d.Stage.Push(image.Point{}), d.Shader.Specialisation()))
	}
	return lines
}

func testDispatches(t *testing.T, shell hosttest.Shell) {
	type layout struct {
		variant string
		model   *model.Model
	}
	weights := map[layout]*kernels.Weights{}
	ran := map[string]bool{}
	var cases, want []string

	random := rand.New(rand.NewPCG(1, 2))
	names := slices.Sorted(maps.Keys(testModels))
	for range 600 {
		name := names[random.IntN(len(names))]
		m, a := testModels[name], randomAdapter(random)
		format := []frame.Format{frame.RGBA8, frame.RGBA16}[random.IntN(2)]
		side := func() int { return 1 + random.IntN(4<<random.IntN(10)) }
		size := image.Pt(side(), side())
		largest := size.Add(image.Pt(side(), side()).Div(8).Mul(random.IntN(2)))
		cases = append(cases, fmt.Sprintln(name, format.Depth, largest.X, largest.Y, size.X, size.Y, describe(a)))

		for _, v := range kernels.Variants() {
			if v.Runs(a) != nil || v.For(m.Format).Name != v.Name {
				continue
			}
			ran[v.Name] = true
			key, form := layout{v.Name, m}, plan.Form{Format: format, Fusion: v.Fusion()}
			if weights[key] == nil {
				weights[key] = v.Weights(m)
			}
			lines := planned(v, weights[key], a, plan.NewPass(m, form, largest), plan.NewPass(m, form, size))
			want = append(want, lines...)
		}
	}
	if len(ran) != len(kernels.Variants()) {
		t.Errorf("the devices run only %v", ran)
	}

	shell.Save(t, "cases", []byte(strings.Join(cases, "")))
	got := strings.Split(strings.TrimSpace(string(shell.Run(t, "./dispatches <cases"))), "\n")
	for i := range min(len(got), len(want)) {
		if got[i] != want[i] {
			t.Fatalf("line %d is\n%s\nand Go plans\n%s", i+1, got[i], want[i])
		}
	}
	if len(got) != len(want) {
		t.Errorf("%d lines, and Go plans %d", len(got), len(want))
	}
}
