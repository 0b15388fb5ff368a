package kernels

import (
	"slices"

	"twofold/internal/network/exact"
	"twofold/internal/network/model"
)

// The weights of the plain body and of the one for any matrices. A matrix is cut into panels of 32 rows and 32 inputs.
// A row of a panel is two quads of bytes or four of halves. The first quads of all its rows come first, so that what is
// read together lies together.

// paired is the order in which a token's pairs hold its channels: 0, 2, 1, 3 of every four. It is its own inverse.
//
//	place     ... b1 b0
//	channel   ... b0 b1
func paired(place int) int { return place&^3 | place&1<<1 | place&2>>1 }

// headRows is the corrections of one input pixel: three colours of four output pixels.
const headRows = 12

func (b *blob) panelLayer(l *model.Layer) {
	o := &b.offsets
	switch l.Kind {
	case model.Gather:
		b.mark(&o.GatherMatrix)
		padded := func(row int) []float32 { return slices.Concat(l.Linear.Row(row), make([]float32, channels)) }
		for left := 0; left < l.Linear.Cols; left += channels {
			b.panel(padded, left)
		}
	case model.Block:
		b.panelBlock(l)
	case model.Merge:
		b.panels(&o.MergeMatrix, &o.MergeBias, channels, &l.Linear)
	case model.Expand:
		b.panels(&o.ExpandMatrix, &o.ExpandBias, channels, &l.Linear)
		b.mark(&o.ExpandSkip)
		for _, scale := range l.Skip {
			b.float(scale)
		}
	case model.Head:
		b.panels(&o.HeadMatrix, &o.HeadBias, headRows, &l.Linear)
	}
}

func (b *blob) panelBlock(l *model.Layer) {
	o := &b.offsets
	b.panels(&o.Conv, &o.ConvBias, channels, &l.Conv)
	b.panels(&o.Projections, &o.ProjectionBias, channels, &l.Value, &l.Key, &l.Query)
	b.panels(&o.Out, &o.OutBias, channels, &l.Out)

	// A quad holds one query's biases for eight keys, and the quads of all 64 queries lie together.
	b.mark(&o.Position)
	const tokens = model.Window * model.Window
	for head := range model.Heads {
		for firstKey := 0; firstKey < tokens; firstKey += 8 {
			for query := range tokens {
				for i := range 8 {
					b.half(exact.ExpOffset + l.PositionBias(head, query, firstKey+paired(i)))
				}
			}
		}
	}

	b.panels(&o.Up, &o.UpBias, channels, &l.Up)
	b.panels(&o.Down, &o.DownBias, channels, &l.Down)
}

// panels writes the panels of some matrices, and after them all their biases. A panel takes so many rows of a matrix,
// and is filled up with copies of the last.
func (b *blob) panels(start, biasStart *int32, rows int, matrices ...*model.Matrix) {
	b.mark(start)
	for _, m := range matrices {
		for top := 0; top < m.Rows; top += rows {
			for left := 0; left < m.Cols; left += channels {
				b.panel(func(row int) []float32 { return m.Row(top + min(row, rows-1)) }, left)
			}
		}
	}
	b.mark(biasStart)
	for _, m := range matrices {
		for top := 0; top < m.Rows; top += rows {
			for i := range channels {
				b.float(biasOrFinish(m, top+min(i, rows-1), b.variant.holdsBytes()))
			}
		}
	}
}

func biasOrFinish(m *model.Matrix, row int, inBytes bool) float32 {
	if inBytes {
		return finishOf(m, row)
	}
	return m.Bias[row]
}

// panel writes 32 inputs of each row, from left on.
func (b *blob) panel(rowOf func(int) []float32, left int) {
	perQuad := quad / 2
	if b.variant.holdsBytes() {
		perQuad = quad
	}
	rowQuads := channels / perQuad
	for i := range channels * rowQuads {
		row, part := i%channels, i/channels
		weights := rowOf(row)
		first := left + part*perQuad
		if b.variant.holdsBytes() {
			step := exact.RowStep(weights)
			for _, weight := range weights[first:][:perQuad] {
				b.steps(weight, step)
			}
			continue
		}
		for j := range perQuad {
			b.half(weights[first+paired(j)])
		}
	}
}
