package imagefile

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"image"
	"io"
	"path/filepath"
	"slices"

	"twofold/internal/media/atomicfile"
	"twofold/internal/media/metadata"
	"twofold/internal/media/vips"
	"twofold/internal/pixels/raster"
)

// DefaultQuality is that of JPEG and JPEG XL.
const DefaultQuality = 95

// Options say how to write a picture.
type Options struct {
	Format Format
	// Quality is from 1 to 100. With 0, a lossy format has its default, and WebP is lossless.
	Quality  int
	Metadata metadata.Rule
	// SeparateAlpha says that the fourth channel is no opacity, so that the colours must not be flattened by it.
	SeparateAlpha bool

	Comment string               // up to 255 bytes of ASCII
	Seal    string               // a blank seal, which is stored where programs do not take it for metadata
	Warn    func(message string) // told once of each thing that is lost; may be nil
}

// QualityInEffect returns the quality that Write uses, or 0 if it is lossless.
func (o Options) QualityInEffect() int {
	if !o.Format.TakesQuality() {
		return 0
	}
	return cmp.Or(o.Quality, o.Format.codec().quality)
}

// encoder writes one file, a frame at a time.
type encoder interface {
	add(raster.Raster, delay) error
	finish() error
}

// output is what every encoder works from.
type output struct {
	*Picture
	ctx     context.Context
	codec   codec
	w       *bufio.Writer // keeps its first error for Flush
	options Options
	warned  []string

	// What describes the frame that is being added. In an animation, that is always the first page.
	page     *page
	metadata metadata.Set // already brought up to date
}

// Save writes one image, in the format that path's extension names.
func Save(path string, img image.Image) error {
	format, _ := FormatOf(filepath.Ext(path))
	return atomicfile.Write(path, func(w io.Writer) error {
		return Still(img).Write(context.Background(), w, Options{Format: format})
	})
}

// Fits returns an error if p cannot be written so. It needs no pixels.
func (p *Picture) Fits(options Options) error {
	c := options.Format.codec()
	hasPages := len(p.pages) > 1
	differs := func(size image.Point) bool { return size != p.Size }
	switch {
	case c.encoder == nil:
		return fmt.Errorf("cannot write the format %q", options.Format)
	case hasPages && c.format != TIFF && !c.animates:
		return fmt.Errorf("%s cannot hold its %d pages: write TIFF", c.name, p.Count)
	case hasPages && c.format != TIFF && slices.ContainsFunc(p.sizes, differs):
		return fmt.Errorf("%s cannot hold its %d pages of different sizes: write TIFF", c.name, p.Count)
	case !hasPages && p.Count > 1 && !c.animates:
		return fmt.Errorf("%s cannot hold the %d frames of an animation: write PNG, WebP or GIF", c.name, p.Count)
	case max(p.Size.X, p.Size.Y) > c.maxSide:
		return fmt.Errorf("%s holds at most %d pixels a side, not %dx%d: write PNG",
			c.name, c.maxSide, p.Size.X, p.Size.Y)
	}
	name := c.name
	if c.format == WebP && options.Quality > 0 {
		name, c.vips = "lossy WebP", true
	}
	if err := vips.Check(); c.vips && err != nil {
		return fmt.Errorf("writing %s %w", name, err)
	}
	return nil
}

// Write produces p's frames and encodes them. Our own encoders' bytes do not depend on the number of cores.
func (p *Picture) Write(ctx context.Context, w io.Writer, options Options) error {
	if err := p.Fits(options); err != nil {
		return err
	}
	const bufferSize = 1 << 16
	o := &output{Picture: p, ctx: ctx, codec: options.Format.codec(), options: options}
	o.w = bufio.NewWriterSize(cancellable{ctx, w}, bufferSize)
	encoder := o.codec.encoder(o)
	for frame, err := range p.Frames {
		if err != nil {
			return err
		}
		r, err := o.prepare(frame)
		if err != nil {
			return err
		}
		if err := encoder.add(r, frame.delay); err != nil {
			return err
		}
	}
	if err := encoder.finish(); err != nil {
		return err
	}
	return o.w.Flush()
}

// prepare makes a frame ready for the encoder, and says what of it will be lost.
func (o *output) prepare(frame Frame) (raster.Raster, error) {
	r, err := rasterOf(frame.Image, nil)
	if size := o.sizes[frame.page]; err != nil || r.Size != size {
		return r, cmp.Or(err, fmt.Errorf("a frame of %v in a picture of %v", r.Size, size))
	}
	page := o.pages[frame.page]
	for _, warning := range page.warnings {
		o.warn("%s", warning)
	}
	if o.page == nil || o.codec.format == TIFF {
		o.describe(page, r.Size)
	}
	if len(o.pages) > 1 && o.codec.format != TIFF {
		r = o.pageAsFrame(page, r)
	}
	if page.isNarrow() && o.codec.format != PNG {
		o.warn("%s cannot say that samples have a narrow range, so they were stretched to the full one", o.codec.name)
		r = o.writable(r)
		widen(r)
	}
	if r.Bytes > 1 && !o.codec.deep {
		o.warn("%s holds 8 bits a sample, so 16 were rounded", o.codec.name)
	}
	return r, nil
}

// describe sets what the encoder says about the frames to come.
func (o *output) describe(p *page, size image.Point) {
	change := metadata.Change{Orientation: p.orientation, From: p.uprightSize(), To: size, Rule: o.options.Metadata}
	var notes []string
	o.page = p
	o.metadata, notes = p.metadata.After(change)
	for _, note := range notes {
		o.warn("%s", note)
	}
	if hasOwnPlace := o.codec.format == PNG || o.codec.format == AVIF || o.codec.format == HEIC; !hasOwnPlace {
		o.warnOfChunks()
	}
	for _, text := range o.metadata.Texts {
		if o.codec.format != PNG && (o.codec.format != JPEG || text.Key != metadata.CommentKey) {
			o.warn("%s is written without its text %q", o.codec.name, text.Key)
		}
	}
}

func (o *output) warnOfChunks() {
	if o.page.needsChunks() {
		o.warn("%s cannot hold the gamma or colour space that it states, so it may look different", o.codec.name)
	}
}

// pageAsFrame gives a page the channels and the depth of the richest, since an animation's frames are all of one kind.
func (o *output) pageAsFrame(p *page, r raster.Raster) raster.Raster {
	o.warn("%s has no pages, so its %d became the frames of an animation; TIFF keeps them", o.codec.name, o.Count)
	if !slices.Equal(p.profile, o.page.profile) {
		o.warn("its pages have different colour profiles, of which only the first is kept")
	}
	depth := r.Bytes
	if slices.ContainsFunc(o.pages, func(p *page) bool { return p.deep }) {
		depth = 2
	}
	frame := raster.New(r.Size, 4, depth)
	frame.Paint(r, false)
	return frame
}

// writable returns r, or a copy if others still need it.
func (o *output) writable(r raster.Raster) raster.Raster {
	if o.spare {
		return r
	}
	return r.Clone()
}

func (o *output) warn(format string, args ...any) {
	message := fmt.Sprintf(format, args...)
	if o.options.Warn != nil && !slices.Contains(o.warned, message) {
		o.warned = append(o.warned, message)
		o.options.Warn(message)
	}
}

// put writes pieces one after the other. An error shows in the next call of failure, and at the end of Write.
func (o *output) put(pieces ...[]byte) {
	for _, piece := range pieces {
		_, _ = o.w.Write(piece)
	}
}

// failure returns the writer's first error, so that an encoder can stop early.
func (o *output) failure() error {
	_, err := o.w.Write(nil)
	return err
}

// cancellable stops an encoder when its context ends.
type cancellable struct {
	ctx context.Context
	w   io.Writer
}

func (c cancellable) Write(data []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.w.Write(data)
}
