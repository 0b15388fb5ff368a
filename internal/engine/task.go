package engine

import (
	"errors"
	"fmt"
	"image"

	"twofold/internal/network/backend"
	"twofold/internal/network/model"
	"twofold/internal/network/plan"
	"twofold/internal/pixels/frame"
	"twofold/internal/vulkan/staging"
)

// ErrScreen marks a failure to write to a task's screen from another device. No other kernel would mend that.
var ErrScreen = errors.New("writing to the screen's device")

// Task is one frame to upscale.
type Task struct {
	model.Parameters
	Tile     int  // input pixels a side; 0 chooses
	Wrap     bool // the frame continues periodically beyond its edges, and is not mirrored
	Src, Dst frame.Frame

	// These are for a temporal model, and for no other; see backend.Job. A History of another size is not read.
	Motion, Depth []float32
	History       *backend.History

	// Pixels, unless nil, stands in for the memory of Src and Dst, of which only the format and the size count.
	Pixels frame.Converter
	// Screen, unless nil, takes the place of Dst. It receives the input and the result as a screen shows them.
	Screen *staging.Screen

	// Tracer, unless nil, sees the result of every stage.
	Tracer Tracer
	// Unfused gives every layer a stage of its own, so that the tracer sees them all.
	Unfused bool
	// Timings, unless nil, receives what this frame cost.
	Timings *Timings
}

// Tracer sees every stage of every tile of a frame.
type Tracer interface {
	// Begin is called before each try at the frame, since a fallback starts it again.
	Begin()
	// See is called for one stage after another. Tiles overlap in time.
	See(Traced)
}

// Traced is the result of one stage on one tile. Within Keep it is the same however the frame is cut.
type Traced struct {
	Stage    *plan.Stage
	Output   []byte          // valid during the call
	In, Keep image.Rectangle // in the frame's input pixels; with Wrap, In reaches beyond the frame
}

func (t *Task) check(m *model.Model) error {
	if err := CheckInput(m, t.History != nil); err != nil {
		return err
	}
	if err := frame.CheckShape(t.Src.Format, t.Src.Size); err != nil {
		return err
	}
	if m.Temporal {
		if err := t.checkRendered(); err != nil {
			return err
		}
	}
	switch {
	case t.Source >= model.Sources:
		return fmt.Errorf("%w: unknown source hint %d", ErrOption, t.Source)
	case t.Strength < 0 || t.Strength > model.MaxStrength:
		return fmt.Errorf("%w: strength %d is not from 0 to %d", ErrOption, t.Strength, model.MaxStrength)
	case t.Screen == nil && (t.Dst.Format != t.Src.Format || t.Dst.Size != t.Src.Size.Mul(2)):
		return fmt.Errorf("%w: the output must have the input's format and twice its size", frame.ErrInvalid)
	case t.Wrap && hasHalfChromaSample(t.Src):
		return fmt.Errorf("%w: with subsampled chroma, only even sizes can wrap", frame.ErrInvalid)
	case t.Pixels != nil:
		return nil
	}
	if err := frame.CheckMemory("input", t.Src); err != nil || t.Screen != nil {
		return err
	}
	return frame.CheckMemory("output", t.Dst)
}

// hasHalfChromaSample reports whether the last chroma sample of a row or a column covers only one pixel of two.
func hasHalfChromaSample(f frame.Frame) bool {
	twice := image.Rectangle{Max: f.Size.Mul(2)}
	return f.Format.PlaneRect(1, f.Bounds()).Max.Mul(2) != f.Format.PlaneRect(1, twice).Max
}

// padding returns where the frame starts in the picture that is planned, and that picture's size. A wrapped frame is
// surrounded by enough of itself that the mirroring at the outer edges cannot reach it.
func (t *Task) padding(m *model.Model) (origin, size image.Point) {
	if !t.Wrap {
		return image.Point{}, t.Src.Size
	}
	grid := plan.Grid(m)
	margin := plan.Margin(m)
	if t.Src.Format.Layout != frame.RGBA {
		margin += 2 * grid // the colour conversions read a few pixels further
	}
	origin = image.Pt(margin, margin)
	onGrid := plan.Cover(t.Src.Size, image.Pt(grid, grid)).Mul(grid)
	return origin, onGrid.Add(origin.Mul(2))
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
