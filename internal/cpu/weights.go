package cpu

// #include "kernel.h"
import "C"

import (
	"math"
	"slices"
	"unsafe"

	"twofold/internal/network/exact"
	"twofold/internal/network/model"
)

// packWeights returns each layer's weights as the structure of kernel.h that its kind reads.
func packWeights(m *model.Model) []unsafe.Pointer {
	step := exact.SumStep / m.Format.Step()
	layers := make([]unsafe.Pointer, len(m.Layers))
	for i := range m.Layers {
		switch l := &m.Layers[i]; l.Kind {
		case model.Block:
			layers[i] = unsafe.Pointer(packBlock(l, step))
		case model.Gather:
			layers[i] = unsafe.Pointer(packLinear(l, exact.FineStep))
		default:
			layers[i] = unsafe.Pointer(packLinear(l, step))
		}
	}
	return layers
}

func packLinear(l *model.Layer, step float32) *C.struct_linear_weights {
	w := new(C.struct_linear_weights)
	packMatrix(w.matrix[:], w.bias[:], &l.Linear, step)
	toSteps(w.skip[:], l.Skip, step)
	return w
}

func packBlock(l *model.Layer, step float32) *C.struct_block_weights {
	w := new(C.struct_block_weights)
	packConvolution(w, &l.Conv, step)
	packMatrix(w.query[:], w.query_bias[:], &l.Query, step)
	packMatrix(w.key[:], w.key_bias[:], &l.Key, step)
	packMatrix(w.value[:], nil, &l.Value, step)
	packMatrix(w.out[:], nil, &l.Out, step)
	packMatrix(w.up[:], w.up_bias[:], &l.Up, step)
	packMatrix(w.down[:], nil, &l.Down, step)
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
func packConvolution(w *C.struct_block_weights, m *model.Matrix, step float32) {
	factors := [4][3]float32{{2, 0, 0}, {1, 1, 1}, {1, -1, 1}, {0, 0, 2}}
	for r := range m.Rows {
		row := m.Row(r)
		rowStep := step
		w.conv_shift[r] = 2
		// Only format 2 has steps so fine, and a row of it with so large a weight does not use them.
		if largest := max(slices.Max(row), -slices.Min(row)); 9*largest/step > math.MaxInt16 {
			rowStep = 4 * step
			w.conv_shift[r] = 0
		}
		for term := range C.TERMS {
			var combined [model.Channels]float32
			for i, v := range row {
				tap := i / model.Channels
				combined[i%model.Channels] += factors[term/4][tap/3] * factors[term%4][tap%3] * v
			}
			toSteps(w.conv[term][r*model.Channels:], combined[:], rowStep)
		}
	}
	toSteps(w.conv_bias[:], m.Bias, exact.SumStep)
}

// packMatrix fills weights and, for a matrix that has one, bias.
func packMatrix(weights []C.int16_t, bias []C.int32_t, m *model.Matrix, step float32) {
	for r := range m.Rows {
		toSteps(weights[r*(m.Cols+m.Cols%2):], m.Row(r), step)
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
