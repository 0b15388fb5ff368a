package memory

import (
	"cmp"
	"fmt"
	"image"
	"sync"

	"twofold/internal/pixels/frame"
	"twofold/rr"
)

// adapter presents pictures as frames: their own memory where that is possible, and else a copy.
type adapter struct {
	maxPixels   int64
	canAllocate func(bytes int) bool
	// Inputs and outputs have a pool each, since their sizes differ. Both hold *[]byte.
	inputs, outputs sync.Pool
}

func newAdapter(options rr.Options, canAllocate func(bytes int) bool) *adapter {
	empty := func() any { return new([]byte) }
	return &adapter{
		maxPixels:   cmp.Or(options.MaxPixels, rr.DefaultMaxPixels),
		canAllocate: canAllocate,
		inputs:      sync.Pool{New: empty},
		outputs:     sync.Pool{New: empty},
	}
}

// read checks that dst fits src, and then calls use with src as a frame that shares no memory with dst.
func (a *adapter) read(dst, src Picture, use func(input rr.Frame) error) error {
	if dst.format != src.format || dst.depth != src.depth || dst.size != src.size.Mul(2) {
		wanted := src
		wanted.size = src.size.Mul(2)
		return fmt.Errorf("%w: the output is %s, and must be %s", rr.ErrInvalid, dst, wanted)
	}
	if err := frame.CheckArea(dst.size, a.maxPixels); err != nil {
		return err
	}
	if input, possible := src.asFrame(src.rrFormat); possible && !src.mayOverlap(dst) {
		return use(input)
	}
	buffer := a.inputs.Get().(*[]byte)
	defer a.inputs.Put(buffer)
	input, err := a.frameIn(buffer, src.rrFormat, src.size)
	if err != nil {
		return err
	}
	src.copyTo(input)
	return use(input)
}

// write calls fill with a frame of a format, whose samples end up in dst.
func (a *adapter) write(dst Picture, format rr.Format, fill func(output rr.Frame) error) error {
	if output, possible := dst.asFrame(format); possible {
		return fill(output)
	}
	buffer := a.outputs.Get().(*[]byte)
	defer a.outputs.Put(buffer)
	output, err := a.frameIn(buffer, format, dst.size)
	if err != nil {
		return err
	}
	if err := fill(output); err != nil {
		return err
	}
	dst.copyFrom(output)
	return nil
}

// frameIn returns a frame in a buffer, which it first replaces if that is too small.
func (a *adapter) frameIn(buffer *[]byte, format rr.Format, size image.Point) (rr.Frame, error) {
	if bytes := frame.PackedBytes(format, size); bytes > len(*buffer) {
		if err := a.checkRoom(bytes); err != nil {
			return rr.Frame{}, err
		}
		*buffer = make([]byte, bytes)
	}
	return frame.Packed(format, size, *buffer), nil
}

func (a *adapter) checkRoom(bytes int) error {
	// Go takes address space in aligned pieces of 64 MiB, so it may ask for up to two more than it needs.
	const slack = 2 * 64 << 20
	if !a.canAllocate(bytes + slack) {
		return fmt.Errorf("%w: the host has no %d bytes for a copy of the picture", rr.ErrOutOfMemory, bytes)
	}
	return nil
}
