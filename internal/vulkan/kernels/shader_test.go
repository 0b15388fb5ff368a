package kernels

import (
	"encoding/binary"
	"image"
	"math"
	"slices"
	"testing"

	"twofold/internal/network/exact"
	"twofold/internal/network/model"
	"twofold/internal/network/plan"
	"twofold/internal/pixels/frame"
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

func everyStage() []plan.Stage {
	return plan.NewPass(model.Random(1, 1, "vb^"), frame.Format{Layout: frame.YCbCr420, Depth: 8}, image.Pt(8, 8)).Stages
}

func TestShadersAskForTheRoundingThatTheDeviceOffers(t *testing.T) {
	for _, c := range []struct {
		caps Caps
		want []uint32
	}{
		{Caps{}, nil},
		{Caps{RTE16: true}, []uint32{16}},
		{Caps{RTE32: true}, nil},
		{Caps{RTE32: true, RTE32Alone: true}, []uint32{32}},
		{Caps{RTE16: true, RTE32: true}, []uint32{16, 32}},
	} {
		for _, v := range Variants() {
			for _, stage := range everyStage() {
				shader := v.Shader(stage, c.caps)
				var widths []uint32
				for _, mode := range instructions(shader.SPIRV)[opExecutionMode] {
					if mode[1] == modeRoundingModeRTE {
						widths = append(widths, mode[2])
					}
				}
				if !slices.Equal(widths, c.want) {
					t.Errorf("%s with %+v asks at the widths %v, not %v", shader.Name, c.caps, widths, c.want)
				}
			}
		}
	}
}

// A driver may fold (h + c) - c to h unless both steps are marked.
func TestNoRoundingByAdditionCanBeFoldedAway(t *testing.T) {
	const opDecorate, opFAdd, opFSub, noContraction = 71, 129, 131, 42
	for _, v := range Variants() {
		shader := v.Shader(everyStage()[3], Caps{})
		code, marked, sums, roundings := instructions(shader.SPIRV), map[uint32]bool{}, map[uint32]bool{}, 0
		for _, decoration := range code[opDecorate] {
			marked[decoration[0]] = marked[decoration[0]] || decoration[1] == noContraction
		}
		for _, sum := range code[opFAdd] {
			sums[sum[1]] = true
		}
		for _, difference := range code[opFSub] {
			if result, left := difference[1], difference[2]; sums[left] && (!marked[result] || !marked[left]) {
				t.Errorf("%s: the difference %%%d of a sum may be folded", shader.Name, result)
			} else if marked[result] {
				roundings++
			}
		}
		if roundings < 2 {
			t.Errorf("%s has %d marked differences, too few for Residual and Share", shader.Name, roundings)
		}
	}
}

func TestTheHardSumsComeCloseToTheBoundAndStayExact(t *testing.T) {
	starts, activations, weights := hardSums()
	var largest float64
	for i := range sumsSide * sumsSide {
		total := math.Abs(float64(starts(i % sumsSide)))
		for k := range sumsTerms {
			total += math.Abs(float64(activations(i/sumsSide, k) * weights(i%sumsSide, k)))
		}
		largest = max(largest, total)
	}
	if largest >= exact.MaxSum || largest < 0.98*exact.MaxSum {
		t.Errorf("the largest sum of absolute values is %v, against a bound of %v", largest, exact.MaxSum)
	}
}
