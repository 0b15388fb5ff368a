package imagefile

import (
	"context"
	"errors"
	"fmt"
	"image"
	"iter"
	"slices"

	"twofold/internal/media/metadata"
	"twofold/internal/pixels/raster"
)

// disposal says what becomes of a layer's area once it has been shown. The values are APNG's.
type disposal byte

const (
	keep    disposal = iota
	erase            // to transparent, as in browsers, whatever background the file names
	restore          // to what was there before
)

// decoder produces the pixels of a layer.
type decoder func(context.Context) (raster.Raster, error)

// layer is one stored frame: GIF, APNG and WebP all store patches to a screen.
type layer struct {
	decode  decoder
	area    image.Rectangle
	delay   delay
	blend   bool // lay it over the screen, and not in its place
	dispose disposal
}

// still gives the page its only layer. The size must be known.
func (p *page) still(decode decoder) {
	p.layers = []layer{{area: image.Rectangle{Max: p.size}, decode: decode}}
}

// rasterOf takes a library decoder's results.
func rasterOf(img image.Image, err error) (raster.Raster, error) {
	if err != nil {
		return raster.Raster{}, err
	}
	r, _, err := raster.Of(img)
	return r, err
}

func (p *page) checkLayers() error {
	for _, l := range p.layers {
		if !l.area.In(image.Rectangle{Max: p.size}) {
			return errors.New("a frame lies outside the picture")
		}
	}
	if len(p.layers) == 1 {
		p.layers[0].blend, p.layers[0].dispose = false, keep
	}
	return nil
}

// frames yields the page's whole, upright frames.
func (p *page) frames(ctx context.Context) iter.Seq2[Frame, error] {
	return func(yield func(Frame, error) bool) {
		shown := screen{size: p.size}
		for i, l := range p.layers {
			whole, err := shown.show(ctx, l)
			if err != nil {
				yield(Frame{}, err)
				return
			}
			if i == len(p.layers)-1 {
				shown = screen{} // so that a turned photo is not held twice
			}
			if !yield(Frame{Image: upright(whole, p.pending()).Image(), delay: l.delay}, nil) {
				return
			}
		}
	}
}

// screen turns layers into whole frames. Patches cannot be upscaled by themselves: their edges would show.
type screen struct {
	size   image.Point
	pixels raster.Raster
	before []byte // the pixels under the last layer, if it is to be restored
	last   layer
}

// show returns the screen with l on it.
func (s *screen) show(ctx context.Context, l layer) (raster.Raster, error) {
	patch, err := l.decodeSafely(ctx)
	if err != nil {
		return patch, err
	}
	if patch.Size != l.area.Size() {
		return patch, errors.New("a frame is not of its stated size")
	}
	s.disposeOfLast()
	s.last = l
	if patch.Size == s.size && !l.blend && l.dispose == keep {
		s.pixels = patch // every still picture comes this way, without a copy
		return patch, nil
	}
	if s.pixels.Channels != 4 {
		old := s.pixels
		s.pixels = raster.New(s.size, 4, patch.Bytes)
		s.pixels.Paint(old, false)
	}
	if l.dispose == restore {
		s.before = slices.Clone(s.pixels.Pix)
	}
	if !l.area.Empty() {
		s.pixels.Sub(l.area).Paint(patch, l.blend)
	}
	return s.pixels, nil
}

// decodeSafely keeps a library that trusts a bad file from ending the run.
func (l layer) decodeSafely(ctx context.Context) (_ raster.Raster, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w: %v", errDecoderPanicked, cause)
		}
	}()
	return l.decode(ctx)
}

var errDecoderPanicked = errors.New("its decoder gave up")

func (s *screen) disposeOfLast() {
	switch {
	case s.last.dispose == restore:
		s.pixels.Pix = s.before
	case s.last.dispose == erase && !s.last.area.Empty():
		erased := s.pixels.Sub(s.last.area)
		for y := range erased.Size.Y {
			clear(erased.Row(y))
		}
	}
}

// upright returns stored pixels as they are to be shown.
func upright(stored raster.Raster, o metadata.Orientation) raster.Raster {
	if !o.Turns() {
		return stored
	}
	// Where the first upright pixel is stored, and the steps to its neighbours.
	start := 0
	across := stored.PixelBytes()
	down := stored.Stride
	flipX, flipY, transpose := o.Steps()
	if flipX {
		start += (stored.Size.X - 1) * across
		across = -across
	}
	if flipY {
		start += (stored.Size.Y - 1) * down
		down = -down
	}
	if transpose {
		across, down = down, across
	}
	turned := stored.Blank(o.Size(stored.Size))
	raster.EachRow(turned.Size.Y, func(y int) {
		from := start + y*down
		for pixel := range slices.Chunk(turned.Row(y), turned.PixelBytes()) {
			copy(pixel, stored.Pix[from:])
			from += across
		}
	})
	return turned
}
