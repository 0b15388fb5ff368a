package model

import (
	"math"

	"twofold/internal/network/exact"
)

// role says which values a tensor may hold, and how the file stores them.
type role int

const (
	fineWeights    role = iota // E4M3 on exact.FineStep
	steppedWeights             // E4M3 that fits a byte, on its row's own step
	fineBiases                 // multiples of exact.SumStep
	steppedBiases              // multiples of the step of their row's sum
	positions                  // multiples of 1/8
)

// Limits on a value's size.
const (
	MaxWeight   = 8
	maxPosition = 8
	// maxSteppedBias leaves a bias room in the one float that also holds its row's step, in the integer kernels.
	maxSteppedBias = 128 - exact.SumStep
)

var roles = map[role]struct {
	limit float32
	rule  string // for error messages
}{
	fineWeights:    {MaxWeight, "an FP8 weight within ±8"},
	steppedWeights: {MaxWeight, "an FP8 weight within ±8 that is a whole number of its row's steps"},
	fineBiases:     {exact.MaxSum, "a multiple of 2^-15 within ±512"},
	steppedBiases:  {maxSteppedBias, "a multiple of 1/32 of its row's step, smaller than 128"},
	positions:      {maxPosition, "a multiple of 1/8 within ±8"},
}

// tensor is an array of a layer as the file stores it.
type tensor struct {
	name   string
	shape  []int
	role   role
	values []float32 // the layer's own memory
	matrix *Matrix   // that weights or biases belong to
}

func (t tensor) holdsWeights() bool { return t.role == fineWeights || t.role == steppedWeights }

// rounded returns the nearest values that the tensor may hold, whatever their size.
func (t tensor) rounded() []float32 {
	result := make([]float32, 0, len(t.values))
	multipleOf := func(step, v float32) float32 { return float32(math.RoundToEven(float64(v/step))) * step }
	var rowStep float32
	for i, v := range t.values {
		switch t.role {
		case fineWeights:
			v = exact.QWeight(v, exact.FineStep)
		case steppedWeights:
			if i%t.matrix.Cols == 0 {
				rowStep = exact.RowStep(t.matrix.Row(i / t.matrix.Cols))
			}
			v = exact.QWeight(v, rowStep)
		case fineBiases:
			v = multipleOf(exact.SumStep, v)
		case steppedBiases:
			v = multipleOf(exact.RowStep(t.matrix.Row(i))*exact.Format2.Step(), v)
		case positions:
			v = multipleOf(0.125, v)
		}
		result = append(result, v)
	}
	return result
}

// Round moves every value of the model to the nearest that its format allows.
func (m *Model) Round() {
	for _, t := range m.tensors() {
		copy(t.values, t.rounded())
	}
}

// tensors lists what the file holds, each matrix before its bias. Reading, writing and checking all go by this list.
func (m *Model) tensors() []tensor {
	var all []tensor
	for i := range m.Layers {
		all = append(all, m.Layers[i].tensors(m.Format)...)
	}
	for source, name := range SourceNames() {
		if m.Specialists[source] == nil {
			continue
		}
		for _, t := range m.Specialists[source].tensors() {
			t.name = name + "/" + t.name
			all = append(all, t)
		}
	}
	return all
}

func (l *Layer) tensors(format exact.Format) []tensor {
	weightRole, biasRole := steppedWeights, steppedBiases
	if format == exact.Format1 || l.Kind == Gather {
		weightRole, biasRole = fineWeights, fineBiases
	}
	weight := func(name string, m *Matrix) tensor {
		return tensor{l.Name + name + ".weight", []int{m.Rows, m.Cols}, weightRole, m.W, m}
	}
	bias := func(name string, m *Matrix) tensor {
		return tensor{l.Name + name + ".bias", []int{m.Rows}, biasRole, m.Bias, m}
	}
	other := func(name string, r role, values []float32, shape ...int) tensor {
		return tensor{l.Name + name, shape, r, values, nil}
	}
	switch l.Kind {
	case Block:
		return []tensor{
			weight(".conv", &l.Conv), bias(".conv", &l.Conv),
			weight(".query", &l.Query), bias(".query", &l.Query),
			weight(".key", &l.Key), bias(".key", &l.Key),
			weight(".value", &l.Value),
			other(".position", positions, l.Position, Heads, Offsets, Offsets),
			weight(".out", &l.Out),
			weight(".up", &l.Up), bias(".up", &l.Up),
			weight(".down", &l.Down),
		}
	case Gather:
		if l.Hint == nil {
			return []tensor{weight("", &l.Linear), bias("", &l.Linear)}
		}
		all := []tensor{weight("", &l.Linear), other(".hint", fineBiases, l.Hint, Sources, Channels)}
		if l.Strength != nil {
			all = append(all, other(".strength", fineBiases, l.Strength, Channels))
		}
		return all
	case Expand:
		return []tensor{weight("", &l.Linear), bias("", &l.Linear), other(".skip", fineWeights, l.Skip, Channels)}
	default:
		return []tensor{weight("", &l.Linear), bias("", &l.Linear)}
	}
}
