package model

import (
	"math"

	"twofold/internal/network/exact"
)

// grid is the set of values that a tensor may hold.
type grid struct {
	dtype string // in the file
	limit float32
	round func(float32) float32
	rule  string // for error messages
}

func multipleOf(step float64) func(float32) float32 {
	return func(v float32) float32 { return float32(math.RoundToEven(float64(v)/step) * step) }
}

var (
	weightGrid   = grid{"F8_E4M3", 8, exact.QWeight, "an FP8 weight within ±8"}
	biasGrid     = grid{"F32", exact.MaxSum, multipleOf(exact.SumStep), "a multiple of 2^-15 within ±512"}
	positionGrid = grid{"F32", 8, multipleOf(0.125), "a multiple of 1/8 within ±8"}
)

// tensor is an array of a layer as the file stores it.
type tensor struct {
	name   string
	shape  []int
	grid   *grid
	values []float32 // the layer's own memory
}

// tensors lists what the file holds for the layer. Reading, writing and checking all go by this list.
func (l *Layer) tensors() []tensor {
	weight := func(name string, m *Matrix) tensor {
		return tensor{l.Name + name + ".weight", []int{m.Rows, m.Cols}, &weightGrid, m.W}
	}
	bias := func(name string, m *Matrix) tensor {
		return tensor{l.Name + name + ".bias", []int{m.Rows}, &biasGrid, m.Bias}
	}
	switch l.Kind {
	case Block:
		return []tensor{
			weight(".conv", &l.Conv), bias(".conv", &l.Conv),
			weight(".query", &l.Query), bias(".query", &l.Query),
			weight(".key", &l.Key), bias(".key", &l.Key),
			weight(".value", &l.Value),
			{l.Name + ".position", []int{Heads, Offsets, Offsets}, &positionGrid, l.Position},
			weight(".out", &l.Out),
			weight(".up", &l.Up), bias(".up", &l.Up),
			weight(".down", &l.Down),
		}
	case Gather:
		return []tensor{weight("", &l.Linear), {l.Name + ".hint", []int{Sources, Channels}, &biasGrid, l.Hint}}
	case Expand:
		return []tensor{weight("", &l.Linear), bias("", &l.Linear), {l.Name + ".skip", []int{Channels}, &weightGrid, l.Skip}}
	default:
		return []tensor{weight("", &l.Linear), bias("", &l.Linear)}
	}
}

func (m *Model) tensors() []tensor {
	var all []tensor
	for i := range m.Layers {
		all = append(all, m.Layers[i].tensors()...)
	}
	return all
}
