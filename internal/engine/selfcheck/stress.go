package selfcheck

import (
	"math"
	"math/rand/v2"

	"twofold/internal/network/exact"
	"twofold/internal/network/model"
)

// pinned is how many leading channels of every token of a stress model hold the largest activation. Inputs that are
// known let a row pile up large terms that cancel, so that a low bit lost on the way shows in a small result.
const pinned = 4

// StressModel returns a model with the same stages as another, and so the same pipelines, whose weights provoke what
// inexact hardware gets wrong: mixed signs, cancellation, ties, and sums near the bound.
func StressModel(like *model.Model) (*model.Model, error) {
	m, err := like.Blank()
	if err != nil {
		return nil, err
	}
	d := dice{rand.NewPCG(5, 0), like.Format}
	for i := range m.Layers {
		l := &m.Layers[i]
		if l.Kind == model.Block {
			d.fillBlock(l)
		} else {
			d.fillLinear(l)
		}
	}
	if m.Temporal {
		varyRoles(&m.Layers[len(m.Layers)-1].Linear)
	}
	m.Round()
	return m, m.Prove()
}

// dice draws the weights for a format.
type dice struct {
	*rand.PCG
	format exact.Format
}

// weightStep returns the format's lightest weight.
func (d dice) weightStep() float32 { return exact.SumStep / d.format.Step() }

// heaviest returns the largest weight that a row with the lightest can have.
func (d dice) heaviest() float32 {
	if d.format == exact.Format1 {
		return model.MaxWeight
	}
	return exact.MaxSteps * d.weightStep()
}

// between returns a whole number from -n to n.
func (d dice) between(n int) float32 { return float32(int(d.Uint64()>>33)%(2*n+1) - n) }

func (d dice) fillLinear(l *model.Layer) {
	switch l.Kind {
	case model.Gather:
		// Its weights are fine in either format.
		dice{d.PCG, exact.Format1}.fill(&l.Linear, rowRules{biased: l.Hint == nil, pins: true})
		for i := range l.Hint {
			l.Hint[i] = d.between(1<<13) * exact.SumStep
			if i%model.Channels < pinned {
				l.Hint[i] = 2 * d.format.MaxActivation
			}
		}
	case model.Head:
		d.fill(&l.Linear, rowRules{biased: true, known: true})
	default:
		d.fill(&l.Linear, rowRules{biased: true, known: true, pins: true})
		for c := pinned; c < len(l.Skip); c++ {
			l.Skip[c] = d.between(8) / 8
		}
	}
}

func (d dice) fillBlock(l *model.Layer) {
	d.fill(&l.Conv, rowRules{biased: true, known: true, pins: true})
	d.fill(&l.Query, rowRules{biased: true})
	d.fill(&l.Key, rowRules{biased: true})
	d.fill(&l.Value, rowRules{pins: true})
	d.fill(&l.Out, rowRules{pins: true})
	d.fill(&l.Up, rowRules{biased: true, pins: true})
	d.fill(&l.Down, rowRules{pins: true})
	for i := range l.Position {
		l.Position[i] = d.between(64) / 8
	}
}

// rowRules says what a matrix's place in the network allows.
type rowRules struct {
	biased bool // the file has a bias for it
	known  bool // its pinned inputs are the largest activation; otherwise they are only equal to each other
	pins   bool // its results are tokens, or feed a sum that is one, and must keep the pinned channels so
}

func (d dice) fill(m *model.Matrix, rules rowRules) {
	for r := range m.Rows {
		row := m.Row(r)
		free := pinned + r*7%(min(m.Cols, model.Channels)-pinned) // an input that is not pinned
		var bias float32
		switch {
		case rules.pins && r%model.Channels < pinned:
			bias = 4 * d.format.MaxActivation
		case r%4 == 0:
			bias = d.cancelling(row, rules.known, alternating(r/4))
			if r%16 < 8 {
				bias += d.faint(row)
			} else {
				// An input of 1 to 4 often lands on a tie, in a sum so small that half precision keeps its last bit.
				row[free] = 1.0 / 64
				bias += alternating(r/16) * exact.SumStep
			}
		case r%4 == 1:
			// Half of all FP8 values times 1.5 lie midway between two, and the bias tests the order of the roundings.
			row[free] = 1.5
			bias = d.between(1) * exact.SumStep
			if d.format == exact.Format2 {
				bias *= 16 // the step of such a row's sum
			}
		default:
			spread := float32(1.5 / math.Sqrt(float64(len(row))))
			for c := range row {
				row[c] = spread * d.between(256) / 256
			}
			bias = d.between(1<<13) * exact.SumStep
		}
		if rules.biased {
			m.Bias[r] = bias
		}
	}
}

// alternating returns 1 for an even number, and -1 for an odd one.
func alternating(n int) float32 { return float32(1 - n%2*2) }

// cancelling puts the heaviest weights on a row's pinned inputs, and returns its bias. These terms add up to nothing:
// against the bias if the inputs are known, or else against each other.
func (d dice) cancelling(row []float32, known bool, sign float32) (bias float32) {
	heavy := 4
	if known {
		heavy = 7 // In format 1, with the bias they make 448 of the 512 that a sum may reach
	}
	for c := range row {
		if c%model.Channels >= pinned || heavy == 0 {
			continue
		}
		row[c] = sign * d.heaviest()
		if !known && heavy <= 2 {
			row[c] = -row[c]
		}
		bias -= row[c] * d.format.MaxActivation
		heavy--
	}
	return bias
}

// faint fills the rest of a row with the lightest weights, and returns a bias to match.
func (d dice) faint(row []float32) (bias float32) {
	for c, w := range row {
		if w == 0 {
			row[c] = d.between(12) * d.weightStep()
		}
	}
	return d.between(255) * exact.SumStep
}
