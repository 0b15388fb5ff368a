package imagefile

import (
	"bytes"
	"image"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"twofold/internal/media/imagefile/imagetest"
	"twofold/internal/media/tiffdir"
	"twofold/internal/pixels/raster"
)

func read(tb testing.TB, file []byte) *Picture {
	tb.Helper()
	p, err := Read(bytes.NewReader(file), math.MaxInt64)
	if err != nil {
		tb.Fatal(err)
	}
	return p
}

// write returns the file and the warnings.
func write(tb testing.TB, p *Picture, format Format) (file []byte, warnings []string) {
	tb.Helper()
	return writeWith(tb, p, Options{Format: format})
}

func writeWith(tb testing.TB, p *Picture, options Options) (file []byte, warnings []string) {
	tb.Helper()
	var out bytes.Buffer
	options.Warn = func(message string) { warnings = append(warnings, message) }
	if err := p.Write(tb.Context(), &out, options); err != nil {
		tb.Fatal(err)
	}
	return out.Bytes(), warnings
}

// scaled returns p with its pixels repeated, so many times across and down.
func scaled(p *Picture, across, down int) *Picture {
	return p.Resized(Resizer{
		Size: func(size, _ image.Point) image.Point { return image.Pt(size.X*across, size.Y*down) },
		Resize: func(img image.Image, size image.Point) (image.Image, error) {
			small, err := rasterOf(img, nil)
			large := small.Blank(size)
			for i := range size.X * size.Y {
				x, y := i%size.X, i/size.X
				large.Put(x, y, small.At(x/across, y/down))
			}
			return large.Image(), err
		},
	})
}

// joinPNG is the reverse of splitPNG.
func joinPNG(chunks ...pngChunk) []byte {
	file := []byte(pngSignature)
	for _, chunk := range append(slices.Clip(chunks), pngChunk{name: "IEND"}) {
		file = append(file, slices.Concat(chunk.pieces()...)...)
	}
	return file
}

// withChunks inserts chunks after a PNG's header.
func withChunks(file []byte, chunks ...pngChunk) []byte {
	old, _ := splitPNG(file)
	return joinPNG(slices.Insert(old, 1, chunks...)...)
}

// withSegment inserts one at the start of a JPEG.
func withSegment(file []byte, marker byte, body ...[]byte) []byte {
	added := segment{marker: marker, body: slices.Concat(body...)}
	return slices.Concat(file[:2], slices.Concat(added.pieces()...), file[2:])
}

func exifBlock(fields tiffdir.Directory) []byte {
	var w tiffdir.Writer
	return append(w.Header(tiffdir.HeaderSize), w.Encode(fields, tiffdir.HeaderSize, 0)...)
}

// withFields returns a TIFF with a new first directory, in which some fields are replaced.
func withFields(tb testing.TB, file []byte, fields tiffdir.Directory) []byte {
	tb.Helper()
	opened, err := tiffdir.Open(file)
	if err != nil {
		tb.Fatal(err)
	}
	first, _, _ := opened.Directory(opened.First)
	maps.Copy(first, fields)
	w, end := tiffdir.Writer{LittleEndian: opened.LittleEndian}, len(file)+len(file)%2
	return slices.Concat(w.Header(end), file[tiffdir.HeaderSize:], make([]byte, len(file)%2), w.Encode(first, end, 0))
}

// through passes a file through a program that needs names, which stand in its command line as IN.x and OUT.y.
func through(tb testing.TB, file []byte, line string) []byte {
	tb.Helper()
	folder, words := tb.TempDir(), strings.Fields(line)
	var out string
	for i, word := range words {
		if strings.HasPrefix(word, "IN.") {
			words[i] = imagetest.WriteFile(tb, file, folder, word)
		} else if strings.HasPrefix(word, "OUT.") {
			out = filepath.Join(folder, word)
			words[i] = out
		}
	}
	if printed := imagetest.Run(tb, nil, words[0], words[1:]...); out == "" {
		return printed
	}
	return imagetest.ReadFile(tb, out)
}

func expectWarnings(tb testing.TB, got []string, want ...string) {
	tb.Helper()
	if !slices.EqualFunc(got, want, strings.Contains) {
		tb.Errorf("the warnings are %q, want %q", got, want)
	}
}

func encode(tb testing.TB, img image.Image, format Format) []byte {
	tb.Helper()
	file, _ := write(tb, Still(img), format)
	return file
}

// pixels returns all frames in the form of imagetest.Pixels.
func pixels(tb testing.TB, p *Picture) []byte {
	tb.Helper()
	var all []byte
	for frame, err := range p.Frames {
		if err != nil {
			tb.Fatal(err)
		}
		r, _ := rasterOf(frame.Image, nil)
		wide := raster.New(r.Size, 4, 2)
		wide.Paint(r, false)
		all = append(all, wide.Pix...)
	}
	return all
}

// decodeAll returns the first error of reading a file to its last pixel.
func decodeAll(file []byte, limit int64) error {
	p, err := Read(bytes.NewReader(file), limit)
	if err == nil {
		for _, err = range p.Frames { //nolint:revive // only the last error matters
		}
	}
	return err
}

// independent returns what other programs see in a file. ImageMagick reads only
// the first frame of an APNG, so ffmpeg does those.
func independent(tb testing.TB, file []byte) []byte {
	tb.Helper()
	if bytes.HasPrefix(file, []byte("GIF")) {
		return imagetest.Pixels(tb, file, "-coalesce")
	}
	if !bytes.Contains(file[:min(len(file), 200)], []byte("acTL")) {
		return imagetest.Pixels(tb, file, "")
	}
	narrow := through(tb, file, "ffmpeg -i IN.png -fps_mode passthrough -pix_fmt rgba -f rawvideo -")
	var wide []byte
	for _, sample := range narrow {
		wide = append(wide, sample, sample)
	}
	return wide
}

func expectClose(tb testing.TB, got, want []byte, maxMean, maxLargest float64) {
	tb.Helper()
	if mean, largest := imagetest.Difference(tb, got, want); mean > maxMean || largest > maxLargest {
		const layout = "differs by %.2f levels on average and %.2f at most; allowed %g and %g"
		tb.Errorf(layout, mean, largest, maxMean, maxLargest)
	}
}

// made has ImageMagick save a small gradient.
func made(tb testing.TB, arguments string) []byte {
	tb.Helper()
	return imagetest.Convert(tb, encode(tb, imagetest.Gradient(37, 21, 30), PNG), "- "+arguments)
}

// patches makes three overlapping frames, each disposed of in another way.
const patches = "-colors 60 -set delay 7 -set dispose none " +
	"( -size 9x9 xc:red -set page +4+2 -set delay 20 -set dispose previous ) " +
	"( -size 8x6 xc:blue -set page +10+6 -set delay 3 -set dispose background ) " +
	"( -size 5x5 xc:lime -set page +14+8 -set delay 50 ) -loop 3 "
