// Package y4m reads and writes YUV4MPEG2: one line of text, then raw planar frames at a constant rate.
package y4m

import (
	"errors"
	"fmt"
	"image"
	"strconv"
	"strings"

	"twofold/internal/pixels/frame"
)

// Magic opens every stream.
const Magic = "YUV4MPEG2 "

// maxSide keeps a header of a few bytes from asking for terabytes.
const maxSide = 16384

// Ratio is a fraction.
type Ratio struct{ Num, Den int }

// ParseRatio reads "N:D" or "N/D". It reports false unless both are positive and fit 32 bits.
func ParseRatio(text string) (Ratio, bool) {
	first, second, _ := strings.Cut(strings.Replace(text, ":", "/", 1), "/")
	num, numErr := strconv.ParseInt(first, 10, 32)
	den, denErr := strconv.ParseInt(second, 10, 32)
	if numErr != nil || denErr != nil || num < 1 || den < 1 {
		return Ratio{}, false
	}
	return Ratio{int(num), int(den)}, true
}

func (r Ratio) String() string { return fmt.Sprintf("%d/%d", r.Num, r.Den) }

// Float returns the ratio's value.
func (r Ratio) Float() float64 { return float64(r.Num) / float64(r.Den) }

// Header describes the frames of a stream.
type Header struct {
	Size       image.Point
	Format     frame.Format // Y4M cannot state the matrix: a reader gives UsualMatrix
	Rate       Ratio        // frames a second
	Aspect     Ratio        // a pixel's width over its height
	Interlaced bool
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
	return frame.Format{}, fmt.Errorf("the Y4M colour space %q is not supported: give 4:2:0, 4:2:2 or 4:4:4, "+
		"as ffmpeg's -pix_fmt yuv420p does", name)
}

func parseHeader(line string) (h Header, err error) {
	parameters, ok := strings.CutPrefix(line, Magic)
	if !ok {
		return h, errors.New("not a Y4M stream")
	}
	values, fullRange := map[byte]string{'C': "420", 'F': "0:0", 'A': "0:0"}, false
	for field := range strings.FieldsSeq(parameters) {
		values[field[0]] = field[1:]
		fullRange = fullRange || field == "XCOLORRANGE=FULL"
	}
	h.Size.X, _ = strconv.Atoi(values['W']) // a failure leaves a size that is refused
	h.Size.Y, _ = strconv.Atoi(values['H'])
	if min(h.Size.X, h.Size.Y) < 1 || max(h.Size.X, h.Size.Y) > maxSide {
		return h, fmt.Errorf("the Y4M size %q is not within 1 to %d pixels a side", values['W']+"x"+values['H'], maxSide)
	}
	if h.Format, err = parseColourSpace(values['C']); err != nil {
		return h, err
	}
	h.Format.Matrix, h.Format.FullRange = UsualMatrix(h.Size), fullRange
	h.Interlaced = values['I'] == "t" || values['I'] == "b" || values['I'] == "m"
	if h.Rate, err = ratioOr(values['F'], "frame rate", Ratio{25, 1}); err != nil {
		return h, err
	}
	h.Aspect, err = ratioOr(values['A'], "pixel aspect", Ratio{1, 1})
	return h, err
}

// ratioOr reads a ratio for which 0:0 means unknown.
func ratioOr(text, name string, unknown Ratio) (Ratio, error) {
	if r, ok := ParseRatio(text); ok {
		return r, nil
	}
	if strings.HasPrefix(text, "0:") {
		return unknown, nil
	}
	return unknown, fmt.Errorf("the Y4M %s %q is no ratio", name, text)
}

// line returns the header of progressive frames.
func (h Header) line() string {
	colourRange := "LIMITED"
	if h.Format.FullRange {
		colourRange = "FULL"
	}
	return fmt.Sprintf("%sW%d H%d F%d:%d Ip A%d:%d C%s XCOLORRANGE=%s\n", Magic, h.Size.X, h.Size.Y,
		h.Rate.Num, h.Rate.Den, h.Aspect.Num, h.Aspect.Den, colourSpace(h.Format), colourRange)
}
