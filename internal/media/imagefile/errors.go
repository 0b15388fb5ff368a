package imagefile

import (
	"context"
	"errors"
	"fmt"
	"image/jpeg"
	"io"
	"io/fs"

	"github.com/hhrutter/tiff"

	"twofold/internal/media/vips"
)

// errCutOff is a parser's word for a file that ends before its last pixel.
var errCutOff = io.ErrUnexpectedEOF

// unsupportedError is a parser's word for a valid file that we cannot read.
type unsupportedError string

func (e unsupportedError) Error() string { return string(e) }

// explain sorts a decoder's error into damaged and unsupported.
func (c codec) explain(err error) error {
	// PNG's decoder reads every valid file, so what it calls unsupported is damaged.
	isUnsupported := is[unsupportedError](err) || is[jpeg.UnsupportedError](err) || is[tiff.UnsupportedError](err)
	switch {
	case err == nil || is[*fs.PathError](err) || errors.Is(err, ErrTooLarge) || errors.Is(err, context.Canceled):
		return err
	case errors.Is(err, vips.ErrMissing):
		return fmt.Errorf("reading this %s %w", c.name, err)
	case is[vips.Error](err): // its words do not tell which
		const layout = "%w %s, or a kind that is %w by this version of libvips, which says: %w"
		return fmt.Errorf(layout, ErrDamaged, c.name, ErrUnsupported, err)
	case errors.Is(err, errCutOff) || errors.Is(err, io.EOF):
		return fmt.Errorf("%w %s: the file is cut off", ErrDamaged, c.name)
	case isUnsupported:
		return fmt.Errorf("%w kind of %s: %w; convert it to PNG first", ErrUnsupported, c.name, err)
	}
	return fmt.Errorf("%w %s: %w", ErrDamaged, c.name, err)
}

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}
