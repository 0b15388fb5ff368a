// Package media turns whatever the viewer can open into frames with timestamps.
package media

import (
	"image"
	"math"
	"time"

	"twofold/internal/network/model"
	"twofold/internal/pixels/frame"
	"twofold/internal/pixels/raster"
)

// Frame is a picture and all that decides how it is upscaled. Its pixels never change.
type Frame struct {
	Pixels frame.Frame
	Alpha  bool // some pixel is not opaque
	Moving bool
	Index  int           // in its file
	Time   time.Duration // goes on rising when a file repeats

	Aspect float64 // a pixel's width over its height; zero for a square one
	// Position is the time in a video file, and Length that file's. Both are zero if it cannot seek.
	Position, Length time.Duration

	Hint  model.Source // what upscale takes --source auto to mean
	Notes []string     // for the user

	// These are of a recording.
	Model    *Model
	Wrap     bool
	Strength int
	Link     *Link // nil unless its model is temporal
}

// ShownSize returns the size at which the upscaled frame has its true shape. One side is stretched, and none squeezed.
func (f Frame) ShownSize() image.Point {
	size := f.Pixels.Size.Mul(2)
	switch {
	case f.Aspect > 1:
		size.X = int(math.Round(float64(size.X) * f.Aspect))
	case f.Aspect > 0:
		size.Y = int(math.Round(float64(size.Y) / f.Aspect))
	}
	return size
}

// Bytes returns about how much memory it takes to keep the frame.
func (f Frame) Bytes() int {
	const linkBytes = 44 // for each pixel: its motion and depth, and the history of four output pixels
	bytes := frame.PackedBytes(f.Pixels.Format, f.Pixels.Size)
	if f.Link != nil {
		bytes += linkBytes * f.Pixels.Size.X * f.Pixels.Size.Y
	}
	return bytes
}

// Model is a network, with the file that a recording needs.
type Model struct {
	*model.Model
	Name string
	File []byte
}

// ParseModel reads a model file.
func ParseModel(name string, file []byte) (*Model, error) {
	m, err := model.Parse(file)
	return &Model{m, name, file}, err
}

// Raster views an RGBA frame as a raster.
func (f Frame) Raster() raster.Raster {
	return raster.Raster{Plane: f.Pixels.Planes[0], Size: f.Pixels.Size, Channels: 4, Bytes: f.Pixels.Format.Depth / 8}
}

// fromImage copies a picture, with grey spread over RGB.
func fromImage(img image.Image) (Frame, error) {
	r, _, err := raster.Of(img)
	if err != nil {
		return Frame{}, err
	}
	f := Frame{Pixels: frame.New(r.Frame().Format, r.Size), Alpha: !r.Opaque()}
	if r.Channels == 1 {
		raster.Channel{Src: r}.Load(f.Pixels, image.Point{})
	} else {
		frame.Copy(f.Pixels, r.Frame())
	}
	return f, nil
}
