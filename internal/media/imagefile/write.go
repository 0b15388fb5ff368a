package imagefile

import (
	"bufio"
	"bytes"
	"fmt"
	"image"
	"io"
	"path/filepath"
	"slices"

	"twofold/internal/media/atomicfile"
)

// DefaultQuality is the JPEG quality that a zero Options.Quality stands for.
const DefaultQuality = 95

// Options say how to write a picture.
type Options struct {
	Format  Format
	Quality int                  // of JPEG, 1 to 100
	Comment string               // up to 255 bytes of ASCII
	Seal    string               // a blank seal, stored where it is no metadata
	Warn    func(message string) // told once of each thing that the format cannot hold; may be nil
}

// encoder writes one file, a frame at a time.
type encoder interface {
	add(raster, delay) error
	finish() error
}

// output is what every encoder works from.
type output struct {
	*Picture
	w       *bufio.Writer // keeps its first error for Flush
	options Options
	warned  []string
}

// Save writes one image, in the format that path's extension names.
func Save(path string, img image.Image) error {
	format, _ := FormatOf(filepath.Ext(path))
	return atomicfile.Write(path, func(w io.Writer) error { return Still(img).Write(w, Options{Format: format}) })
}

// Fits returns an error if the format cannot hold p. It needs no pixels.
func (p *Picture) Fits(format Format) error {
	c := format.codec()
	switch {
	case c.encoder == nil:
		return fmt.Errorf("cannot write the format %q", format)
	case p.Count > 1 && !c.animates:
		return fmt.Errorf("%s cannot hold the %d frames of an animation: write PNG, WebP or GIF", c.name, p.Count)
	case max(p.Size.X, p.Size.Y) > c.maxSide:
		return fmt.Errorf("%s holds at most %d pixels a side, not %dx%d: write PNG", c.name, c.maxSide, p.Size.X, p.Size.Y)
	}
	return nil
}

// Write produces p's frames and encodes them. The bytes do not depend on the
// number of cores.
func (p *Picture) Write(w io.Writer, options Options) error {
	if err := p.Fits(options.Format); err != nil {
		return err
	}
	c := options.Format.codec()
	out := &output{Picture: p, w: bufio.NewWriterSize(w, 1<<16), options: options}
	encoder := c.encoder(out)
	if c.format != PNG && p.profile == nil && !describesSRGB(p.chunks) {
		out.warn("%s cannot hold PNG's gamma and colour chunks, so it may look different", c.name)
	}
	for frame, err := range p.Frames {
		if err != nil {
			return err
		}
		r := rasterOf(frame.Image)
		if r.size != p.Size {
			return fmt.Errorf("a frame of %v in a picture of %v", r.size, p.Size)
		}
		if r.depth > 1 && !c.deep {
			out.warn("%s holds 8 bits a sample, so 16 were rounded", c.name)
		}
		if err := encoder.add(r, frame.delay); err != nil {
			return err
		}
	}
	if err := encoder.finish(); err != nil {
		return err
	}
	return out.w.Flush()
}

func (o *output) warn(format string, args ...any) {
	message := fmt.Sprintf(format, args...)
	if o.options.Warn != nil && !slices.Contains(o.warned, message) {
		o.warned = append(o.warned, message)
		o.options.Warn(message)
	}
}

// put writes pieces one after the other, and returns the writer's first error.
func (o *output) put(pieces ...[]byte) (err error) {
	for _, piece := range pieces {
		_, err = o.w.Write(piece)
	}
	return err
}

// layoutOf returns the channels that hold all of r.
func (o *output) layoutOf(r raster) layout {
	return layout{grey: r.channels == 1 || o.grey, alpha: r.channels == 4 && (o.alpha || !r.opaque())}
}

// profileFor returns the colour profile if it describes what is being stored.
func (o *output) profileFor(l layout) []byte {
	space := "RGB "
	if l.grey {
		space = "GRAY"
	}
	if o.profile != nil && profileSpace(o.profile) != space {
		o.warn("its %s profile does not describe the output's channels and was dropped", bytes.TrimSpace(o.profile[16:20]))
		return nil
	}
	return o.profile
}

// to8Bits returns r with one byte a sample and the given channels, flattened on
// white if asked. It copies only if it has to.
func (o *output) to8Bits(r raster, channels int, flatten bool) raster {
	if r.depth == 1 && r.channels == channels && !flatten {
		return r
	}
	out := raster{r.pix, r.stride, r.size, channels, 1}
	if !o.spare || channels > r.pixelBytes() {
		out = newRaster(r.size, channels, 1)
	}
	inParallel(r.size.Y, func(y int) {
		for x := range r.size.X {
			c := r.at(x, y)
			if flatten {
				c = c.over(rgba{full, full, full, full})
			}
			out.set(x, y, c)
		}
	})
	return out
}
