package backend

import (
	"image"
	"slices"
	"sync/atomic"
	"unsafe"

	"twofold/internal/network/plan"
)

// History is what a temporal model keeps from one frame to the next. It lies in the host's memory and has the same
// bytes on every back end, so a sequence can go on anywhere, even after a device is lost. The zero value holds nothing.
type History struct {
	Size  image.Point // of the frame that left it
	Bytes []byte
	// Stamp changes with the bytes. A back end that still has its own copy of those need not fetch them again.
	Stamp uint64
}

var lastStamp atomic.Uint64

// Replace returns the memory into which a back end must copy the history that a pass has left.
func (h *History) Replace(pass *plan.Pass) []byte {
	h.Size = pass.History.Size
	h.Bytes = slices.Grow(h.Bytes[:0], pass.History.Bytes)[:pass.History.Bytes]
	h.Stamp = lastStamp.Add(1)
	return h.Bytes
}

// Clone returns a history that goes its own way from here on.
func (h *History) Clone() *History {
	return &History{Size: h.Size, Bytes: slices.Clone(h.Bytes), Stamp: h.Stamp}
}

// CopyGeometry puts the job's motion and depth into the bytes of the pass's input, after the pixels.
func (j *Job) CopyGeometry(input []byte) {
	motion := bytesOf(j.Motion)
	depth := bytesOf(j.Depth)
	copy(input[len(input)-len(depth)-len(motion):], motion)
	copy(input[len(input)-len(depth):], depth)
}

// bytesOf relies on the processor being little-endian, as all are that the back ends support.
func bytesOf(values []float32) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), 4*len(values))
}
