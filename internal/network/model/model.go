// Package model holds a network's shape and weights, reads and writes its file, and proves that its sums are exact.
package model

import "twofold/internal/network/exact"

// Sizes that every model shares.
const (
	Channels = 32 // values in a token
	Heads    = 2
	HeadSize = Channels / Heads
	Window   = 8            // tokens along a side of an attention window
	Offsets  = 2*Window - 1 // distinct offsets between two tokens of a window, along one side
)

// The sizes of a temporal model's two ends. Package reference/temporal says what each value means.
const (
	TemporalFeatures = 56 // that the gather takes for an input pixel
	TemporalSums     = 32 // that the head gives for it
)

// Source is the hint about how a picture was made.
type Source uint8

// The hints, in the order of the gather's bias rows.
const (
	Auto Source = iota
	Photo
	Render
	Compressed
	Sources = 4
)

// MaxStrength is the strength at which a model that has one cleans the most.
const MaxStrength = 100

// Parameters is what may change from one frame to the next without a new plan.
type Parameters struct {
	Source   Source
	Strength int // from 0 to MaxStrength; a model that has none ignores it

	// The rest is for a temporal model.
	Jitter [2]float32 // x and y: where each sample lies, from its pixel's centre, in input pixels
	Reset  bool       // history is not to be read
	Debug  bool       // the output shows where a sign of the jitter or the motion seems wrong
}

// MaxJitter keeps a sample within its pixel.
const MaxJitter = 0.5

// GatherBias returns what the gather adds to each channel of every token, beside its matrix's own bias.
func (m *Model) GatherBias(p Parameters) [Channels]float32 {
	if m.Temporal {
		return [Channels]float32{}
	}
	gather := &m.For(p.Source).Layers[0]
	bias := [Channels]float32(gather.Hint[int(p.Source)*Channels:])
	for c, perUnit := range gather.Strength {
		bias[c] += float32(p.Strength) * perUnit
	}
	return bias
}

// Kind names what a layer does.
type Kind string

// The kinds of layer.
const (
	Gather Kind = "gather" // pixels to tokens
	Block  Kind = "block"  // convolution, window attention and MLP
	Merge  Kind = "merge"  // 2x2 tokens to one on the level below
	Expand Kind = "expand" // one token to 2x2 on the level above, plus what entered the matching merge
	Head   Kind = "head"   // tokens and input pixels to output pixels
)

// Matrix maps Cols activations to Rows sums.
type Matrix struct {
	Rows, Cols int
	W          []float32 // row after row
	Bias       []float32 // one for each row; all zero where the file has none
}

// Row returns the weights of one sum.
func (m *Matrix) Row(r int) []float32 { return m.W[r*m.Cols:][:m.Cols] }

// Shape is a layer's entry in the stage list of a model file.
type Shape struct {
	Name   string `json:"name"`
	Kind   Kind   `json:"kind"`
	Shift  int    `json:"shift,omitempty"`  // block: how far its windows are moved up and left, 0 or 4
	Hidden int    `json:"hidden,omitempty"` // block: the width of its MLP
}

// Layer is one stage of the network. Package reference defines the order of every matrix's rows and columns.
type Layer struct {
	Shape
	Index int // in the model

	Linear   Matrix    // gather, merge, expand and head
	Hint     []float32 // gather: [Sources][Channels], in place of a bias; nil in a temporal model
	Strength []float32 // gather: [Channels], added to the hint for each unit of strength; or nil
	Skip     []float32 // expand: [Channels], the weights of the skip connection

	Conv, Query, Key, Value, Out, Up, Down Matrix    // block
	Position                               []float32 // block: [Heads][Offsets][Offsets], by query minus key
}

// Model is a whole network. It must not change once a back end has seen it.
type Model struct {
	Format exact.Format
	Token  int // pixels along a side of a token, 1 or 2
	Layers []Layer

	// Temporal says that it takes rendered frames, with motion, depth and jitter, and not single pictures.
	Temporal        bool
	DefaultStrength int // if it has a strength

	// Specialists holds, for any source, a model like this one whose weights run in place of Layers; see For.
	Specialists [Sources]*Model
}

// HasStrength reports whether the model was trained to clean more or less on request.
func (m *Model) HasStrength() bool { return m.Layers[0].Strength != nil }

func (m *Model) giveStrength(byDefault int) {
	m.DefaultStrength = byDefault
	m.Layers[0].Strength = make([]float32, Channels)
}

// New returns a model of the given shape whose weights are all zero.
func New(format exact.Format, token int, shapes []Shape) (*Model, error) {
	if err := checkShape(token, shapes); err != nil {
		return nil, err
	}
	m := &Model{Format: format, Token: token, Layers: make([]Layer, len(shapes))}
	for i, s := range shapes {
		m.Layers[i] = newLayer(token, s)
		m.Layers[i].Index = i
	}
	return m, nil
}

// NewTemporal is New for a temporal model, which has format 2 and a token for each input pixel.
func NewTemporal(shapes []Shape) (*Model, error) {
	m, err := New(exact.Format2, 1, shapes)
	if err != nil {
		return nil, err
	}
	m.Temporal = true
	m.Layers[0].Linear = matrix(Channels, TemporalFeatures)
	m.Layers[0].Hint = nil
	m.Layers[len(m.Layers)-1].Linear = matrix(TemporalSums, Channels)
	return m, nil
}

// Blank returns a model that runs as m does, and whose weights are all zero.
func (m *Model) Blank() (*Model, error) {
	if m.Temporal {
		return NewTemporal(m.Shapes())
	}
	return New(m.Format, m.Token, m.Shapes())
}

func matrix(rows, cols int) Matrix {
	return Matrix{Rows: rows, Cols: cols, W: make([]float32, rows*cols), Bias: make([]float32, rows)}
}

func newLayer(token int, s Shape) Layer {
	l := Layer{Shape: s}
	switch s.Kind {
	case Gather:
		l.Linear = matrix(Channels, 3*(token+2)*(token+2))
		l.Hint = make([]float32, Sources*Channels)
	case Merge:
		l.Linear = matrix(Channels, 4*Channels)
	case Expand:
		l.Linear = matrix(4*Channels, Channels)
		l.Skip = make([]float32, Channels)
	case Head:
		l.Linear = matrix(12*token*token, Channels)
	case Block:
		l.Conv = matrix(Channels, 9*Channels)
		for _, square := range []*Matrix{&l.Query, &l.Key, &l.Value, &l.Out} {
			*square = matrix(Channels, Channels)
		}
		l.Up = matrix(s.Hidden, Channels)
		l.Down = matrix(Channels, s.Hidden)
		l.Position = make([]float32, Heads*Offsets*Offsets)
	}
	return l
}

// PositionBias returns the bias of a head's score between two tokens of a window, each numbered row by row.
func (l *Layer) PositionBias(head, query, key int) float32 {
	dy := query/Window - key/Window + Window - 1
	dx := query%Window - key%Window + Window - 1
	return l.Position[(head*Offsets+dy)*Offsets+dx]
}

// MACs returns the multiply-adds that the layer spends on one token; for merge and expand, one of the lower level.
func (l *Layer) MACs() int {
	if l.Kind != Block {
		return len(l.Linear.W)
	}
	attention := 2 * Window * Window * Channels
	return len(l.Conv.W) + 4*Channels*Channels + attention + len(l.Up.W) + len(l.Down.W)
}

// Shapes returns the stage list.
func (m *Model) Shapes() []Shape {
	shapes := make([]Shape, len(m.Layers))
	for i := range shapes {
		shapes[i] = m.Layers[i].Shape
	}
	return shapes
}

// Levels returns how many merges deep the network goes.
func (m *Model) Levels() int {
	level, deepest := 0, 0
	for i := range m.Layers {
		level += m.Layers[i].Kind.descent()
		deepest = max(deepest, level)
	}
	return deepest
}

func (k Kind) descent() int {
	switch k {
	case Merge:
		return 1
	case Expand:
		return -1
	default:
		return 0
	}
}
