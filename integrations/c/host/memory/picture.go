package memory

import (
	"errors"
	"fmt"
	"image"
	"math"
	"slices"
	"unsafe"

	"twofold/internal/pixels/frame"
	"twofold/rr"
)

// Description is what a C program says about a picture. Deep samples have their low byte first.
type Description struct {
	Format  *Format
	Depth   int // bits a sample; 0 is the format's usual number
	Size    image.Point
	Starts  [maxPlanes]unsafe.Pointer // the top left sample of each plane
	Strides [maxPlanes]int            // negative if the bottom row comes first; 0 if rows have no padding

	// These are for YCbCr alone.
	Matrix    rr.Matrix
	FullRange bool
	Siting    rr.Siting
}

// Picture is a view of a C program's memory.
type Picture struct {
	format   *Format
	depth    int
	size     image.Point
	planes   [maxPlanes]plane
	rrFormat rr.Format // in which rr takes it
}

// plane is rows of samples, in either order.
type plane struct {
	bytes  []byte // from the lowest address to the highest
	top    int    // where the top row begins
	stride int
}

// from returns the memory from the start of a row on.
func (p plane) from(y int) []byte { return p.bytes[p.top+y*p.stride:] }

// View checks all that can be checked of a description, and touches no sample.
func (d Description) View() (Picture, error) {
	p := Picture{format: d.Format, depth: d.Depth, size: d.Size}
	least, usual := 8, 8
	if d.Format.highBits {
		least, usual = 9, 10
	}
	if p.depth == 0 {
		p.depth = usual
	}
	if p.depth < least || p.depth > 16 {
		return p, fmt.Errorf("%w: a depth of %d; %s has %d to 16 bits", rr.ErrInvalid, p.depth, d.Format.name, least)
	}

	p.rrFormat = rr.Format{Layout: rr.RGBA, Depth: 8 * p.sampleBytes()}
	if d.Format.IsYCbCr() {
		p.rrFormat = rr.Format{
			Layout: d.Format.layout, Depth: p.depth, Matrix: d.Matrix, FullRange: d.FullRange, Siting: d.Siting,
		}
	}
	if err := frame.CheckShape(p.rrFormat, p.size); err != nil {
		return p, err
	}

	for c, at := range d.Format.channels {
		samples := p.channelSize(c)
		rowBytes := samples.X * at.step * p.sampleBytes()
		var err error
		p.planes[at.plane], err = viewPlane(d.Starts[at.plane], d.Strides[at.plane], rowBytes, samples.Y)
		if err != nil {
			return p, fmt.Errorf("%w: plane %d of %s %w", rr.ErrInvalid, at.plane, p, err)
		}
	}
	return p, nil
}

func viewPlane(start unsafe.Pointer, stride, rowBytes, rows int) (plane, error) {
	if start == nil {
		return plane{}, errors.New("is NULL")
	}
	if stride == 0 {
		stride = rowBytes
	}
	// The upper limit keeps the products below from overflowing.
	distance := max(stride, -stride)
	if distance < rowBytes || distance > math.MaxInt32 {
		return plane{}, fmt.Errorf("has a stride of %d bytes, where a row has %d", stride, rowBytes)
	}
	p := plane{stride: stride}
	if stride < 0 {
		p.top = distance * (rows - 1)
	}
	if uintptr(p.top) >= uintptr(start) {
		return plane{}, fmt.Errorf("has a stride of %d bytes, which leads below address 0", stride)
	}
	p.bytes = unsafe.Slice((*byte)(unsafe.Add(start, -p.top)), distance*(rows-1)+rowBytes)
	return p, nil
}

// String returns a text such as "640x480 10-bit P010".
func (p Picture) String() string {
	return fmt.Sprintf("%dx%d %d-bit %s", p.size.X, p.size.Y, p.depth, p.format.name)
}

func (p Picture) sampleBytes() int { return (p.depth + 7) / 8 }

// channelSize returns how many samples a channel has across and down.
func (p Picture) channelSize(channel int) image.Point {
	return p.rrFormat.PlaneRect(p.format.rrChannels()[channel].plane, image.Rectangle{Max: p.size}).Size()
}

// asFrame returns the picture's own memory as a frame, if rr can use it as it lies.
func (p Picture) asFrame(format rr.Format) (_ rr.Frame, possible bool) {
	sameCoding := p.depth == 8 || p.format.IsYCbCr() && !p.format.highBits
	if !sameCoding || !slices.Equal(p.format.channels, p.format.rrChannels()) {
		return rr.Frame{}, false
	}
	f := rr.Frame{Format: format, Size: p.size}
	for i := range format.Planes() {
		if p.planes[i].stride < 0 {
			return rr.Frame{}, false
		}
		f.Planes[i] = rr.Plane{Pix: p.planes[i].bytes, Stride: p.planes[i].stride}
	}
	return f, true
}

// mayOverlap reports whether the range of addresses of any plane meets that of one of the other picture.
func (p Picture) mayOverlap(other Picture) bool {
	for _, a := range p.planes {
		for _, b := range other.planes {
			aStart, aEnd := addresses(a.bytes)
			bStart, bEnd := addresses(b.bytes)
			if aStart < bEnd && bStart < aEnd {
				return true
			}
		}
	}
	return false
}

func addresses(bytes []byte) (start, end uintptr) {
	start = uintptr(unsafe.Pointer(unsafe.SliceData(bytes)))
	return start, start + uintptr(len(bytes))
}
