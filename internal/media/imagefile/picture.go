// Package imagefile reads and writes picture files without losing what decides
// how they look: depth, grey, alpha, orientation, colour profile and animation.
//
// Libraries do the pixel codecs. This package walks the containers, because the
// libraries skip metadata and decode all frames before any can be counted.
package imagefile

import (
	"errors"
	"image"
	"iter"
	"time"
)

// The kinds of input that Read and Picture.Frames refuse, for errors.Is.
var (
	ErrNotPicture  = errors.New("not a PNG, JPEG, WebP, GIF, BMP or TIFF picture")
	ErrDamaged     = errors.New("damaged")
	ErrUnsupported = errors.New("unsupported")
	ErrTooLarge    = errors.New("too large")
)

// Picture is a still picture or an animation. Its frames are made on demand, so
// it can be judged by its header first and never holds more than one frame.
type Picture struct {
	Format   Format      // of the file that it was read from
	Size     image.Point // of every frame, upright
	Count    int         // frames
	Quality  int         // of a lossy file, 1 to 100 on its encoder's usual scale; else 0
	Warnings []string    // what could not be read, though the pixels can

	// Frames yields whole upright frames, and stops after an error. A frame's
	// pixels may change when the next one is asked for.
	Frames iter.Seq2[Frame, error]

	appearance
	spare  bool   // frames are used once, so an encoder may overwrite them
	forget func() // lets go of the file's bytes, after which there are no more Frames
}

// appearance is what a file says about its pixels beyond their values.
type appearance struct {
	plays   int        // times that an animation runs; 0 is for ever
	grey    bool       // set for grey with alpha, which Go holds as colour
	alpha   bool       // keep an alpha channel even if all is opaque
	profile []byte     // ICC
	chunks  []pngChunk // PNG's other ways to describe colour
}

// Frame is one picture and how long it is shown.
type Frame struct {
	Image image.Image // *image.NRGBA, *image.NRGBA64, *image.Gray or *image.Gray16
	delay delay
}

// Delay returns how long the frame is shown.
func (f Frame) Delay() time.Duration { return f.delay.duration() }

// delay is a time in seconds, as the fraction that the file gave.
type delay struct{ num, den int }

func (d delay) duration() time.Duration {
	return time.Duration(d.num) * time.Second / time.Duration(max(d.den, 1))
}

// clock turns delays into a format's whole ticks. It rounds the running total,
// so that an animation keeps its length.
type clock struct {
	tick, elapsed time.Duration
}

func (c *clock) advance(d delay) int {
	before := c.elapsed.Round(c.tick)
	c.elapsed += d.duration()
	return int((c.elapsed.Round(c.tick) - before) / c.tick)
}

// Lossy reports whether the network should be told to expect artefacts. A file
// of high quality has so few that being told of them only costs detail.
func (p *Picture) Lossy() bool {
	const cleanFrom = 90
	return p.Quality > 0 && p.Quality < cleanFrom
}

// Still returns the picture of one image.
func Still(img image.Image) *Picture {
	return &Picture{
		Size:   img.Bounds().Size(),
		Count:  1,
		Frames: func(yield func(Frame, error) bool) { yield(Frame{Image: img}, nil) },
		forget: func() {},
	}
}

// Map returns p with every frame passed through change, which must give new
// images of the stated size. The result's frames can be asked for once, and p's not at
// all: a large file is freed before its last frame is changed.
func (p *Picture) Map(size image.Point, change func(image.Image) (image.Image, error)) *Picture {
	mapped := *p
	mapped.Size, mapped.spare = size, true
	mapped.Frames = func(yield func(Frame, error) bool) {
		left := p.Count
		for frame, err := range p.Frames {
			if left--; left == 0 {
				p.forget()
			}
			if err == nil {
				frame.Image, err = change(frame.Image)
			}
			if !yield(frame, err) || err != nil {
				return
			}
		}
	}
	return &mapped
}
