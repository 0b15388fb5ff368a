package model

import (
	"fmt"
	"math"
	"math/rand/v2"

	"twofold/internal/network/exact"
)

// Random is RandomIn for the format of the built-in models.
func Random(seed uint64, token int, outline string) *Model {
	return RandomIn(exact.Format2, seed, token, outline)
}

var outlineLetters = map[rune]Shape{
	'b': {Kind: Block, Hidden: 64},
	'B': {Kind: Block, Hidden: 128},
	'v': {Kind: Merge},
	'^': {Kind: Expand},
}

// RandomIn returns a model with seeded random weights, sized so that activations use their whole range. It serves
// tests, and is the same on every platform.
//
// The outline has a letter for each stage between gather and head: b for a block, B for one with a wider MLP, v for a
// merge and ^ for an expansion. Every second block is shifted. A faulty outline is a bug, and panics.
func RandomIn(format exact.Format, seed uint64, token int, outline string) *Model {
	m, err := New(format, token, shapesOf(outline))
	if err != nil {
		panic(err)
	}
	m.randomise(seed)
	return m
}

// RandomTemporal is Random for a temporal model.
func RandomTemporal(seed uint64, outline string) *Model {
	m, err := NewTemporal(shapesOf(outline))
	if err != nil {
		panic(err)
	}
	m.randomise(seed)
	return m
}

func shapesOf(outline string) []Shape {
	shapes := []Shape{{Name: "gather", Kind: Gather}}
	blocks := 0
	for i, letter := range outline {
		s := outlineLetters[letter]
		s.Name = fmt.Sprint(s.Kind, i+1)
		if s.Kind == Block {
			s.Shift = blocks % 2 * Window / 2
			blocks++
		}
		shapes = append(shapes, s)
	}
	return append(shapes, Shape{Name: "head", Kind: Head})
}

func (m *Model) randomise(seed uint64) {
	source := rand.NewPCG(seed, 0)
	for _, t := range m.tensors() {
		spread := float32(0.25)
		switch {
		case t.holdsWeights():
			spread = float32(2 / math.Sqrt(float64(t.shape[len(t.shape)-1])))
		case t.role == positions:
			spread = 6
		}
		for i := range t.values {
			uniform := float32(int16(source.Uint64()>>48)) / (1 << 15)
			t.values[i] = spread * uniform
		}
	}
	m.Round()
}
