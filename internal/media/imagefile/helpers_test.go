package imagefile

import (
	"bytes"
	"image"
	"math"
	"os/exec"
	"testing"

	"twofold/internal/dev/testenv"
	"twofold/internal/media/imagefile/imagetest"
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
	var out bytes.Buffer
	if err := p.Write(&out, Options{Format: format, Warn: func(m string) { warnings = append(warnings, m) }}); err != nil {
		tb.Fatal(err)
	}
	return out.Bytes(), warnings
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
		wide := newRaster(p.Size, 4, 2)
		wide.paint(rasterOf(frame.Image), false)
		all = append(all, wide.pix...)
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
	path := imagetest.WriteFile(tb, file, tb.TempDir(), "animation.png")
	narrow, err := exec.CommandContext(tb.Context(), testenv.Tool(tb, "ffmpeg"),
		"-i", path, "-fps_mode", "passthrough", "-pix_fmt", "rgba", "-f", "rawvideo", "-").Output()
	if err != nil {
		tb.Fatal(err)
	}
	var wide []byte
	for _, sample := range narrow {
		wide = append(wide, sample, sample)
	}
	return wide
}

func expectClose(tb testing.TB, got, want []byte, maxMean, maxLargest float64) {
	tb.Helper()
	if mean, largest := imagetest.Difference(tb, got, want); mean > maxMean || largest > maxLargest {
		tb.Errorf("differs by %.2f levels on average and %.2f at most; allowed %g and %g", mean, largest, maxMean, maxLargest)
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
