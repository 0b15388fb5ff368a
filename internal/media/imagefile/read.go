package imagefile

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"io/fs"
	"math"
	"os"
	"slices"
)

// ReadOptions say how to read a picture.
type ReadOptions struct {
	// MaxPixels is the most that a frame may have; see CheckPixels.
	MaxPixels int64
	// SeparateAlpha keeps a fourth channel also where the file does not call it alpha.
	SeparateAlpha bool
}

// source is what a parser works from.
type source struct {
	ReadOptions
	data []byte
}

// onePage adapts the parser of a format without pages.
func onePage(parse func(source, *page) error) func(source) ([]*page, error) {
	return func(s source) ([]*page, error) {
		p := &page{}
		return []*page{p}, parse(s, p)
	}
}

// Load returns the first frame of the picture at path, whatever its size.
func Load(path string) (image.Image, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	picture, err := Read(file, math.MaxInt64)
	var first Frame
	if err == nil {
		for first, err = range picture.Frames {
			break
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return first.Image, nil
}

// Read is ReadWith for a caller that has no other option, and does not cancel.
func Read(r io.Reader, maxPixels int64) (*Picture, error) {
	return ReadWith(context.Background(), r, ReadOptions{MaxPixels: maxPixels})
}

// ReadWith reads a picture of any format, known by its content. Pixels are decoded later, by Picture.Frames, which the
// context covers too.
func ReadWith(ctx context.Context, r io.Reader, options ReadOptions) (*Picture, error) {
	var data bytes.Buffer
	c, size, err := readStart(io.TeeReader(r, &data))
	if err != nil {
		return nil, err
	}
	if err := CheckPixels(size, 1, options.MaxPixels); err != nil {
		return nil, err
	}
	if err := readRest(&data, r); err != nil {
		return nil, err
	}
	pages, err := c.parse(source{options, data.Bytes()})
	if err != nil {
		return nil, c.explain(err)
	}
	for _, p := range pages {
		if err := p.check(options.MaxPixels, data.Len()); err != nil {
			return nil, c.explain(err)
		}
		p.settleColour()
	}
	return c.picture(ctx, pages), nil
}

// LargestFrame returns the size of a picture's largest frame, with as little reading as its format allows. Its sides
// may be swapped.
func LargestFrame(file io.ReadSeeker) (image.Point, error) {
	c, size, err := readStart(file)
	if err != nil || size != (image.Point{}) && c.format != GIF { // a GIF's first frame may enlarge it
		return size, err
	}
	if _, err := file.Seek(0, io.SeekStart); err != nil {
		return size, err
	}
	picture, err := Read(file, math.MaxInt64)
	if err != nil {
		return size, err
	}
	return slices.MaxFunc(picture.sizes, func(a, b image.Point) int { return a.X*a.Y - b.X*b.Y }), nil
}

// readStart finds the format, and the size if the start of the file gives it.
func readStart(r io.Reader) (codec, image.Point, error) {
	buffered := bufio.NewReader(r)
	head, err := buffered.Peek(HeadSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return codec{}, image.Point{}, err
	}
	c, err := sniff(head)
	if err != nil || c.config == nil {
		return c, image.Point{}, err
	}
	config, _ := c.config(buffered) // whether the header is sound is for the parser to say
	return c, image.Pt(config.Width, config.Height), nil
}

// readRest appends what is left of r, in one allocation if r is a file.
func readRest(data *bytes.Buffer, r io.Reader) error {
	if file, ok := r.(fs.File); ok {
		if info, err := file.Stat(); err == nil {
			data.Grow(int(info.Size()) + bytes.MinRead)
		}
	}
	_, err := data.ReadFrom(r)
	return err
}

// maxAnimation is the most pixels that all frames together may have, unless the limit for one is higher still. They
// are held one at a time, so this only stops a small file from keeping a run busy for days. It allows 8 minutes of 4K
// at 25 frames a second.
const maxAnimation = 100_000_000_000

// CheckPixels returns an ErrTooLarge if a frame of the given size has more than limit pixels, or if count of them are
// beyond any real animation.
func CheckPixels(size image.Point, count int, limit int64) error {
	switch pixels := area(size); {
	case pixels > float64(limit):
		return fmt.Errorf("%w: %dx%d", ErrTooLarge, size.X, size.Y)
	case pixels*float64(count) > float64(max(limit, maxAnimation)):
		return fmt.Errorf("%w: %d frames of %dx%d", ErrTooLarge, count, size.X, size.Y)
	}
	return nil
}

// area cannot overflow.
func area(size image.Point) float64 { return float64(size.X) * float64(size.Y) }

// check refuses a page before any memory is taken for its pixels.
func (p *page) check(limit int64, fileSize int) error {
	// Some formats can state a vast blank picture in a few bytes. It has nothing to upscale, and would take all memory.
	const vast, mostPixelsToTheByte = 50_000_000, 1 << 16
	switch {
	case p.size.X < 1 || p.size.Y < 1:
		return errors.New("it has no pixels")
	case len(p.layers) == 0:
		return errors.New("it has no frames")
	}
	if err := CheckPixels(p.size, len(p.layers), limit); err != nil {
		return err
	}
	if area(p.size) > max(vast, float64(fileSize)*mostPixelsToTheByte) {
		return fmt.Errorf("it claims %dx%d pixels, and has only %d bytes", p.size.X, p.size.Y, fileSize)
	}
	return p.checkLayers()
}

func (c codec) picture(ctx context.Context, pages []*page) *Picture {
	picture := &Picture{Format: c.format, Size: pages[0].uprightSize(), Quality: pages[0].quality, pages: pages}
	for _, p := range pages {
		picture.Count += len(p.layers)
		picture.sizes = append(picture.sizes, p.uprightSize())
		for _, warning := range p.warnings {
			if !slices.Contains(picture.Warnings, warning) {
				picture.Warnings = append(picture.Warnings, warning)
			}
		}
	}
	picture.Frames = func(yield func(Frame, error) bool) {
		for i, p := range pages {
			for frame, err := range p.frames(ctx) {
				frame.page = i
				if !yield(frame, c.explain(err)) || err != nil {
					return
				}
			}
		}
	}
	return picture
}
