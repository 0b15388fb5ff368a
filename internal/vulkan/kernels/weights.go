package kernels

import (
	"encoding/binary"
	"math"
	"reflect"
	"sync"

	"twofold/internal/network/exact"
	"twofold/internal/network/model"
	"twofold/internal/network/plan"
	"twofold/internal/vulkan/vk"
)

// quad is the shaders' unit of weights, in bytes.
const quad = 16

const channels = model.Channels

// Weights is a model as a variant's shaders read it.
type Weights struct {
	Bytes []byte

	variant  Variant
	model    *model.Model
	layers   map[placement]placed // in the first set of weights
	setQuads uint32               // the size of each set
}

// placement names a layer, and the variant whose shader reads it. A layer that can be fused into a block may be read
// by two.
type placement struct {
	layer int
	owner string
}

type placed struct {
	first   uint32 // quad
	offsets Offsets
}

// Weights lays a model out, one set of weights after another. The variant must be the one For its format.
func (v Variant) Weights(m *model.Model) *Weights {
	sets := m.WeightSets()
	laid := make([]*Weights, len(sets))
	var laying sync.WaitGroup // Each takes milliseconds of a program's start.
	for i, set := range sets {
		laying.Go(func() { laid[i] = v.weightSet(set) })
	}
	laying.Wait()

	w := laid[0]
	w.setQuads = uint32(len(w.Bytes) / quad)
	for _, specialist := range laid[1:] {
		w.Bytes = append(w.Bytes, specialist.Bytes...)
	}
	return w
}

func (v Variant) weightSet(m *model.Model) *Weights {
	w := &Weights{variant: v, model: m, layers: map[placement]placed{}}
	fusion := v.Fusion()
	fuses := map[model.Kind]bool{model.Gather: fusion.Gather, model.Expand: fusion.Expand, model.Head: fusion.Head}
	for i := range m.Layers {
		l := &m.Layers[i]
		kind := plan.KindOf(m, l)
		owner := v.owner(kinds[kind].source)
		w.place(l, owner)
		if fuses[kind] && owner.Name != v.Name {
			w.place(l, v)
		}
	}
	return w
}

func (w *Weights) place(l *model.Layer, owner Variant) {
	b := &blob{variant: owner}
	switch {
	case plan.KindOf(w.model, l) != l.Kind:
		b.temporalLayer(l)
	case owner.Body == Lanes:
		b.lanesLayer(l, w.model.Token)
	default:
		b.panelLayer(l)
	}
	w.layers[placement{l.Index, owner.Name}] = placed{uint32(len(w.Bytes) / quad), b.offsets}
	w.Bytes = append(w.Bytes, b.bytes...)
}

// include adds the offsets of a layer of another kind, which has fields of its own.
func (o *Offsets) include(other Offsets) {
	to := reflect.ValueOf(o).Elem()
	for field, value := range reflect.ValueOf(other).Fields() {
		if !value.IsZero() {
			to.FieldByIndex(field.Index).Set(value)
		}
	}
}

// blob builds the weights of one layer.
type blob struct {
	variant Variant
	bytes   []byte
	offsets Offsets
}

// mark notes that a part starts here.
func (b *blob) mark(offset *int32) { *offset = int32(len(b.bytes) / quad) }

func (b *blob) half(v float32) { b.bytes = binary.LittleEndian.AppendUint16(b.bytes, exact.F16Bits(v)) }

func (b *blob) float(v float32) {
	b.bytes = binary.LittleEndian.AppendUint32(b.bytes, math.Float32bits(v))
}

// steps writes a weight as the byte that holds its number of steps.
func (b *blob) steps(weight, step float32) {
	if b.variant.Operands == vk.E4M3 {
		b.bytes = append(b.bytes, exact.Encode(weight/step))
	} else {
		b.bytes = append(b.bytes, byte(int8(weight/step)))
	}
}

// finishOf returns the float from which common/integers.glsl takes both the step and the bias of a row's sum.
func finishOf(m *model.Matrix, row int) float32 {
	sumStep := exact.RowStep(m.Row(row)) * exact.Format2.Step()
	return m.Bias[row] - 1.5*(1<<23)*sumStep
}
