package model

import (
	"errors"
	"fmt"
	"math"

	"twofold/internal/network/exact"
)

// ErrInexact marks weights with which the result could depend on the order of a sum.
var ErrInexact = errors.New("the model is not exact")

// Prove shows that every sum of the model is exact in float32, in any order and for any picture: each term is a
// multiple of exact.SumStep, and the absolute values add up to less than exact.MaxSum.
func (m *Model) Prove() error {
	for _, t := range m.tensors() {
		allowed := t.rounded()
		for i, v := range t.values {
			within := max(v, -v) <= roles[t.role].limit // false for NaN
			if !within || v != allowed[i] {
				return fmt.Errorf("%w: %s[%d] is %v, which is not %s", ErrInexact, t.name, i, v, roles[t.role].rule)
			}
		}
	}
	for _, set := range m.WeightSets() {
		for i := range set.Layers {
			if worst := set.Layers[i].LargestSum(m.Format); worst >= exact.MaxSum {
				return fmt.Errorf("%w: a sum in stage %s can reach %.2f, and must stay below %d",
					ErrInexact, set.Layers[i].Name, worst, exact.MaxSum)
			}
		}
	}
	return nil
}

// LargestSum bounds the absolute values of the terms of any one of the layer's sums, added up. The sums inside
// attention and the norm involve no weights, and are exact by construction.
func (l *Layer) LargestSum(format exact.Format) float64 {
	input := float64(format.MaxActivation)
	if l.Kind == Gather {
		input = float64(exact.Format1.MaxActivation) // see exact.Feature
	}
	// start bounds what a row's sum holds before the row is added.
	largest := func(m *Matrix, start func(row int) float64) float64 {
		worst := 0.0
		for r := range m.Rows {
			worst = max(worst, start(r)+m.reach(r, input))
		}
		return worst
	}
	nothing := func(int) float64 { return 0 }
	switch l.Kind {
	case Gather:
		return largest(&l.Linear, l.largestGatherBias)
	case Expand:
		return largest(&l.Linear, func(r int) float64 { return input * size(l.Skip[r%Channels]) })
	case Block:
		// The residual runs on as one sum through Out and Down.
		worst := largest(&l.Down, func(r int) float64 { return input + l.Out.reach(r, input) })
		for _, m := range []*Matrix{&l.Conv, &l.Query, &l.Key, &l.Value, &l.Up} {
			worst = max(worst, largest(m, nothing))
		}
		return worst
	default:
		return largest(&l.Linear, nothing)
	}
}

func (l *Layer) largestGatherBias(channel int) float64 {
	largest := 0.0
	for source := range len(l.Hint) / Channels {
		largest = max(largest, size(l.Hint[source*Channels+channel]))
	}
	if l.Strength != nil {
		largest += MaxStrength * size(l.Strength[channel])
	}
	return largest
}

// reach bounds what one row contributes to a sum, given the largest input.
func (m *Matrix) reach(row int, input float64) float64 {
	sum := size(m.Bias[row])
	for _, w := range m.Row(row) {
		sum += input * size(w)
	}
	return sum
}

func size(v float32) float64 { return math.Abs(float64(v)) }
