package canvas

import (
	"context"
	"errors"
	"fmt"
	"image"

	"twofold/internal/vulkan/staging"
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
	canvas *Canvas
	size   image.Point
	layers [3]buffer
	filter Filter // what made Other
}

// NewShot returns a shot of no size.
func (c *Canvas) NewShot() *Shot {
	s := &Shot{canvas: c}
	for i := range s.layers {
		s.layers[i] = newBuffer(c.device.Device, vk.DeviceMemory)
	}
	return s
}

// Reset makes room for an input of the given size.
func (s *Shot) Reset(size image.Point) error {
	bytes := 4 * size.X * size.Y
	if most := s.canvas.device.Adapter.MaxBuffer; int64(4*bytes) > most {
		return fmt.Errorf("%dx%d is too large to show: this device holds the upscale of %d megapixels",
			size.X, size.Y, most/16/1e6)
	}
	s.size = size
	s.filter = Network
	return errors.Join(s.layers[Input].fit(bytes), s.layers[Ours].fit(4*bytes), s.layers[Other].fit(4*bytes))
}

// Screen returns where the engine leaves a frame for the layer Ours or Other, and its input.
func (s *Shot) Screen(layer Layer) *staging.Screen {
	return &staging.Screen{
		Preview:  staging.Picture{Device: s.canvas.device, Buffer: s.layers[Input].Buffer, Width: s.size.X},
		Upscaled: staging.Picture{Device: s.canvas.device, Buffer: s.layers[layer].Buffer, Width: 2 * s.size.X},
	}
}

// Picture reads Ours back.
func (s *Shot) Picture(ctx context.Context) (*image.NRGBA, error) {
	size := s.size.Mul(2)
	pixels, err := vk.Read(ctx, s.canvas.device.Device, s.layers[Ours].Buffer, 0, 4*size.X*size.Y)
	return &image.NRGBA{Pix: pixels, Stride: 4 * size.X, Rect: image.Rectangle{Max: size}}, err
}

// Close frees the shot.
func (s *Shot) Close() {
	for _, l := range s.layers {
		l.scope.Close()
	}
}
