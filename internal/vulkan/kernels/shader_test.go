package kernels

import (
	"encoding/binary"
	"image"
	"math"
	"math/big"
	"slices"
	"testing"

	"twofold/internal/network/exact"
	"twofold/internal/network/model"
	"twofold/internal/network/plan"
	"twofold/internal/pixels/frame"
	"twofold/internal/vulkan/vk"
)

// instructions returns a module's operands, by opcode.
func instructions(module []byte) map[uint32][][]uint32 {
	all := make([]uint32, len(module)/4)
	_, _ = binary.Decode(module, binary.LittleEndian, all)
	found := map[uint32][][]uint32{}
	for rest := all[headerWords:]; len(rest) > 0; rest = rest[rest[0]>>16:] {
		found[rest[0]&0xffff] = append(found[rest[0]&0xffff], rest[1:rest[0]>>16])
	}
	return found
}

var anyModel = model.Random(1, 1, "vb^")

func everyStage() []plan.Stage {
	video := frame.Format{Layout: frame.YCbCr420, Depth: 8}
	return plan.NewPass(anyModel, plan.Form{Format: video}, image.Pt(8, 8)).Stages
}

func TestShadersAskForTheRoundingThatTheDeviceOffers(t *testing.T) {
	for _, c := range []struct {
		adapter vk.Adapter
		want    []uint32
	}{
		{vk.Adapter{}, nil},
		{vk.Adapter{RoundEven16: true}, []uint32{16}},
		{vk.Adapter{RoundEven32: true}, nil},
		{vk.Adapter{RoundEven32: true, IndependentRounding: true}, []uint32{32}},
		{vk.Adapter{RoundEven16: true, RoundEven32: true}, []uint32{16, 32}},
	} {
		for _, v := range Variants() {
			weights := v.Weights(anyModel)
			for _, stage := range everyStage() {
				shader := weights.Dispatch(&stage, c.adapter).Shader
				var widths []uint32
				for _, mode := range instructions(shader.SPIRV(c.adapter))[opExecutionMode] {
					if mode[1] == modeRoundingModeRTE {
						widths = append(widths, mode[2])
					}
				}
				if !slices.Equal(widths, c.want) {
					t.Errorf("%s with %+v asks at the widths %v, not %v", shader.Module.Name, c.adapter, widths, c.want)
				}
			}
		}
	}
}

// A driver may fold (h + c) - c to h unless both steps are marked.
func TestNoRoundingByAdditionCanBeFoldedAway(t *testing.T) {
	const opExtInst, opDecorate, opFAdd, opFSub, noContraction, fma = 12, 71, 129, 131, 42, 50
	for _, v := range Variants() {
		shader := v.Weights(anyModel).Dispatch(&everyStage()[3], vk.Adapter{}).Shader
		code, marked, sums, roundings := instructions(shader.Module.SPIRV()), map[uint32]bool{}, map[uint32]bool{}, 0
		for _, decoration := range code[opDecorate] {
			marked[decoration[0]] = marked[decoration[0]] || decoration[1] == noContraction
		}
		for _, call := range code[opExtInst] {
			if result := call[1]; call[3] == fma && !marked[result] {
				t.Errorf("%s: the fma %%%d may be split and folded", shader.Module.Name, result)
			}
		}
		for _, sum := range code[opFAdd] {
			sums[sum[1]] = true
		}
		for _, difference := range code[opFSub] {
			if result, left := difference[1], difference[2]; sums[left] && (!marked[result] || !marked[left]) {
				t.Errorf("%s: the difference %%%d of a sum may be folded", shader.Module.Name, result)
			} else if marked[result] {
				roundings++
			}
		}
		if roundings < 2 {
			t.Errorf("%s has %d marked differences, too few for Residual and Share", shader.Module.Name, roundings)
		}
	}
}

func TestTheHardSumsComeCloseToTheBoundAndStayExact(t *testing.T) {
	for format, closeEnough := range map[exact.Format]float64{exact.Format1: 0.98, exact.Format2: 0.9} {
		matrix := hardMatrix(format)
		var largest float64
		for _, activations := range hardActivations(format) {
			for row := range matrix.Rows {
				total := math.Abs(float64(matrix.Bias[row]))
				for k, weight := range matrix.Row(row) {
					total += math.Abs(float64(activations[k] * weight))
				}
				largest = max(largest, total)
			}
		}
		if largest >= exact.MaxSum || largest < closeEnough*exact.MaxSum {
			t.Errorf("format %d: the largest absolute sum is %v, of %v", format.Version, largest, exact.MaxSum)
		}
	}
}

func TestEveryMeanTieChangesIfItIsRoundedOnlyOnce(t *testing.T) {
	for _, tie := range meanTies(64) {
		product := new(big.Float).SetPrec(11).Mul(big.NewFloat(float64(tie.sum)), big.NewFloat(float64(tie.factor)))
		once, _ := product.Float32()
		isSum := tie.sum/exact.Format1.Step() <= 1<<24 && math.Mod(float64(tie.sum), float64(exact.Format1.Step())) == 0
		if !isSum || exact.Format1.Q8(once) == exact.Format1.Q8(tie.sum*tie.factor) {
			t.Errorf("%+v shows nothing", tie)
		}
	}
}

func TestOnlyASoftwareDeviceGetsItsLoopsRolled(t *testing.T) {
	shader := Named("portable-f32").Weights(anyModel).Dispatch(&everyStage()[3], vk.Adapter{}).Shader
	for kind, want := range map[vk.Kind]bool{vk.Discrete: true, vk.Software: false} {
		loops := instructions(shader.SPIRV(vk.Adapter{Kind: kind}))[opLoopMerge]
		isUnrolled := func(operands []uint32) bool { return operands[2] == loopUnroll }
		if got := slices.ContainsFunc(loops, isUnrolled); got != want {
			t.Errorf("a %s device gets unrolled loops: %v", kind, got)
		}
	}
}
