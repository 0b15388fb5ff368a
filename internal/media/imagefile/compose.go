package imagefile

import (
	"errors"
	"image"
	"slices"
)

// disposal says what becomes of a layer's area once it has been shown. The
// values are APNG's.
type disposal byte

const (
	keep    disposal = iota
	erase            // to transparent, as in browsers, whatever background the file names
	restore          // to what was there before
)

// layer is one stored frame: GIF, APNG and WebP all store patches to a screen.
type layer struct {
	decode  func() (image.Image, error)
	area    image.Rectangle
	delay   delay
	blend   bool // lay it over the screen, and not in its place
	dispose disposal
}

func (c *contents) checkLayers() error {
	if len(c.layers) == 0 {
		return errors.New("it has no frames")
	}
	for _, l := range c.layers {
		if l.area.Empty() || !l.area.In(image.Rectangle{Max: c.size}) {
			return errors.New("a frame lies outside the picture")
		}
	}
	if len(c.layers) == 1 {
		c.layers[0].blend, c.layers[0].dispose = false, keep
	}
	return nil
}

// screen turns layers into whole frames. Patches cannot be upscaled by
// themselves: their edges would show.
type screen struct {
	size   image.Point
	pixels raster
	before []byte // the pixels under the last layer, if it is to be restored
	last   layer
}

// show returns the screen with l on it.
func (s *screen) show(l layer) (raster, error) {
	img, err := l.decode()
	if err != nil {
		return raster{}, err
	}
	if img.Bounds().Size() != l.area.Size() {
		return raster{}, errors.New("a frame is not of its stated size")
	}
	patch := rasterOf(img)
	s.disposeOfLast()
	s.last = l
	if patch.size == s.size && !l.blend && l.dispose == keep {
		s.pixels = patch // every still picture comes this way, without a copy
		return patch, nil
	}
	if s.pixels.channels != 4 {
		old := s.pixels
		s.pixels = newRaster(s.size, 4, patch.depth)
		s.pixels.paint(old, false)
	}
	if l.dispose == restore {
		s.before = slices.Clone(s.pixels.pix)
	}
	s.pixels.sub(l.area).paint(patch, l.blend)
	return s.pixels, nil
}

func (s *screen) disposeOfLast() {
	switch s.last.dispose {
	case keep:
	case restore:
		s.pixels.pix = s.before
	case erase:
		area := s.pixels.sub(s.last.area)
		for y := range area.size.Y {
			clear(area.row(y))
		}
	}
}

func (r raster) paint(patch raster, blend bool) {
	for y := range patch.size.Y {
		for x := range patch.size.X {
			c := patch.at(x, y)
			if blend && c[3] != full {
				c = c.over(r.at(x, y))
			}
			r.set(x, y, c)
		}
	}
}
