package replay

import (
	"bytes"
	"cmp"
	"compress/flate"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"io"
	"slices"

	"twofold/internal/network/model"
	"twofold/internal/network/plan"
	"twofold/internal/pixels/frame"
	"twofold/rr"
)

// Reader reads the input frames of a recording.
type Reader struct {
	r         io.Reader
	maxPixels int64
	options   storedOptions
	model     []byte
	frames    uint64
	temporal  bool
	last      input
	err       error // what ended the reading
}

// entry is one frame of a recording.
type entry struct {
	input
	digests []byte
}

// NewReader reads the start of a recording. Frames are refused if their output would have more than maxPixels, for
// which 0 means [rr.DefaultMaxPixels].
func NewReader(recording io.Reader, maxPixels int64) (*Reader, error) {
	head, err := readBytes(recording, uint64(len(magic))+4)
	switch {
	case !IsRecording(head) && (err == nil || errors.Is(err, ErrDamaged)):
		return nil, ErrNotRecording
	case err != nil:
		return nil, err
	}
	version := binary.LittleEndian.Uint32(head[len(magic):])
	if version != framesVersion && version != temporalVersion {
		return nil, fmt.Errorf("%w: the file has version %d, and this program reads 1 and 2", ErrVersion, version)
	}
	r := &Reader{r: recording, maxPixels: cmp.Or(maxPixels, rr.DefaultMaxPixels), temporal: version == temporalVersion}
	options, err := r.expect(tagOptions)
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(options, &r.options); err != nil {
		return nil, damaged("the options", err)
	}
	if r.model, err = r.expect(tagModel); err != nil {
		return nil, err
	}
	return r, nil
}

// Options returns the recording's model and edge, with which an [rr.Upscaler] gives the recorded results.
func (r *Reader) Options() rr.Options { return rr.Options{ModelData: r.model, Edge: r.options.Edge} }

// damaged does not wrap its cause, whose kind (io.EOF, rr.ErrOption) would mislead.
func damaged(part string, cause error) error {
	return fmt.Errorf("%w: %s: %s", ErrDamaged, part, cause.Error())
}

func (r *Reader) expect(tag string) ([]byte, error) {
	c, err := readChunk(r.r)
	if err != nil {
		return nil, err
	}
	return c.data, c.is(tag)
}

func (c chunk) is(tag string) error {
	if c.tag != tag {
		return fmt.Errorf("%w: chunk %q stands where %q belongs", ErrDamaged, c.tag, tag)
	}
	return nil
}

// Next returns the next input frame, in new memory, and the hint that it was run with. After the last it returns
// [io.EOF].
func (r *Reader) Next() (rr.Frame, rr.Source, error) {
	e, err := r.next()
	return e.Colour, e.source, err
}

// Strength returns the strength that the frame which [Reader.Next] gave last was run with, if its model has one.
func (r *Reader) Strength() int { return r.last.strength }

// Temporal reports whether the recording is of a temporal model. Its frames are then for an [rr.Sequence].
func (r *Reader) Temporal() bool { return r.temporal }

// Rendered returns the frame which [Reader.Next] gave last, with its motion, depth and jitter if it has those.
func (r *Reader) Rendered() rr.Rendered { return r.last.Rendered }

func (r *Reader) next() (e entry, err error) {
	if r.err == nil {
		e, r.err = r.readEntry()
		r.frames++
		if r.err == nil {
			r.last = e.input
		}
	}
	return e, r.err
}

func (r *Reader) readEntry() (e entry, err error) {
	c, err := readChunk(r.r)
	if err != nil {
		return e, err
	}
	if c.tag == tagEnd {
		if len(c.data) != 8 || binary.LittleEndian.Uint64(c.data) != r.frames {
			return e, fmt.Errorf("%w: its end does not count the %d frames that it has", ErrDamaged, r.frames)
		}
		return e, io.EOF
	}
	if err := c.is(tagFrame); err != nil {
		return e, err
	}
	var stored storedFrame
	if err := json.Unmarshal(c.data, &stored); err != nil {
		return e, damaged("a frame's description", err)
	}
	pixels, err := r.expect(tagPixels)
	if err != nil {
		return e, err
	}
	if stored.Strength < 0 || stored.Strength > rr.MaxStrength {
		return e, fmt.Errorf("%w: a frame has the strength %d", ErrDamaged, stored.Strength)
	}
	e.source = stored.Source
	e.strength = stored.Strength
	if e.Colour, err = r.inflate(stored, pixels); err != nil {
		return e, err
	}
	if r.temporal {
		if err := r.readGeometry(&e.Rendered, stored); err != nil {
			return e, err
		}
	}
	e.digests, err = r.expect(tagDigests)
	return e, err
}

// readGeometry fills in all but the colour of a temporal model's frame.
func (r *Reader) readGeometry(f *rr.Rendered, s storedFrame) error {
	packed, err := r.expect(tagGeometry)
	if err != nil {
		return err
	}
	count := s.Width * s.Height
	jitter := max(s.Jitter[0], -s.Jitter[0], s.Jitter[1], -s.Jitter[1])
	if s.Layout != rr.RGBA || count > plan.MaxTemporalPixels || jitter > model.MaxJitter {
		return fmt.Errorf("%w: a frame has a layout, a size or a jitter that no temporal model takes", ErrDamaged)
	}
	values := make([]float32, 3*count)
	if err := binary.Read(flate.NewReader(bytes.NewReader(packed)), binary.LittleEndian, values); err != nil {
		return damaged("a frame's motion and depth", err)
	}
	f.Motion, f.Depth = slices.Clip(values[:2*count]), values[2*count:]
	f.Jitter = s.Jitter
	f.Reset = s.Reset
	f.Debug = s.Debug
	return nil
}

func (r *Reader) inflate(s storedFrame, pixels []byte) (f rr.Frame, err error) {
	format := rr.Format{Layout: s.Layout, Depth: s.Depth, Matrix: s.Matrix, FullRange: s.FullRange, Siting: s.Siting}
	size := image.Pt(s.Width, s.Height)
	if err := frame.CheckShape(format, size); err != nil {
		return f, damaged("a frame", err)
	}
	if err := frame.CheckArea(size.Mul(2), r.maxPixels); err != nil {
		return f, err
	}
	const bestRatio = 1032 // of DEFLATE
	if size.X*size.Y*format.PixelBytes() > bestRatio*len(pixels) {
		return f, fmt.Errorf("%w: %d bytes cannot hold %dx%d pixels", ErrDamaged, len(pixels), size.X, size.Y)
	}
	f = rr.NewFrame(format, size)
	if f.Planes[0].Pix == nil {
		return f, fmt.Errorf("%w: a frame has the unknown format %+v", ErrDamaged, format)
	}
	inflater := flate.NewReader(bytes.NewReader(pixels))
	for _, plane := range f.Planes {
		if _, err := io.ReadFull(inflater, plane.Pix); err != nil {
			return f, damaged("a frame's pixels", err)
		}
	}
	return f, nil
}
