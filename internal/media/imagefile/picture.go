// Package imagefile reads and writes picture files without losing what decides how they look (depth, grey, alpha,
// orientation, colour profile, animation, pages) or what they say about themselves.
//
// Libraries do the pixel codecs: Go's for the common formats, and the user's libvips for the others. A file's header
// decides which. This package walks the containers, because the libraries skip metadata, refuse files that every
// browser shows, and decode all frames before any can be counted.
package imagefile

import (
	"errors"
	"image"
	"iter"
	"time"

	"twofold/internal/media/metadata"
)

// The kinds of input that Read and Picture.Frames refuse, for errors.Is. There is also vips.ErrMissing.
var (
	ErrNotPicture  = errors.New("not a PNG, JPEG, WebP, GIF, BMP, TIFF, HEIC, AVIF, JPEG XL or TGA picture")
	ErrDamaged     = errors.New("damaged")
	ErrUnsupported = errors.New("unsupported")
	ErrTooLarge    = errors.New("too large")
)

// Picture is a still picture, an animation or the pages of a TIFF. Its frames are made on demand, so it can be judged
// by its header first and never holds more than one frame.
type Picture struct {
	Format   Format      // of the file that it was read from
	Size     image.Point // of the first frame, upright. Only pages can differ.
	Count    int         // frames, or pages
	Quality  int         // of a lossy file, 1 to 100 on its encoder's usual scale; else 0
	Warnings []string    // what could not be read, though the pixels can

	// Frames yields whole upright frames, and stops after an error. A frame's pixels may change when the next one is
	// asked for.
	Frames iter.Seq2[Frame, error]

	pages []*page
	sizes []image.Point // of each page's frames
	spare bool          // frames are used once, so an encoder may overwrite them
}

// page is what a format's parser finds without decoding a pixel. Only a TIFF has more than one.
type page struct {
	size        image.Point // as stored
	orientation metadata.Orientation
	// turned is set where the decoder applies the orientation. size is then the upright one.
	turned   bool
	layers   []layer // more than one in an animation
	plays    int     // times that an animation runs; 0 is for ever
	quality  int
	squeezed bool     // see judgeBySize
	warnings []string // decoding may add to them

	grey    bool       // also with alpha, which Go holds as colour
	deep    bool       // more than 8 bits a sample; needed only of a TIFF's pages
	alpha   bool       // keep an alpha channel even if all is opaque
	profile []byte     // ICC
	chunks  []pngChunk // PNG's other ways to describe colour

	metadata metadata.Set
}

// pending returns the turn that the decoded pixels still need.
func (p *page) pending() metadata.Orientation {
	if p.turned {
		return metadata.Upright
	}
	return p.orientation
}

func (p *page) uprightSize() image.Point { return p.pending().Size(p.size) }

// pixelShape returns the width and the height of an upright pixel.
func (p *page) pixelShape() image.Point { return p.metadata.Resolution.Upright(p.orientation).Shape() }

func (p *page) warn(message string) { p.warnings = append(p.warnings, message) }

// Frame is one picture and how long it is shown.
type Frame struct {
	Image image.Image // *image.NRGBA, *image.NRGBA64, *image.Gray or *image.Gray16
	delay delay
	page  int
}

// Delay returns how long the frame is shown.
func (f Frame) Delay() time.Duration { return f.delay.duration() }

// delay is a time in seconds, as the fraction that the file gave.
type delay struct{ numerator, denominator int }

func (d delay) duration() time.Duration {
	return time.Duration(d.numerator) * time.Second / time.Duration(max(d.denominator, 1))
}

// clock turns delays into a format's whole ticks. It rounds the running total, so that an animation keeps its length.
type clock struct {
	tick, elapsed time.Duration
}

func (c *clock) advance(d delay) int {
	before := c.elapsed.Round(c.tick)
	c.elapsed += d.duration()
	return int((c.elapsed.Round(c.tick) - before) / c.tick)
}

// Lossy reports whether the network should be told to expect artefacts. A file of high quality has so few that being
// told of them gains nothing.
func (p *Picture) Lossy() bool {
	const cleanFrom = 90
	return p.pages[0].squeezed || p.Quality > 0 && p.Quality < cleanFrom
}

// Clean reports whether the pixels are so near their original that a hint about how that was made still holds. With
// more artefacts, such a hint has the network sharpen them.
func (p *Picture) Clean() bool {
	const spotlessFrom = 96
	return !p.Lossy() && (p.Quality == 0 || p.Quality >= spotlessFrom)
}

// judgeBySize is for a lossy file whose header tells no quality. Up to 3 bits a pixel, the hint for compressed
// pictures does better on HEIC, AVIF and JPEG XL than none.
func (p *page) judgeBySize(fileSize int) { p.squeezed = 8*float64(fileSize) < 3*area(p.size) }

// Sizes returns the size of each page. A picture without pages has one.
func (p *Picture) Sizes() []image.Point { return p.sizes }

// Still returns the picture of one image.
func Still(img image.Image) *Picture {
	size := img.Bounds().Size()
	return &Picture{
		Size:   size,
		Count:  1,
		Frames: func(yield func(Frame, error) bool) { yield(Frame{Image: img}, nil) },
		pages:  []*page{{size: size}},
		sizes:  []image.Point{size},
	}
}

// Resizer makes the frames of one picture from those of another.
type Resizer struct {
	// Size returns the new size of frames whose pixels are shape.X wide for each shape.Y that they are high.
	Size func(size, shape image.Point) image.Point
	// Resize returns a new image of that size.
	Resize func(img image.Image, size image.Point) (image.Image, error)
}

// Resized returns p with every frame resized. The result's frames can be asked for once, and p's not at all: a large
// file is freed before its last frame is resized.
func (p *Picture) Resized(r Resizer) *Picture {
	resized := *p
	resized.sizes = nil
	for i, page := range p.pages {
		resized.sizes = append(resized.sizes, r.Size(p.sizes[i], page.pixelShape()))
	}
	resized.Size, resized.spare = resized.sizes[0], true
	resized.Frames = func(yield func(Frame, error) bool) {
		left := p.Count
		for frame, err := range p.Frames {
			if left--; left == 0 {
				p.forgetFile()
			}
			if err == nil {
				frame.Image, err = r.Resize(frame.Image, resized.sizes[frame.page])
			}
			if !yield(frame, err) || err != nil {
				return
			}
		}
	}
	return &resized
}

// forgetFile lets go of the file's bytes, to which only the layers refer.
func (p *Picture) forgetFile() {
	for _, page := range p.pages {
		clear(page.layers)
	}
}
