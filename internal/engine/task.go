package engine

import (
	"fmt"
	"image"

	"twofold/internal/network/model"
	"twofold/internal/network/plan"
	"twofold/internal/pixels/frame"
)

// Task is one frame to upscale.
type Task struct {
	Model    *model.Model
	Source   model.Source
	Tile     int  // input pixels a side; 0 chooses
	Wrap     bool // the frame continues periodically beyond its edges, and is not mirrored
	Src, Dst frame.Frame

	// Pixels, unless nil, stands in for the memory of Src and Dst, of which only the format and the size count.
	Pixels frame.Converter
	// Drive, unless nil, runs the plan on the back end of Hold, in place of the engine. Dst then needs no memory.
	Drive func(*plan.Plan) error
}

func (t *Task) check() error {
	if err := frame.CheckShape(t.Src.Format, t.Src.Size); err != nil {
		return err
	}
	if t.Source >= model.Sources {
		return fmt.Errorf("%w: unknown source hint %d", ErrOption, t.Source)
	}
	if t.Dst.Format != t.Src.Format || t.Dst.Size != t.Src.Size.Mul(2) {
		return fmt.Errorf("%w: the output must have the input's format and twice its size", frame.ErrInvalid)
	}
	// Half a chroma sample would be left over at the join.
	if f := t.Src.Format; t.Wrap && f.PlaneRect(1, t.Src.Bounds()).Max.Mul(2) != f.PlaneRect(1, t.Dst.Bounds()).Max {
		return fmt.Errorf("%w: with subsampled chroma, only even sizes can wrap", frame.ErrInvalid)
	}
	if t.Pixels != nil || t.Drive != nil {
		return nil
	}
	if err := frame.CheckMemory("input", t.Src); err != nil {
		return err
	}
	return frame.CheckMemory("output", t.Dst)
}

// padding returns where the frame starts in the picture that is planned, and that picture's size. A wrapped frame is
// surrounded by enough of itself that the mirroring at the outer edges cannot reach it.
func (t *Task) padding() (origin, size image.Point) {
	if !t.Wrap {
		return image.Point{}, t.Src.Size
	}
	margin, grid := plan.Margin(t.Model), plan.Grid(t.Model)
	if t.Src.Format.Layout != frame.RGBA {
		margin += 2 * grid // the colour conversions read a few pixels further
	}
	origin = image.Pt(margin, margin)
	return origin, t.Src.Size.Add(image.Pt(grid-1, grid-1)).Div(grid).Mul(grid).Add(origin.Mul(2))
}

// tileSide leaves video frames whole if the device allows. The tiles of a larger picture are big enough that their
// margins add under a fifth to the work, and small enough that three of them take under 200 MB of the host's memory.
func (t *Task) tileSide() int {
	const largestWhole, side = 4096 * 2304, 1600
	if t.Tile > 0 || t.Src.Size.X*t.Src.Size.Y <= largestWhole {
		return t.Tile
	}
	return side
}

// converts reports whether tiles pass through buffers of the engine's own.
func (t *Task) converts() bool { return t.Wrap || t.Pixels != nil }

// load fills tile with the input pixels from at on. Beyond the frame's edges they repeat.
func (t *Task) load(tile frame.Frame, at image.Point) {
	for y := 0; y < tile.Size.Y; {
		var piece image.Rectangle
		for x := 0; x < tile.Size.X; x = piece.Max.X {
			corner := image.Pt(x, y)
			from := at.Add(corner).Mod(t.Src.Bounds())
			piece = image.Rectangle{corner, corner.Add(t.Src.Size.Sub(from))}.Intersect(tile.Bounds())
			if t.Pixels != nil {
				t.Pixels.Load(tile.Sub(piece), from)
			} else {
				frame.Copy(tile.Sub(piece), t.Src.Sub(image.Rectangle{from, from.Add(piece.Size())}))
			}
		}
		y = piece.Max.Y
	}
}
