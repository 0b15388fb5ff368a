package imagefile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"twofold/internal/media/imagefile/imagetest"
	"twofold/internal/media/tiffdir"
	"twofold/internal/media/vips"
)

const (
	grey      = "-colorspace Gray "
	fax       = "-monochrome -compress group4 "
	tiles     = "-define tiff:tile-geometry=16x16 "
	lowFirst  = "-define tiff:fill-order=lsb "
	floatTIFF = "-define quantum:format=floating-point -compress zip "
)

// tiffKind is a way in which ImageMagick saves a TIFF, and how far our reading may be from its own.
type tiffKind struct {
	options   string
	needsVips bool
	largest   float64
}

var tiffKinds = []tiffKind{
	{options: "-depth 16 -compress zip " + fade},
	{options: grey + "-define tiff:endian=msb -depth 16"},
	{options: grey + "-define quantum:polarity=min-is-white"},
	{options: tiles + "-compress rle"},
	{options: fax},
	{options: fax + "-define quantum:polarity=min-is-black"},
	{options: fax + lowFirst},
	{options: lowFirst + "-compress none"},
	{options: lowFirst + "-compress lzw"},
	{options: "-colors 200 -type palette", largest: 1},
	{options: "-colorspace CMYK", largest: 1},
	{options: grey + "-compress jpeg", largest: 3},
	{options: fade + "-define tiff:alpha=associated", largest: 1},

	{options: "-compress jpeg", needsVips: true},
	{options: "-compress zstd", needsVips: true},
	{options: "-monochrome -compress fax", needsVips: true},
	{options: "-colors 16 -type palette -depth 4", needsVips: true},
	{options: "-interlace plane", needsVips: true},
	{options: "-interlace plane " + tiles + fade, needsVips: true},
	{options: grey + "-depth 16 -compress lzw " + fade, needsVips: true},
	{options: grey + "-depth 2", needsVips: true},
	{options: "-depth 12", needsVips: true, largest: 1},
	{options: "-depth 32", needsVips: true},
	{options: floatTIFF + "-depth 16", needsVips: true, largest: 1},
	{options: floatTIFF + "-depth 32 " + fade + "-define tiff:alpha=associated", needsVips: true, largest: 1},
	{options: "-colorspace CMYK " + fade, needsVips: true, largest: 1.5},
	{options: "-colorspace Lab", needsVips: true, largest: 30}, // at the gamut's edge
}

func TestTIFFKinds(t *testing.T) {
	files := map[tiffKind][]byte{}
	for _, kind := range tiffKinds {
		files[kind] = made(t, kind.options+" tiff:-")
		t.Run(kind.options, func(t *testing.T) {
			want := independent(t, imagetest.Convert(t, files[kind], "- -colorspace sRGB png64:-"))
			expectClose(t, pixels(t, read(t, files[kind])), want, min(kind.largest/3, 1.5), kind.largest)
		})
	}
	t.Setenv("PATH", "")
	for kind, file := range files {
		err := decodeAll(file, math.MaxInt64)
		if errors.Is(err, vips.ErrMissing) != kind.needsVips || err != nil && !kind.needsVips {
			t.Errorf("%s without libvips: %v", kind.options, err)
		}
	}
}

func TestTIFFThatHasLostPixelsIsRefused(t *testing.T) {
	for _, kind := range []string{"-compress none", "-compress lzw", fax, "-compress jpeg", "-compress zstd"} {
		file := made(t, kind+" tiff:-")
		opened, _ := tiffdir.Open(file)
		fields, _, _ := opened.Directory(opened.First)
		for name, lost := range map[string]tiffdir.Directory{
			"its strip lies at the end": {tiffdir.StripOffsets: tiffdir.Longs(len(file) + 2000)},
			"it has more rows":          {tiffdir.Height: tiffdir.Longs(3 * fields.Int(tiffdir.Height, 0))},
		} {
			lost[tiffdir.RowsPerStrip] = fields[tiffdir.Height]
			if err := decodeAll(withFields(t, file, lost), math.MaxInt64); !errors.Is(err, ErrDamaged) {
				t.Errorf("%s, where %s: got %v", kind, name, err)
			}
		}
	}
}

func TestTIFFWithAShortStripIsRefused(t *testing.T) {
	const planes, strips = "-interlace plane ", "-define tiff:rows-per-strip=8 "
	for _, kind := range []string{
		// These go to libvips's own loader,
		"-compress jpeg",
		planes + "-compress zip",
		planes + strips + "-compress none",
		// and these to ImageMagick's.
		planes + tiles + "-compress none",
		"-depth 12 -compress lzw " + strips,
		"-depth 12 -compress rle " + tiles,
		"-depth 12 -compress zstd " + planes + strips,
		floatTIFF + "-depth 16",
		planes + tiles + "-compress zip",
		planes + tiles + "-compress jpeg",
	} {
		file := made(t, kind+" tiff:-")
		if err := decodeAll(file, math.MaxInt64); err != nil {
			t.Errorf("%s, whole: %v", kind, err)
		}
		opened, _ := tiffdir.Open(file)
		fields, _, _ := opened.Directory(opened.First)
		_, countsTag := placeTags(fields)
		counts := fields[countsTag].Ints()
		counts[len(counts)-1] /= 2
		short := withFields(t, file, tiffdir.Directory{countsTag: tiffdir.Longs(counts...)})
		if err := decodeAll(short, math.MaxInt64); !errors.Is(err, ErrDamaged) {
			t.Errorf("%s, with half of its last strip: %v", kind, err)
		}
	}
}

func TestYCbCrWithoutJPEGIsRefusedByName(t *testing.T) {
	err := decodeAll(made(t, "-colorspace YCbCr -compress zstd tiff:-"), math.MaxInt64)
	if !errors.Is(err, ErrUnsupported) || !strings.Contains(err.Error(), "YCbCr") {
		t.Errorf("got %v", err)
	}
}

func TestChannelThatIsNoAlphaIsDroppedUnlessAskedFor(t *testing.T) {
	for _, colour := range []string{"", "-depth 16 ", grey} {
		file := made(t, colour+fade+"-define tiff:alpha=unspecified tiff:-")
		p := read(t, file)
		expectClose(t, pixels(t, p), independent(t, made(t, colour+"-alpha off tiff:-")), 0, 0)
		expectWarnings(t, p.Warnings, notAlphaWarning)
		expectClose(t, pixels(t, readSeparately(t, file)), independent(t, made(t, colour+fade+"tiff:-")), 0, 0)
	}
}

// samplesTIFF returns a grey TIFF of one row, in a sample format.
func samplesTIFF(format int, samples any, count int) []byte {
	data := bigEndian(samples)
	var w tiffdir.Writer
	end := tiffdir.HeaderSize + len(data)
	return slices.Concat(w.Header(end), data, w.Encode(tiffdir.Directory{
		tiffdir.Width: tiffdir.Longs(count), tiffdir.Height: tiffdir.Longs(1),
		tiffdir.Photometric:   tiffdir.Shorts(tiffGrey),
		tiffdir.BitsPerSample: tiffdir.Shorts(8 * len(data) / count), tiffdir.SampleFormat: tiffdir.Shorts(format),
		tiffdir.StripOffsets: tiffdir.Longs(tiffdir.HeaderSize), tiffdir.StripByteCounts: tiffdir.Longs(len(data)),
	}, end, 0))
}

func TestMeasurementsAreKeptOrRefused(t *testing.T) {
	for warning, c := range map[string]struct {
		file []byte
		want []uint16
	}{
		"middle grey": {samplesTIFF(tiffSigned, []int16{-32768, 0, 5}, 3), []uint16{0, 32768, 32773}},
		"clipped":     {samplesTIFF(tiffFloat, []float32{0, 0.5, 7}, 3), []uint16{0, 32768, 65535}},
		"":            {samplesTIFF(tiffSigned, []int32{0, 9, 65535}, 3), []uint16{0, 9, 65535}},
	} {
		file, warnings := write(t, read(t, c.file), PNG)
		got := pixels(t, read(t, file))
		for i, want := range c.want {
			if binary.BigEndian.Uint16(got[8*i:]) != want || !strings.Contains(strings.Join(warnings, ""), warning) {
				t.Errorf("got %x with warnings %q, want %x with %q", got, warnings, c.want, warning)
			}
		}
	}
	if err := decodeAll(samplesTIFF(tiffFloat, []float32{0, 120, 255}, 3), 3); !errors.Is(err, ErrUnsupported) {
		t.Errorf("heights in metres gave %v", err)
	}
}

func TestEveryPageIsKept(t *testing.T) {
	const each = "- -format %wx%h_%[channels]_%z_%x, info:"
	mixed := made(t, "-units PixelsPerInch -density 100 ( +clone -resize 9x5! -colorspace Gray -depth 16 ) tiff64:-")
	file, warnings := write(t, scaled(read(t, mixed), 2, 2), TIFF)
	if got := string(imagetest.Convert(t, file, each)); got != "74x42_srgb_8_200,18x10_gray_16_200," {
		t.Errorf("the pages are %s", got)
	}
	expectWarnings(t, warnings)
	expectClose(t, independent(t, file), imagetest.Pixels(t, mixed, "-sample 200%"), 0, 0)
	for _, format := range []Format{PNG, JPEG} {
		err := read(t, mixed).Write(t.Context(), io.Discard, Options{Format: format})
		if err == nil || !strings.Contains(err.Error(), "2 pages") {
			t.Errorf("%s: got %v", format, err)
		}
	}

	alike := made(t, "( +clone -colorspace Gray ) +swap tiff:-")
	file, warnings = write(t, read(t, alike), PNG)
	expectWarnings(t, warnings, "frames of an animation")
	if !bytes.Equal(independent(t, file), independent(t, alike)) {
		t.Error("as frames, the pages have other pixels")
	}
}
