package engine

import (
	"encoding/binary"
	"image"
	"math"
	"math/rand/v2"

	"twofold/internal/network/exact"
	"twofold/internal/network/model"
	"twofold/internal/pixels/frame"
)

// pinned is how many leading channels of every token of a stress model hold exact.MaxActivation. Inputs that are known
// let a row pile up large terms that cancel, so that a low bit lost on the way shows in a small result.
const pinned = 4

const (
	heaviest   = 8         // the largest weight
	weightStep = 1.0 / 256 // the smallest
)

func shapesOf(m *model.Model) []model.Shape {
	shapes := make([]model.Shape, len(m.Layers))
	for i := range shapes {
		shapes[i] = m.Layers[i].Shape
	}
	return shapes
}

// stressModel returns a model with the same stages as another, and so the same pipelines, whose weights provoke what
// inexact hardware gets wrong: mixed signs, cancellation, ties, and sums near the bound.
func stressModel(like *model.Model) (*model.Model, error) {
	m, err := model.New(like.Token, shapesOf(like))
	if err != nil {
		return nil, err
	}
	d := dice{rand.NewPCG(5, 0)}
	for i := range m.Layers {
		if l := &m.Layers[i]; l.Kind == model.Block {
			d.fillBlock(l)
		} else {
			d.fillLinear(l)
		}
	}
	return m, m.Prove()
}

type dice struct{ *rand.PCG }

// between returns a whole number from -n to n.
func (d dice) between(n int) float32 { return float32(int(d.Uint64()>>33)%(2*n+1) - n) }

func (d dice) fillLinear(l *model.Layer) {
	switch l.Kind {
	case model.Gather:
		d.fill(&l.Linear, rowRules{pins: true})
		for i := range l.Hint {
			l.Hint[i] = d.between(1<<13) * exact.SumStep
			if i%model.Channels < pinned {
				l.Hint[i] = 2 * exact.MaxActivation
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
	known  bool // its pinned inputs are exact.MaxActivation; otherwise they are only equal to each other
	pins   bool // its results are tokens, or feed a sum that is one, and must keep the pinned channels so
}

func (d dice) fill(m *model.Matrix, rules rowRules) {
	for r := range m.Rows {
		row, free := m.Row(r), pinned+r*7%(min(m.Cols, model.Channels)-pinned)
		var bias float32
		switch {
		case rules.pins && r%model.Channels < pinned:
			bias = 4 * exact.MaxActivation
		case r%4 == 0:
			bias = cancelling(row, rules.known, float32(1-r/4%2*2))
			if r%16 < 8 {
				bias += d.faint(row)
			} else {
				// An input of 1 to 4 often lands on a tie, in a sum small enough for half precision to keep its last bit.
				row[free], bias = 1.0/64, bias+float32(1-r/16%2*2)*exact.SumStep
			}
		case r%4 == 1:
			// Half of all FP8 values times 1.5 lie midway between two, and the bias tests the order of the roundings.
			row[free], bias = 1.5, d.between(1)*exact.SumStep
		default:
			spread := float32(1.5 / math.Sqrt(float64(len(row))))
			for c := range row {
				row[c] = exact.QWeight(spread * d.between(256) / 256)
			}
			bias = d.between(1<<13) * exact.SumStep
		}
		if rules.biased {
			m.Bias[r] = bias
		}
	}
}

// cancelling puts the heaviest weights on a row's pinned inputs, and returns its bias. These terms add up to nothing:
// against the bias if the inputs are known, or else against each other.
func cancelling(row []float32, known bool, sign float32) (bias float32) {
	heavy := 4
	if known {
		heavy = 7 // with the bias they make 448 of the 512 that a sum may reach
	}
	for c := range row {
		if c%model.Channels >= pinned || heavy == 0 {
			continue
		}
		row[c] = sign * heaviest
		if !known && heavy <= 2 {
			row[c] = -row[c]
		}
		bias -= row[c] * exact.MaxActivation
		heavy--
	}
	return bias
}

// faint fills the rest of a row with the lightest weights, and returns a bias to match.
func (d dice) faint(row []float32) (bias float32) {
	for c, w := range row {
		if w == 0 {
			row[c] = d.between(12) * weightStep
		}
	}
	return d.between(255) * exact.SumStep
}

// stressFrame returns a picture in three bands: noise, black and white at random, and faint noise on grey.
func stressFrame(format frame.Format, size image.Point) frame.Frame {
	f, d, white := frame.New(format, size), dice{rand.NewPCG(7, 0)}, uint64(1)<<format.Depth-1
	bytes := (format.Depth + 7) / 8
	for p := range format.Planes() {
		for y := range f.Rows(p) {
			row := f.Row(p, y)
			for i := 0; i < len(row); i += bytes {
				noise := d.Uint64()
				v := uint16([]uint64{noise & white, noise & 1 * white, white/2 + noise&7}[3*i/len(row)])
				switch {
				case bytes == 1:
					row[i] = byte(v)
				case format.Layout == frame.RGBA:
					binary.BigEndian.PutUint16(row[i:], v)
				default:
					binary.LittleEndian.PutUint16(row[i:], v)
				}
			}
		}
	}
	return f
}
