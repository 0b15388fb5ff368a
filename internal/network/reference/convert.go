package reference

import (
	"image"

	"twofold/internal/network/plan"
	"twofold/internal/pixels/frame"
	"twofold/internal/pixels/ycbcr"
)

// ConvertRows computes the rows [first, end) of a stage that is no layer, but converts pixels. Calls for separate
// ranges may run at once. It allocates nothing, and is quick enough to serve the CPU's back end too.
func ConvertRows(s *plan.Stage, memory []byte, first, end int) {
	src := s.Inputs[0].Frame(memory)
	dst := s.Output.Frame(memory)
	switch s.Kind {
	case plan.Unpack:
		ycbcr.Unpack(dst, remainders(s.Output, memory), src, first, end)
	case plan.Pack:
		ycbcr.Pack(dst, src, remainders(s.Inputs[1], memory), first, end)
	case plan.Show:
		rows := image.Rect(0, first, dst.Size.X, end)
		frame.Narrow(dst.Sub(rows), src.Sub(rows))
		frame.MakeOpaque(dst.Sub(rows))
	}
}

// remainders returns the second half of what an Unpack stage writes.
func remainders(r *plan.Resource, memory []byte) frame.Frame {
	return frame.Packed(frame.RGBA16, r.Size, r.Of(memory)[r.Bytes/2:])
}
