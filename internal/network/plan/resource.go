package plan

import (
	"image"
	"slices"

	"twofold/internal/network/model"
	"twofold/internal/pixels/frame"
)

// Alignment divides every resource's offset and the arena's size.
const Alignment = 256

// Lifetime says who owns a resource's memory, and for how long its contents count.
type Lifetime uint8

// The lifetimes.
const (
	// Transient resources lie in the arena, where their place is reused once the last stage that reads them has run.
	Transient Lifetime = iota
	// Persistent resources lie in the arena too, and keep their place and their contents from frame to frame.
	Persistent
	// External resources are the caller's.
	External
)

// Resource is a grid that stages read or write: pixels in the layout of frame.Packed, or tokens row after row, each of
// model.Channels bytes. A temporal model has more; see temporal.go.
type Resource struct {
	Name     string // that of the stage that writes it, if one does
	Lifetime Lifetime
	Size     image.Point
	Format   frame.Format // of pixels; zero for anything else
	Bytes    int
	tokens   bool
	// Offset is its place in the arena. That of an external resource lies beyond the arena's end, for the back ends
	// that keep a whole pass in one piece of memory.
	Offset int
}

func pixels(format frame.Format, size image.Point) *Resource {
	return &Resource{Size: size, Format: format, Bytes: frame.PackedBytes(format, size)}
}

func tokens(size image.Point) *Resource {
	return &Resource{Size: size, Bytes: size.X * size.Y * model.Channels, tokens: true}
}

// HoldsTokens reports whether the resource starts with a grid of tokens.
func (r *Resource) HoldsTokens() bool { return r.tokens }

// Of returns the resource's part of the memory of a whole pass.
func (r *Resource) Of(memory []byte) []byte { return memory[r.Offset:][:r.Bytes] }

// Frame views a resource of pixels in the memory of a whole pass.
func (r *Resource) Frame(memory []byte) frame.Frame {
	return frame.Packed(r.Format, r.Size, r.Of(memory))
}

func (r *Resource) end() int { return roundUp(r.Offset+r.Bytes, Alignment) }

// arena hands out places, reusing the first gap that is large enough.
type arena struct {
	live []*Resource // by offset
	size int
}

func (a *arena) place(r *Resource) {
	r.Offset = 0
	i := 0
	for ; i < len(a.live) && a.live[i].Offset < r.end(); i++ {
		r.Offset = a.live[i].end()
	}
	a.live = slices.Insert(a.live, i, r)
	a.size = max(a.size, r.end())
}

func (a *arena) free(r *Resource) {
	a.live = slices.DeleteFunc(a.live, func(live *Resource) bool { return live == r })
}

// placeResources gives every resource of the pass its offset.
func (p *Pass) placeResources() {
	lastReader := map[*Resource]int{}
	var memory arena
	for i, stage := range p.Stages {
		for _, input := range stage.Inputs {
			lastReader[input] = i
		}
		// These come first, since no earlier stage of the next frame may use their place either.
		if stage.Kept != nil {
			memory.place(stage.Kept)
		}
	}
	for i, stage := range p.Stages {
		if stage.Output.Lifetime == Transient {
			memory.place(stage.Output)
		}
		for _, input := range stage.Inputs {
			if input.Lifetime == Transient && lastReader[input] == i {
				memory.free(input)
			}
		}
	}
	p.Arena = memory.size
	p.Bytes = memory.size
	for _, external := range p.Externals() {
		external.Offset = p.Bytes
		p.Bytes = external.end()
	}
}

func roundUp(n, step int) int { return (n + step - 1) / step * step }
