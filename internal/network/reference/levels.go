package reference

import "twofold/internal/network/model"

// merge makes the token at (x, y) of the lower level from the 2x2 above it. At an odd edge the last token repeats.
func merge(l *model.Layer, in, out tokens, x, y int) {
	out.set(x, y, apply(&l.Linear, in.patch(2*x, 2*y, 2)))
}

// expand makes the 2x2 tokens above the token at (x, y) of the lower level, row by row, and adds the scaled skip.
func expand(l *model.Layer, in, skip, out tokens, x, y int) {
	sums := apply(&l.Linear, in.at(x, y))
	for i := range 4 {
		upperX, upperY := 2*x+i%2, 2*y+i/2
		token := sums[i*model.Channels:][:model.Channels]
		for c, v := range skip.at(upperX, upperY) {
			token[c] += l.Skip[c] * v
		}
		out.set(upperX, upperY, token)
	}
}
