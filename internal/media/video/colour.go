package video

import (
	"fmt"
	"image"
	"slices"
	"strconv"

	"twofold/internal/media/video/ffmpeg"
	"twofold/internal/media/video/y4m"
	"twofold/internal/pixels/frame"
)

// colour is how samples are to be shown, in ffmpeg's words. The output is tagged with it.
type colour struct {
	Matrix, Primaries, Transfer string
	FullRange                   bool
}

// completed fills in what is not stated with what players assume at a size. They would assume otherwise at twice that.
func (c colour) completed(size image.Point) colour {
	assume := func(tag *string, value string) {
		if slices.Contains([]string{"", "unknown", "reserved", "gbr"}, *tag) {
			*tag = value
		}
	}
	if y4m.UsualMatrix(size) == frame.BT601 {
		assume(&c.Matrix, "smpte170m")
	}
	assume(&c.Matrix, "bt709")
	switch {
	case c.matrix() == frame.BT2020:
		assume(&c.Primaries, "bt2020")
	case c.matrix() == frame.BT601 && size.Y == 576:
		assume(&c.Primaries, "bt470bg")
	case c.matrix() == frame.BT601 && (size.Y == 480 || size.Y == 486):
		assume(&c.Primaries, "smpte170m")
	}
	assume(&c.Primaries, "bt709")
	assume(&c.Transfer, "bt709")
	return c
}

// matrix returns the nearest matrix that the stages know. A rarer one only tints what the network sees: the way back
// undoes it, and the output keeps the true tag.
func (c colour) matrix() frame.Matrix {
	switch c.Matrix {
	case "smpte170m", "bt470bg", "fcc":
		return frame.BT601
	case "bt2020nc", "bt2020c":
		return frame.BT2020
	}
	return frame.BT709
}

func (c colour) isHDR() bool { return c.Transfer == "smpte2084" || c.Transfer == "arib-std-b67" }

// format returns that of frames with this colour, and the layout, depth and siting of samples.
func (c colour) format(samples frame.Format) frame.Format {
	samples.Matrix, samples.FullRange = c.matrix(), c.FullRange
	return samples
}

// The names that ffmpeg's filters have for our constants.
var (
	matrixNames = [...]string{frame.BT709: "bt709", frame.BT601: "smpte170m", frame.BT2020: "bt2020nc"}
	scalerNames = [...]string{frame.BT709: "bt709", frame.BT601: "bt601", frame.BT2020: "bt2020"}
	sitingNames = [...]string{frame.Left: "left", frame.Center: "center", frame.TopLeft: "topleft"}
	layoutNames = [...]string{frame.YCbCr420: "yuv420p", frame.YCbCr422: "yuv422p", frame.YCbCr444: "yuv444p"}
)

func (c colour) rangeName() string {
	if c.FullRange {
		return "pc"
	}
	return "tv"
}

// tagFilter returns the filter that tags frames with this colour, and changes no sample.
func (c colour) tagFilter() string {
	return fmt.Sprintf("setparams=field_mode=prog:range=%s:colorspace=%s:color_primaries=%s:color_trc=%s",
		c.rangeName(), c.Matrix, c.Primaries, c.Transfer)
}

// convertible returns the colour with a matrix that ffmpeg's scaler knows. From 7.1 on it refuses the others.
func (c colour) convertible() colour {
	c.Matrix = matrixNames[c.matrix()]
	return c
}

// conversionTo returns the filters that give samples another matrix and range, or "" if they have them.
func (c colour) conversionTo(target colour, samples frame.Format) string {
	if c.format(samples) == target.format(samples) {
		return ""
	}
	// The scaler changes a matrix by way of RGB, which must not be a coarse one.
	convert := fmt.Sprintf("scale=flags=%s:in_color_matrix=%s:in_range=%s", exactScaling, scalerNames[c.matrix()],
		c.rangeName())
	if c.matrix() != target.matrix() {
		convert += ",format=gbrp16le,scale=flags=" + exactScaling
	}
	convert += fmt.Sprintf(":out_color_matrix=%s:out_range=%s", scalerNames[target.matrix()], target.rangeName())
	return ffmpeg.Chain(c.convertible().tagFilter(), convert, "format="+pixelFormatName(samples))
}

const exactScaling = "bicubic+accurate_rnd+full_chroma_int"

func pixelFormatName(f frame.Format) string {
	if f.Depth == 8 {
		return layoutNames[f.Layout]
	}
	return layoutNames[f.Layout] + strconv.Itoa(f.Depth) + "le"
}

// samplesFor returns the smallest planar layout and depth that hold one of ffmpeg's pixel formats.
func samplesFor(pixels ffmpeg.PixelFormat) (f frame.Format) {
	f.Layout = frame.YCbCr444
	if pixels.ChromaShift > 0 {
		f.Layout = frame.YCbCr422
		if pixels.RowShift > 0 {
			f.Layout = frame.YCbCr420
		}
	}
	f.Depth = 16
	for _, depth := range []int{14, 12, 10, 8} {
		if depth >= pixels.Components[0].Depth {
			f.Depth = depth
		}
	}
	return f
}

// chromaPosition returns the options that tell ffmpeg's scaler where the chroma of its input or output ("in" or "out")
// lies, in 256ths of a pixel.
func chromaPosition(side string, f frame.Format) string {
	across, down := 0, 0
	if f.Layout != frame.YCbCr444 && f.Siting == frame.Center {
		across = 128
	}
	if f.Layout == frame.YCbCr420 && f.Siting != frame.TopLeft {
		down = 128
	}
	return fmt.Sprintf("%s_h_chr_pos=%d:%[1]s_v_chr_pos=%[3]d", side, across, down)
}
