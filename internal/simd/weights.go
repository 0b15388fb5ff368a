package simd

// #include "kernel.h"
import "C"

import (
	"unsafe"

	"twofold/internal/exact"
	"twofold/internal/model"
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
	packMatrix(w.conv[:], w.conv_bias[:], &l.Conv)
	packMatrix(w.query[:], w.query_bias[:], &l.Query)
	packMatrix(w.key[:], w.key_bias[:], &l.Key)
	packMatrix(w.value[:], nil, &l.Value)
	packMatrix(w.out[:], nil, &l.Out)
	packMatrix(w.up[:], w.up_bias[:], &l.Up)
	packMatrix(w.down[:], nil, &l.Down)
	for head := range model.Heads {
		for key := range C.UNIT {
			for query := range C.UNIT {
				rows := query/model.Window - key/model.Window + model.Window - 1
				w.position[head][key%model.Window][rows][query%model.Window] = C.float(l.PositionBias(head, query, key))
			}
		}
	}
	return w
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
