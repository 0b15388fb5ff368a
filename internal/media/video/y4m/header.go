// Package y4m reads and writes YUV4MPEG2: one line of text, then raw planar frames at a constant rate.
package y4m

import (
	"errors"
	"fmt"
	"image"
	"strconv"
	"strings"

	"twofold/internal/media/video/ratio"
	"twofold/internal/pixels/frame"
)

// Magic opens every stream.
const Magic = "YUV4MPEG2 "

// maxSide keeps a header of a few bytes from asking for terabytes.
const maxSide = 16384

// maxHeader is the longest header, with its line end, that ffmpeg 5.1 reads.
const maxHeader = 96

// ErrColourSpace means that the samples are of a kind that this package does not read.
var ErrColourSpace = errors.New("is not supported: give 4:2:0, 4:2:2 or 4:4:4, as ffmpeg's -pix_fmt yuv420p does")

// Header describes the frames of a stream.
type Header struct {
	Size        image.Point
	Format      frame.Format // Y4M cannot state the matrix: a reader gives UsualMatrix
	Rate        ratio.Ratio  // frames a second
	Aspect      ratio.Ratio  // a pixel's width over its height
	Interlaced  bool         // in some frames at least; never written
	BottomFirst bool
}

// UsualMatrix returns the matrix that players take for untagged video of a size.
func UsualMatrix(size image.Point) frame.Matrix {
	if size.X >= 1280 || size.Y > 576 {
		return frame.BT709
	}
	return frame.BT601
}

var (
	layoutNames = map[frame.Layout]string{frame.YCbCr420: "420", frame.YCbCr422: "422", frame.YCbCr444: "444"}
	sitingNames = map[frame.Siting]string{frame.Left: "mpeg2", frame.Center: "jpeg", frame.TopLeft: "paldv"}
)

// colourSpace returns the value of the C parameter. Only that of 8-bit 4:2:0 tells the siting.
func colourSpace(f frame.Format) string {
	switch {
	case f.Depth > 8:
		return layoutNames[f.Layout] + "p" + strconv.Itoa(f.Depth)
	case f.Layout == frame.YCbCr420:
		return "420" + sitingNames[f.Siting]
	}
	return layoutNames[f.Layout]
}

func parseColourSpace(name string) (frame.Format, error) {
	if name == "420" {
		name = "420jpeg"
	}
	for layout := range layoutNames {
		for _, depth := range []int{8, 9, 10, 12, 14, 16} {
			for _, siting := range []frame.Siting{frame.Left, frame.Center, frame.TopLeft} {
				if f := (frame.Format{Layout: layout, Depth: depth, Siting: siting}); colourSpace(f) == name {
					return f, nil
				}
			}
		}
	}
	return frame.Format{}, fmt.Errorf("the Y4M colour space %q %w", name, ErrColourSpace)
}

func parseHeader(line string) (h Header, err error) {
	parameters, ok := strings.CutPrefix(line, Magic)
	if !ok {
		return h, errors.New("not a Y4M stream")
	}
	values := map[byte]string{'C': "420", 'F': "0:0", 'A': "0:0"} // by the letter that starts a parameter
	fullRange := false
	for field := range strings.FieldsSeq(parameters) {
		values[field[0]] = field[1:]
		fullRange = fullRange || field == "XCOLORRANGE=FULL"
	}
	h.Size.X, _ = strconv.Atoi(values['W']) // a failure leaves a size that is refused
	h.Size.Y, _ = strconv.Atoi(values['H'])
	if min(h.Size.X, h.Size.Y) < 1 || max(h.Size.X, h.Size.Y) > maxSide {
		size := values['W'] + "x" + values['H']
		return h, fmt.Errorf("the Y4M size %q is not within 1 to %d pixels a side", size, maxSide)
	}
	if h.Format, err = parseColourSpace(values['C']); err != nil {
		return h, err
	}
	h.Format.Matrix, h.Format.FullRange = UsualMatrix(h.Size), fullRange
	h.Interlaced = values['I'] == "t" || values['I'] == "b" || values['I'] == "m"
	h.BottomFirst = values['I'] == "b"
	if h.Rate, err = ratioOr(values['F'], "frame rate", ratio.New(25, 1)); err != nil {
		return h, err
	}
	h.Aspect, err = ratioOr(values['A'], "pixel aspect", ratio.One)
	return h, err
}

// ratioOr reads a ratio for which 0:0 means unknown.
func ratioOr(text, name string, unknown ratio.Ratio) (ratio.Ratio, error) {
	if r := ratio.Parse(text); r.Known() {
		return r, nil
	}
	if strings.HasPrefix(text, "0:") {
		return unknown, nil
	}
	return unknown, fmt.Errorf("the Y4M %s %q is no ratio", name, text)
}

// Line returns the header of progressive frames. A mark, unless empty, is its last parameter.
func (h Header) Line(mark string) string {
	start := fmt.Sprintf("%sW%d H%d F%d:%d Ip A%d:%d C%s", Magic, h.Size.X, h.Size.Y,
		h.Rate.Num, h.Rate.Den, h.Aspect.Num, h.Aspect.Den, colourSpace(h.Format))
	end := strings.TrimRight(" "+mark, " ") + "\n"
	if h.Format.FullRange {
		return start + " XCOLORRANGE=FULL" + end
	}
	if line := start + " XCOLORRANGE=LIMITED" + end; len(line) <= maxHeader {
		return line
	}
	return start + end // readers assume that range
}
