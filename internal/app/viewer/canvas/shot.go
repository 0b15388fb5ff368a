package canvas

import (
	"context"
	"errors"
	"fmt"
	"image"

	"twofold/internal/pixels/frame"
	"twofold/internal/vulkan/gpu"
	"twofold/internal/vulkan/vk"
)

// Layer is one of a shot's pictures.
type Layer int

// The layers. Ours and Other are twice the size of Input.
const (
	Input Layer = iota
	Ours
	Other
)

// Shot is one frame on the device, before and after upscaling, in RGBA8. One goroutine at a time may use it.
type Shot struct {
	canvas  *Canvas
	scope   vk.Scope
	size    image.Point
	layers  [3]layer
	staging buffer
	filter  Filter // what made Other
}

type layer struct {
	buffer
	commands vk.Commands
	bindings vk.Bindings
}

// Part is a rectangle of a frame that lies in a buffer in frame.Packed layout, and its place in a layer.
type Part struct {
	Layer  Layer
	To     image.Point
	From   image.Rectangle
	Offset int
	Format frame.Format
	Size   image.Point // of the whole frame
	Alpha  bool        // the fourth sample counts
}

// NewShot returns a shot of no size.
func (c *Canvas) NewShot() (*Shot, error) {
	s := &Shot{canvas: c, scope: c.device.NewScope(), staging: newBuffer(c.device, vk.HostMemory)}
	var err error
	for i := range s.layers {
		l := &s.layers[i]
		l.buffer = newBuffer(c.device, vk.DeviceMemory)
		if err == nil {
			l.commands, err = s.scope.Commands(vk.Compute, 0)
		}
		if err == nil {
			l.bindings, err = s.scope.Bindings()
		}
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Reset makes room for an input of the given size.
func (s *Shot) Reset(size image.Point) error {
	bytes := 4 * size.X * size.Y
	if int64(4*bytes) > s.canvas.maxBuffer {
		return fmt.Errorf("%dx%d is too large to show: this device holds the upscale of %d megapixels", size.X, size.Y, s.canvas.maxBuffer/16/1e6)
	}
	s.size, s.filter = size, Network
	return errors.Join(s.layers[Input].fit(bytes), s.layers[Ours].fit(4*bytes), s.layers[Other].fit(4*bytes))
}

// Take returns commands that convert a part of source. They must have ended before that layer is used again.
func (s *Shot) Take(source vk.Buffer, part Part) (vk.Commands, error) {
	l, width := &s.layers[part.Layer], 2*s.size.X
	if part.Layer == Input {
		width = s.size.X
	}
	s.scope.Rebind(l.bindings, source, l.Buffer)
	return l.commands, l.commands.Record(func(r vk.Recorder) {
		r.Dispatch(s.canvas.convert, l.bindings, part.push(width), groups(part.From.Dx(), 32), groups(part.From.Dy(), 4))
		r.Barrier()
	})
}

// Upload fills a layer from the host, in bands, since the frame may be deeper than the layer and than a buffer can hold.
func (s *Shot) Upload(ctx context.Context, layer Layer, f frame.Frame, alpha bool) error {
	rows := f.Size.Y
	if f.Format == frame.RGBA16 {
		rows = (rows + 1) / 2
	}
	for y := 0; y < f.Size.Y; y += rows {
		band := f.Sub(image.Rect(0, y, f.Size.X, min(y+rows, f.Size.Y)))
		if err := s.staging.fit(frame.PackedBytes(f.Format, band.Size)); err != nil {
			return err
		}
		frame.Copy(frame.Packed(f.Format, band.Size, s.staging.Bytes), band)
		commands, err := s.Take(s.staging.Buffer, Part{layer, image.Pt(0, y), band.Bounds(), 0, f.Format, band.Size, alpha})
		if err == nil {
			err = vk.Run(context.WithoutCancel(ctx), commands, 0)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Picture reads Ours back.
func (s *Shot) Picture(ctx context.Context) (*image.NRGBA, error) {
	size := s.size.Mul(2)
	pixels, err := gpu.Read(ctx, s.canvas.device, s.layers[Ours].Buffer, 0, 4*size.X*size.Y)
	return &image.NRGBA{Pix: pixels, Stride: 4 * size.X, Rect: image.Rectangle{Max: size}}, err
}

// Close frees the shot.
func (s *Shot) Close() {
	s.scope.Close()
	s.staging.scope.Close()
	for _, l := range s.layers {
		l.scope.Close()
	}
}
