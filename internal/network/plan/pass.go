// Package plan works out, as plain data, how a frame is run: the stages in order, where their data lies in the one
// arena buffer, and how the frame is cut into tiles.
package plan

import (
	"image"

	"twofold/internal/network/model"
	"twofold/internal/pixels/frame"
)

// The stages that a YCbCr frame adds around the model's own.
const (
	Unpack model.Kind = "unpack" // YCbCr to frame.RGBA16, followed by as many bytes of what RGB cannot hold
	Pack   model.Kind = "pack"   // frame.RGBA16 to YCbCr; its Skip is what Unpack wrote
)

// Region is a range of the arena that holds a grid: pixels in the layout of frame.Packed, or tokens row after row,
// each of model.Channels FP8 codes.
type Region struct {
	Offset, Bytes int
	Size          image.Point
	Format        frame.Format // of pixels; zero for tokens
}

// Of returns the region's part of an arena.
func (r Region) Of(arena []byte) []byte { return arena[r.Offset:][:r.Bytes] }

// Frame views a region of pixels in an arena.
func (r Region) Frame(arena []byte) frame.Frame { return frame.Packed(r.Format, r.Size, r.Of(arena)) }

// Stage is one dispatch. It never writes a region that it reads.
type Stage struct {
	Name  string
	Kind  model.Kind
	Token int          // the model's token size
	Layer *model.Layer // nil for Unpack and Pack
	Index int          // of Layer in the model
	In    Region
	Skip  Region // expand: the tokens that entered the merge; head: the pixels that entered the gather
	Out   Region
}

// Tokens returns the grid that the stage works over: for merge and expand, that of the lower level.
func (s *Stage) Tokens() image.Point {
	if s.Kind == model.Expand || s.Kind == model.Head {
		return s.In.Size
	}
	return s.Out.Size
}

// MACs returns the multiply-adds that the stage needs, leaving out padding.
func (s *Stage) MACs() int64 {
	if s.Layer == nil {
		return 0
	}
	return int64(s.Layer.MACs()) * int64(s.Tokens().X) * int64(s.Tokens().Y)
}

// Windows returns how many windows cover a block's tokens, across and down.
func (s *Stage) Windows() image.Point {
	return ceilDiv(s.In.Size.Add(image.Pt(s.Layer.Shift, s.Layer.Shift)), model.Window)
}

// Pass is the whole network over one picture, whose edges mirror.
type Pass struct {
	Model         *model.Model
	Stages        []Stage
	Input, Output Region // the pixels, at the picture's size and at twice that
	Arena         int    // bytes
}

// NewPass lays out the stages for a picture of the given format and size.
func NewPass(m *model.Model, format frame.Format, size image.Point) *Pass {
	var a arena
	p := &Pass{Model: m, Input: a.pixels(format, size)}
	current, skips := p.Input, []Region(nil)
	// add appends a stage that reads current. A gather's or a merge's input lives on until its head or expansion.
	add := func(s Stage) {
		s.Token, s.In = m.Token, current
		if s.Kind == model.Gather || s.Kind == model.Merge {
			skips = append(skips, s.In)
		} else {
			a.free(s.In)
		}
		if s.Kind != model.Head { // Pack reads its Skip again
			a.free(s.Skip)
		}
		p.Stages, current = append(p.Stages, s), s.Out
	}
	if format.Layout != frame.RGBA {
		out := a.place(Region{Bytes: 2 * frame.PackedBytes(frame.RGBA16, size), Size: size, Format: frame.RGBA16})
		add(Stage{Name: string(Unpack), Kind: Unpack, Out: out})
	}
	for i := range m.Layers {
		s := Stage{Name: m.Layers[i].Name, Kind: m.Layers[i].Kind, Layer: &m.Layers[i], Index: i}
		if s.Kind == model.Expand || s.Kind == model.Head {
			s.Skip, skips = skips[len(skips)-1], skips[:len(skips)-1]
		}
		switch s.Kind {
		case model.Gather:
			s.Out = a.tokens(ceilDiv(size, m.Token))
		case model.Block:
			s.Out = a.tokens(current.Size)
		case model.Merge:
			s.Out = a.tokens(ceilDiv(current.Size, 2))
		case model.Expand:
			s.Out = a.tokens(s.Skip.Size)
		case model.Head:
			s.Out = a.pixels(s.Skip.Format, size.Mul(2))
		}
		add(s)
	}
	if format.Layout != frame.RGBA {
		add(Stage{Name: string(Pack), Kind: Pack, Skip: p.Stages[0].Out, Out: a.pixels(format, size.Mul(2))})
	}
	p.Output, p.Arena = current, a.size
	return p
}

func ceilDiv(p image.Point, n int) image.Point { return p.Add(image.Pt(n-1, n-1)).Div(n) }
