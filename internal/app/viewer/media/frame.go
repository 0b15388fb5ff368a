// Package media turns whatever the viewer can open into frames with timestamps.
package media

import (
	"image"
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

	Hint  model.Source // what upscale takes --source auto to mean
	Model *Model       // of a recording, as is Wrap
	Wrap  bool
	Notes []string // for the user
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
