package imagefile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/jpeg"
	"io"
	"io/fs"
	"math"
	"os"

	"github.com/hhrutter/tiff"
)

// contents is what a format's parser finds without decoding a pixel.
type contents struct {
	appearance
	size        image.Point // as stored; known before the parser runs
	orientation orientation
	quality     int
	layers      []layer
	warnings    []string
}

// still makes data the only layer. A CMYK profile is used up on its pixels.
func (c *contents) still(data []byte, decode func(io.Reader) (image.Image, error)) {
	var inks []byte
	if profileSpace(c.profile) == "CMYK" {
		inks, c.profile = c.profile, nil
	}
	c.layers = []layer{{area: image.Rectangle{Max: c.size}, decode: func() (image.Image, error) {
		img, err := decode(bytes.NewReader(data))
		if cmyk, ok := img.(*image.CMYK); ok && err == nil && inks != nil {
			return inksToSRGB(cmyk, inks)
		}
		return img, err
	}}}
}

const notAlphaWarning = "its last channel is not marked as alpha and was dropped"

func (c *contents) warn(message string) { c.warnings = append(c.warnings, message) }

// unsupportedError is a parser's word for a valid file that we cannot read.
type unsupportedError string

func (e unsupportedError) Error() string { return string(e) }

// Load returns the first frame of the picture at path, whatever its size.
func Load(path string) (image.Image, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	picture, err := Read(file, math.MaxInt64)
	if err == nil {
		var first Frame
		for first, err = range picture.Frames {
			break
		}
		if err == nil {
			return first.Image, nil
		}
	}
	return nil, fmt.Errorf("%s: %w", path, err)
}

// StoredSize reads only a picture's header, and returns its size before any
// rotation.
func StoredSize(r io.Reader) (image.Point, error) {
	_, size, err := readHeader(r)
	return size, err
}

func readHeader(r io.Reader) (codec, image.Point, error) {
	buffered := bufio.NewReader(r)
	head, err := buffered.Peek(HeadSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return codec{}, image.Point{}, err
	}
	c, err := sniff(head)
	if err != nil {
		return c, image.Point{}, err
	}
	config, err := c.config(buffered)
	if err == nil && (config.Width < 1 || config.Height < 1) {
		err = errors.New("it has no pixels")
	}
	return c, image.Pt(config.Width, config.Height), c.explain(err)
}

// Read reads a picture of any format, known by its content. Pixels are decoded
// later, by Picture.Frames. A picture with more than maxPixels in all its
// frames is refused; a still one, before more than its header has been read.
func Read(r io.Reader, maxPixels int64) (*Picture, error) {
	var data bytes.Buffer
	c, size, err := readHeader(io.TeeReader(r, &data))
	if err != nil {
		return nil, err
	}
	if err := CheckPixels(size, 1, maxPixels); err != nil {
		return nil, err
	}
	if err := readRest(&data, r); err != nil {
		return nil, err
	}
	found := &contents{size: size}
	if err := c.parse(data.Bytes(), found); err != nil {
		return nil, c.explain(err)
	}
	if err := found.checkLayers(); err != nil {
		return nil, c.explain(err)
	}
	if err := CheckPixels(size, len(found.layers), maxPixels); err != nil {
		return nil, err
	}
	found.checkProfile()
	return found.picture(c), nil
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

// CheckPixels returns an ErrTooLarge if count frames of the given size hold
// more than limit pixels.
func CheckPixels(size image.Point, count int, limit int64) error {
	if float64(size.X)*float64(size.Y)*float64(count) <= float64(limit) {
		return nil
	}
	if count > 1 {
		return fmt.Errorf("%w: %d frames of %dx%d", ErrTooLarge, count, size.X, size.Y)
	}
	return fmt.Errorf("%w: %dx%d", ErrTooLarge, size.X, size.Y)
}

func (c *contents) picture(format codec) *Picture {
	return &Picture{
		Format:     format.format,
		Size:       c.orientation.size(c.size),
		Count:      len(c.layers),
		Quality:    c.quality,
		Warnings:   c.warnings,
		appearance: c.appearance,
		forget:     func() { clear(c.layers) },
		Frames: func(yield func(Frame, error) bool) {
			shown := screen{size: c.size}
			for i, l := range c.layers {
				whole, err := shown.show(l)
				if i == len(c.layers)-1 {
					shown = screen{} // so that a turned photo is not held twice
				}
				if err != nil {
					yield(Frame{}, format.explain(err))
					return
				}
				if !yield(Frame{c.orientation.apply(whole).image(), l.delay}, nil) {
					return
				}
			}
		},
	}
}

// explain sorts a decoder's error into damaged and unsupported.
func (c codec) explain(err error) error {
	switch {
	case err == nil || is[*fs.PathError](err):
		return err
	case errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF):
		return fmt.Errorf("%w %s: the file is cut off", ErrDamaged, c.name)
	case is[unsupportedError](err) || is[jpeg.UnsupportedError](err) || is[tiff.UnsupportedError](err):
		// PNG's decoder reads every valid file, so what it calls unsupported is damaged.
		return fmt.Errorf("%w kind of %s: %w; convert it to PNG first", ErrUnsupported, c.name, err)
	}
	return fmt.Errorf("%w %s: %w", ErrDamaged, c.name, err)
}

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}

// part returns length bytes at offset, or false if data does not hold them.
func part[N int | uint32 | uint64](data []byte, offset, length N) ([]byte, bool) {
	if uint64(offset) > uint64(len(data)) || uint64(length) > uint64(len(data))-uint64(offset) {
		return nil, false
	}
	return data[offset:][:length:length], true
}
