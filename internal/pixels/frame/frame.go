// Package frame describes pixels in host memory, in the layouts that the back ends read and write.
package frame

import "image"

// Layout says how samples are spread over planes.
type Layout uint8

const (
	// RGBA is one plane of four samples a pixel, as in image.NRGBA and image.NRGBA64: 16-bit samples are
	// big-endian. The fourth sample is ignored in an input and opaque in an output.
	RGBA Layout = iota
	// YCbCr444 is three planes of equal size. In every YCbCr layout, deep samples are little-endian, as in Y4M.
	YCbCr444
	// YCbCr422 has chroma planes of half the width, rounded up.
	YCbCr422
	// YCbCr420 has chroma planes of half the width and height, rounded up.
	YCbCr420
)

// Matrix names the luma weights of a YCbCr frame.
type Matrix uint8

// The supported matrices. BT2020 is the non-constant-luminance form.
const (
	BT709 Matrix = iota
	BT601
	BT2020
)

// Siting says where a subsampled chroma sample lies among the luma samples that it covers.
type Siting uint8

// The supported sitings.
const (
	Left    Siting = iota // on the left column, between the rows: MPEG-2, H.264
	Center                // between the columns and between the rows: JPEG
	TopLeft               // on the top left sample: BT.2020
)

// Format is everything about a frame but its size and its memory.
type Format struct {
	Layout    Layout
	Depth     int // bits a sample: 8 or 16 for RGBA, 8 to 16 for YCbCr
	Matrix    Matrix
	FullRange bool
	Siting    Siting
}

// The two RGBA formats.
var (
	RGBA8  = Format{Layout: RGBA, Depth: 8}
	RGBA16 = Format{Layout: RGBA, Depth: 16}
)

// Planes returns how many planes the format has.
func (f Format) Planes() int {
	if f.Layout == RGBA {
		return 1
	}
	return 3
}

// PixelBytes returns the size of one pixel of any one plane.
func (f Format) PixelBytes() int {
	sample := (f.Depth + 7) / 8
	if f.Layout == RGBA {
		return 4 * sample
	}
	return sample
}

// PlaneRect returns the pixels of a plane that cover the rectangle r of the frame.
func (f Format) PlaneRect(plane int, r image.Rectangle) image.Rectangle {
	if plane > 0 && f.Layout >= YCbCr422 {
		r.Min.X, r.Max.X = r.Min.X/2, (r.Max.X+1)/2
	}
	if plane > 0 && f.Layout == YCbCr420 {
		r.Min.Y, r.Max.Y = r.Min.Y/2, (r.Max.Y+1)/2
	}
	return r
}

// packedPlane returns the stride and the size of a plane in the packed layout.
func (f Format) packedPlane(plane int, size image.Point) (stride, bytes int) {
	r := f.PlaneRect(plane, image.Rectangle{Max: size})
	stride = (r.Dx()*f.PixelBytes() + 3) &^ 3
	return stride, stride * r.Dy()
}

// PackedBytes returns the memory that Packed needs for a frame of the given size.
func PackedBytes(f Format, size image.Point) int {
	total := 0
	for p := range f.Planes() {
		_, bytes := f.packedPlane(p, size)
		total += bytes
	}
	return total
}

// Plane is rows of samples, Stride bytes apart, starting at Pix[0].
type Plane struct {
	Pix    []byte
	Stride int
}

// Frame is a picture in host memory. It is a small value that points at its pixels.
type Frame struct {
	Format Format
	Size   image.Point
	Planes [3]Plane
}

// New allocates a packed frame.
func New(f Format, size image.Point) Frame {
	return Packed(f, size, make([]byte, PackedBytes(f, size)))
}

// Packed views memory as a frame in the layout that shaders use: plane after plane, each row padded to four bytes.
func Packed(f Format, size image.Point, memory []byte) Frame {
	fr := Frame{Format: f, Size: size}
	for p := range f.Planes() {
		stride, bytes := f.packedPlane(p, size)
		fr.Planes[p] = Plane{Pix: memory[:bytes], Stride: stride}
		memory = memory[bytes:]
	}
	return fr
}

// Bounds returns the frame's rectangle, whose origin is always zero.
func (f Frame) Bounds() image.Rectangle { return image.Rectangle{Max: f.Size} }

// Sub returns the part r of the frame, sharing its memory. With subsampled chroma, r.Min must be even.
func (f Frame) Sub(r image.Rectangle) Frame {
	for p := range f.Format.Planes() {
		origin := f.Format.PlaneRect(p, r).Min
		f.Planes[p].Pix = f.Planes[p].Pix[origin.Y*f.Planes[p].Stride+origin.X*f.Format.PixelBytes():]
	}
	f.Size = r.Size()
	return f
}

// Rows returns the height of a plane.
func (f Frame) Rows(plane int) int { return f.Format.PlaneRect(plane, f.Bounds()).Dy() }

// Row returns the bytes of one row of a plane, without padding.
func (f Frame) Row(plane, y int) []byte {
	width := f.Format.PlaneRect(plane, f.Bounds()).Dx() * f.Format.PixelBytes()
	return f.Planes[plane].Pix[y*f.Planes[plane].Stride:][:width]
}

// Copy copies src into dst, which has the same format and size.
func Copy(dst, src Frame) {
	for p := range src.Format.Planes() {
		for y := range src.Rows(p) {
			copy(dst.Row(p, y), src.Row(p, y))
		}
	}
}

// Converter stands in for an input and an output whose layout is not a frame's. They are converted a tile at a time,
// and several tiles may be converted at once.
type Converter interface {
	// Load fills tile with the input pixels from at on.
	Load(tile Frame, at image.Point)
	// Store takes tile as the output pixels from at on.
	Store(tile Frame, at image.Point)
}

// Mirror reflects a coordinate into [0, n), as often as needed. The edge sample repeats: -1 gives 0.
func Mirror(i, n int) int {
	if i < 0 {
		i = -1 - i
	}
	if i < n {
		return i
	}
	i %= 2 * n
	return min(i, 2*n-1-i)
}
