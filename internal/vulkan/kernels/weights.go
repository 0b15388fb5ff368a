package kernels

import "twofold/internal/network/model"

const (
	channels     = model.Channels
	windowTokens = model.Window * model.Window
	// positionOffset is added to the position bias beforehand; see exact.Exp.
	positionOffset = 192
)

// Weights lays a model out as the variant's shaders read it, and returns where each layer starts, in quads. Each
// shader's opening comment gives its layout.
func (v Variant) Weights(m *model.Model) (weights []byte, offsets []uint32) {
	b := &blob{}
	for i := range m.Layers {
		offsets = append(offsets, uint32(len(b.bytes)/quad))
		l := &m.Layers[i]
		switch b.Variant = v.owner(v.source(l.Kind)); {
		case b.layout:
			b.lanesLayer(l, m.Token)
		case l.Kind != model.Block:
			b.linear(l, m.Token)
		case b.tile > 0:
			b.matrixBlock(l)
		default:
			b.portableBlock(l)
		}
	}
	return b.bytes, offsets
}

// matrixBlock writes the weights of rr2_w.comp.
func (b *blob) matrixBlock(l *model.Layer) {
	b.operand(viewOf(&l.Conv, paired, paired), channels, 9*channels)
	for _, m := range []*model.Matrix{&l.Query, &l.Key, &l.Value} {
		b.operand(viewOf(m, plain, paired), channels, channels)
	}
	b.operand(viewOf(&l.Out, paired, plain), channels, channels)
	token := func(n int) int { return (n/16+n%2*4)*model.Window + n/2%model.Window }
	for head := range model.Heads {
		position := func(query, key int) float32 { return positionOffset + l.PositionBias(head, token(query), token(key)) }
		b.tiles(position, windowTokens, windowTokens, b.half)
	}
	b.bias(listOf(l.Conv.Bias, paired), channels)
	b.bias(listOf(l.Query.Bias, plain), channels)
	b.bias(listOf(l.Key.Bias, plain), channels)
	b.mlp(l, paired)
}

// mlp writes Up, Down and the bias for one tile of hidden values after another.
func (b *blob) mlp(l *model.Layer, channel order) {
	for hidden := 0; hidden < l.Hidden; hidden += b.tile {
		b.operand(viewOf(&l.Up, plain, channel).from(hidden, 0), b.tile, channels)
		b.operand(viewOf(&l.Down, channel, plain).from(0, hidden), channels, b.tile)
		b.bias(listOf(l.Up.Bias, plain).from(hidden), b.tile)
	}
}

// portableBlock writes the weights of rr2_w_portable.comp.
func (b *blob) portableBlock(l *model.Layer) {
	biased := func(m *model.Matrix, first int) {
		b.columns(viewOf(m, plain, paired).from(first, 0), channels, channels)
		b.floats(listOf(m.Bias, plain).from(first), channels)
	}
	b.columns(viewOf(&l.Conv, paired, paired), channels, 9*channels)
	b.floats(listOf(l.Conv.Bias, paired), channels)
	biased(&l.Key, 0)
	biased(&l.Value, 0)
	biased(&l.Query, 0)
	b.columns(viewOf(&l.Out, paired, plain), channels, channels)
	// A quad holds one thread's biases for four keys, each for both of its queries.
	for i := range model.Heads * windowTokens * windowTokens {
		thread, key := i/8%64, i/512*4+i/2%4
		b.half(positionOffset + l.PositionBias(thread/32, thread%32+i%2*32, key))
	}
	for hidden := 0; hidden < l.Hidden; hidden += channels {
		biased(&l.Up, hidden)
		b.columns(viewOf(&l.Down, paired, plain).from(0, hidden), channels, channels)
	}
}

// chunkOutputs is the outputs of one multiply in linear.glsl.
const chunkOutputs = 16

// chunks writes the first 32 inputs of a matrix for linear.glsl.
func (b *blob) chunks(w view, outputs int) {
	for first := 0; first < outputs; first += chunkOutputs {
		if b.tile > 0 {
			b.operand(w.from(first, 0), chunkOutputs, channels)
		} else {
			b.columns(w.from(first, 0), chunkOutputs, channels)
		}
	}
}

// linear writes the weights of a stage that is one matrix.
func (b *blob) linear(l *model.Layer, token int) {
	m := &l.Linear
	switch l.Kind {
	case model.Gather:
		b.floats(listOf(l.Hint, paired), len(l.Hint))
		for first := 0; first < m.Cols; first += channels {
			b.chunks(viewOf(m, paired, plain).from(0, first), channels)
		}
	case model.Merge:
		b.floats(listOf(m.Bias, paired), m.Rows)
		for first := 0; first < m.Cols; first += channels {
			b.chunks(viewOf(m, paired, paired).from(0, first), channels)
		}
	case model.Expand:
		b.floats(listOf(l.Skip, paired), channels)
		b.floats(listOf(m.Bias, paired), m.Rows)
		b.chunks(viewOf(m, paired, paired), m.Rows)
	default:
		for pixel := range token * token {
			padded := func(o int) int { return 12*pixel + o/4*3 + o%4%3 }
			b.floats(listOf(m.Bias, padded), chunkOutputs)
			b.chunks(viewOf(m, padded, paired), chunkOutputs)
		}
	}
}
