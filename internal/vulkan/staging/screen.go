package staging

import (
	"context"
	"image"

	"twofold/internal/network/backend"
	"twofold/internal/pixels/frame"
	"twofold/internal/vulkan/program"
	"twofold/internal/vulkan/vk"
)

// Picture is rows of frame.RGBA8 in a buffer of the caller's, on a device.
type Picture struct {
	Device *program.Device
	Buffer vk.Buffer
	Width  int
}

// Screen is where a frame is left for showing: its input, and the result at twice the size.
type Screen struct{ Preview, Upscaled Picture }

// Place is where in a screen the kept part of a tile goes.
type Place struct {
	Screen
	At image.Point // in the upscaled picture
}

// spans returns the copies that bring the rectangle from, of a picture of the given width, to a place in p.
func (p Picture) spans(at image.Point, from image.Rectangle, width int) []vk.Span {
	const pixelBytes = 4
	rows := make([]vk.Span, from.Dy())
	for y := range rows {
		rows[y] = vk.Span{
			To:    pixelBytes * ((at.Y+y)*p.Width + at.X),
			From:  pixelBytes * ((from.Min.Y+y)*width + from.Min.X),
			Bytes: pixelBytes * from.Dx(),
		}
	}
	if from.Dx() == width && width == p.Width { // The rows are in one piece.
		rows[0].Bytes *= len(rows)
		return rows[:1]
	}
	return rows
}

// Store copies an RGBA frame from the host to a place in the picture. It keeps the frame's alpha.
func (p Picture) Store(ctx context.Context, src frame.Frame, at image.Point) error {
	narrow := frame.New(frame.RGBA8, src.Size)
	frame.Narrow(narrow, src)
	return vk.Write(ctx, p.Device.Device, p.Buffer, narrow.Planes[0].Pix, p.spans(at, src.Bounds(), src.Size.X)...)
}

// Reaches reports whether the back end runs on the device of a screen, so that RunTo can serve.
func (b *Backend) Reaches(screen *Screen) bool { return b.program.Device == screen.Upscaled.Device }

// RunTo is Run for a pass that displays, without the way back through the host. The job's Dst and Preview are ignored.
// No command uses the screen once it has returned, with or without an error.
func (b *Backend) RunTo(ctx context.Context, job *backend.Job, place Place) error {
	return b.run(ctx, job, &place)
}

// deliveryTo records the copies from the slot to a screen. They run on the queue that draws it.
func (s *submitter) deliveryTo(place *Place, job *backend.Job) (_ vk.Commands, err error) {
	if s.toPlace == nil {
		if s.toPlace, err = s.scope.Commands(vk.Compute, 0); err != nil {
			return nil, err
		}
	}
	upscaled := place.Upscaled.spans(place.At, job.Keep, job.Pass.Output.Size.X)
	preview := place.Preview.spans(place.At.Div(2), job.KeptInput(), job.Pass.Preview.Size.X)
	return s.toPlace, s.toPlace.Record(func(r vk.Recorder) {
		r.Copy(place.Upscaled.Buffer, s.slot.device.Output, upscaled...)
		r.Copy(place.Preview.Buffer, s.slot.device.Preview, preview...)
		s.downloadHistory(r)
		r.Barrier()
		r.HostBarrier()
	})
}
