package video

import (
	"fmt"
	"image"
	"slices"
	"strconv"
	"strings"

	"twofold/internal/media/video/y4m"
	"twofold/internal/pixels/frame"
)

// colour is how samples are to be shown, in ffmpeg's words. The output is tagged with it.
type colour struct {
	Matrix    string `json:"color_space"`
	Primaries string `json:"color_primaries"`
	Transfer  string `json:"color_transfer"`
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

var sitingNames = [...]string{frame.Left: "left", frame.Center: "center", frame.TopLeft: "topleft"}

func rangeName(f frame.Format) string {
	if f.FullRange {
		return "pc"
	}
	return "tv"
}

// ffmpegLayouts holds ffmpeg's names and tags for planar formats.
var ffmpegLayouts = map[frame.Layout]struct {
	name, tag string
	deepTag   byte
}{
	frame.YCbCr420: {"yuv420p", "I420", 11}, frame.YCbCr422: {"yuv422p", "Y42B", 10}, frame.YCbCr444: {"yuv444p", "444P", 0},
}

func pixelFormatName(f frame.Format) string {
	if f.Depth == 8 {
		return ffmpegLayouts[f.Layout].name
	}
	return ffmpegLayouts[f.Layout].name + strconv.Itoa(f.Depth) + "le"
}

func pixelFormatTag(f frame.Format) [4]byte {
	if f.Depth == 8 {
		return [4]byte([]byte(ffmpegLayouts[f.Layout].tag))
	}
	return [4]byte{'Y', '3', ffmpegLayouts[f.Layout].deepTag, byte(f.Depth)}
}

// planarFormat returns the format that holds a stream's samples, and the filter that gives it. For planar YCbCr, that
// filter changes nothing.
func planarFormat(s *stream, pixels pixelFormat, c *colour) (f frame.Format, filter string) {
	f.Layout = frame.YCbCr444
	if pixels.ChromaShift > 0 {
		f.Layout = frame.YCbCr422
		if pixels.RowShift > 0 {
			f.Layout = frame.YCbCr420
		}
	}
	for _, depth := range []int{16, 14, 12, 10, 8} {
		if f.Depth == 0 || depth >= pixels.Components[0].Depth {
			f.Depth = depth
		}
	}
	f.Siting = frame.Siting(max(slices.Index(sitingNames[:], s.Siting), 0))
	if pixels.Flags.RGB != 0 || pixels.Flags.Palette != 0 || len(pixels.Components) < 3 {
		c.Matrix, filter = "bt709", "out_color_matrix=bt709:out_range=tv"
	} else {
		f.FullRange = s.Range == "pc" || strings.HasPrefix(pixels.Name, "yuvj")
		filter = fmt.Sprintf("in_range=%s:out_range=%[1]s", rangeName(f))
	}
	f.Matrix = c.matrix()
	return f, "scale=flags=bicubic+accurate_rnd:" + filter + ",format=" + pixelFormatName(f)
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
	return fmt.Sprintf("%s_range=%s:%[1]s_h_chr_pos=%[3]d:%[1]s_v_chr_pos=%[4]d", side, rangeName(f), across, down)
}
