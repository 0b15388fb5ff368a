package reference

import (
	"slices"

	"twofold/internal/network/exact"
	"twofold/internal/network/model"
)

const windowTokens = model.Window * model.Window

// window holds a vector for each token of a window, row by row.
type window [windowTokens][]float32

// block runs one window of a block:
//
//	r = x + act(conv3x3(x))
//	r = r + Out * attention(norm(r))
//	y = r + Down * act(Up * norm(r))
//
// Tokens of the window that lie outside the grid are computed from the mirrored input like any other, and take part in
// attention.
func block(l *model.Layer, in, out tokens, windowX, windowY int) {
	f := in.format
	left := windowX*model.Window - l.Shift
	top := windowY*model.Window - l.Shift
	var r, queries, keys, values window
	for i := range windowTokens {
		x, y := left+i%model.Window, top+i/model.Window
		r[i] = in.at(x, y)
		for c, sum := range apply(&l.Conv, in.patch(x-1, y-1, 3)) {
			r[i][c] = f.Residual(r[i][c], exact.Act(sum))
		}
		n := norm(f, r[i])
		queries[i] = each(apply(&l.Query, n), f.Q8)
		keys[i] = each(apply(&l.Key, n), f.Q8)
		values[i] = each(apply(&l.Value, n), f.Q8)
	}
	for i := range windowTokens {
		var attended []float32
		for head := range model.Heads {
			attended = append(attended, attend(f, l, head, i, queries[i], &keys, &values)...)
		}
		add(r[i], apply(&l.Out, attended))
		hidden := each(each(apply(&l.Up, norm(f, r[i])), exact.Act), f.Q8)
		out.set(left+i%model.Window, top+i/model.Window, add(r[i], apply(&l.Down, hidden)))
	}
}

// norm returns r scaled to a root mean square of 1/2.
func norm(f exact.Format, r []float32) []float32 {
	h := each(each(slices.Clone(r), f.Clamp), exact.F16)
	var squares float32
	for _, v := range h {
		squares += exact.Square(v)
	}
	scale := exact.NormScale(squares)
	return each(h, func(v float32) float32 { return f.Q8(v * scale) })
}

// attend returns one head's mean of the window's values, weighted by a softmax in base 2, for the token at index i.
func attend(f exact.Format, l *model.Layer, head, i int, query []float32, keys, values *window) []float32 {
	part := func(v []float32) []float32 { return v[head*model.HeadSize:][:model.HeadSize] }
	var e [windowTokens]float32
	var z float32
	for j := range windowTokens {
		e[j] = exact.Exp(dot(part(query), part(keys[j])), l.PositionBias(head, i, j))
		z += e[j]
	}
	sums := make([]float32, model.HeadSize)
	for j := range windowTokens {
		share := f.Share(e[j], z)
		for c, v := range part(values[j]) {
			sums[c] += share * v
		}
	}
	return each(sums, func(sum float32) float32 { return f.Q8(sum * exact.Rcp(z)) })
}
