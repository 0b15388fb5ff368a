package cpu

// #include "kernel.h"
import "C"

import (
	"unsafe"

	"twofold/internal/network/exact"
	"twofold/internal/network/model"
)

const weightStep = 1.0 / (1 << 8)

// packWeights returns each layer's weights as the structure of kernel.h that its kind reads.
func packWeights(m *model.Model) []unsafe.Pointer {
	layers := make([]unsafe.Pointer, len(m.Layers))
	for i := range m.Layers {
		if l := &m.Layers[i]; l.Kind == model.Block {
			layers[i] = unsafe.Pointer(packBlock(l))
		} else {
			layers[i] = unsafe.Pointer(packLinear(l))
		}
	}
	return layers
}

func packLinear(l *model.Layer) *C.struct_linear_weights {
	w := new(C.struct_linear_weights)
	packMatrix(w.matrix[:], w.bias[:], &l.Linear)
	toSteps(w.bias[:], l.Hint, exact.SumStep)
	toSteps(w.skip[:], l.Skip, weightStep)
	return w
}

func packBlock(l *model.Layer) *C.struct_block_weights {
	w := new(C.struct_block_weights)
	packConvolution(w, &l.Conv)
	packMatrix(w.query[:], w.query_bias[:], &l.Query)
	packMatrix(w.key[:], w.key_bias[:], &l.Key)
	packMatrix(w.value[:], nil, &l.Value)
	packMatrix(w.out[:], nil, &l.Out)
	packMatrix(w.up[:], w.up_bias[:], &l.Up)
	packMatrix(w.down[:], nil, &l.Down)
	for head := range model.Heads {
		for key := range C.UNIT {
			for query := range C.UNIT {
				bias := l.PositionBias(head, inWindow(query), inWindow(key))
				w.position[head][query/C.STRIP][key][query%C.STRIP] = C.float(bias + C.EXP_ZERO)
			}
		}
	}
	return w
}

// inWindow returns the number, row by row, of the token that the strips of a window hold at index i.
func inWindow(i int) int {
	const squares = model.Window / 2 // along a side
	strip, lane := i/C.STRIP, i%C.STRIP
	return (lane/squares*2+strip/2)*model.Window + lane%squares*2 + strip%2
}

// packConvolution combines the taps into the terms of convolution.h.
func packConvolution(w *C.struct_block_weights, m *model.Matrix) {
	factors := [4][3]float32{{2, 0, 0}, {1, 1, 1}, {1, -1, 1}, {0, 0, 2}}
	for term := range C.TERMS {
		var combined [model.Channels * model.Channels]float32
		for tap := range 9 {
			factor := factors[term/4][tap/3] * factors[term%4][tap%3]
			for r := range m.Rows {
				for c, v := range m.Row(r)[tap*model.Channels:][:model.Channels] {
					combined[r*model.Channels+c] += factor * v
				}
			}
		}
		toSteps(w.conv[term][:], combined[:], weightStep)
	}
	toSteps(w.conv_bias[:], m.Bias, exact.SumStep)
}

// packMatrix fills weights and, for a matrix that has one, bias.
func packMatrix(weights []C.int16_t, bias []C.int32_t, m *model.Matrix) {
	for r := range m.Rows {
		toSteps(weights[r*(m.Cols+m.Cols%2):], m.Row(r), weightStep)
	}
	if bias != nil {
		toSteps(bias, m.Bias, exact.SumStep)
	}
}

func toSteps[T C.int16_t | C.int32_t](steps []T, values []float32, step float32) {
	for i, v := range values {
		steps[i] = T(v / step)
	}
}
