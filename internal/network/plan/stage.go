package plan

import (
	"image"

	"twofold/internal/network/model"
)

// The kinds of stage that are no layer of a model.
const (
	// Unpack turns YCbCr into frame.RGBA16, followed by as many bytes of what RGB cannot hold.
	Unpack model.Kind = "unpack"
	// Pack turns frame.RGBA16 and the result of Unpack into YCbCr.
	Pack model.Kind = "pack"
	// Show turns frame.RGBA8 or frame.RGBA16 into the opaque frame.RGBA8 that a screen takes.
	Show model.Kind = "show"
)

// Stage is one dispatch. It never writes a resource that it reads.
type Stage struct {
	Name  string
	Kind  model.Kind
	Layer *model.Layer // nil for the kinds above

	// Before and After are the layers that are fused into a block, or nil.
	Before, After *model.Layer

	// Inputs starts with the result of the layer before. An expansion adds the tokens that entered its merge, and a
	// head the pixels that entered the gather. A fused stage has the inputs of its first layer, then the head's pixels.
	Inputs []*Resource
	Output *Resource
	// Kept is the persistent resource that the stage writes as well, or nil.
	Kept *Resource

	// Grid is the size of the grid that the stage works over: pixels for the kinds above, and tokens for a layer. For a
	// merge and an expansion they are those of the lower level.
	Grid image.Point
	// MACs counts the multiply-adds that its layers need, without padding and without what fusing computes twice.
	MACs int64
}

// Windows returns how many windows cover a layer's grid, across and down.
func (s *Stage) Windows() image.Point {
	shift := image.Pt(s.Layer.Shift, s.Layer.Shift)
	return Cover(s.Grid.Add(shift), image.Pt(model.Window, model.Window))
}

// Cover returns how many cells of a size it takes to cover a grid, across and down.
func Cover(grid, cell image.Point) image.Point {
	return image.Pt((grid.X+cell.X-1)/cell.X, (grid.Y+cell.Y-1)/cell.Y)
}
