// Package imagetest lets tests make and read picture files with ImageMagick,
// which shares no code with us.
package imagetest

import (
	"bytes"
	"image"
	"image/color"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"twofold/internal/dev/testenv"
)

// Convert runs ImageMagick on input, with arguments split at spaces, and returns
// what it prints. "-" reads input, and "png:-" prints a PNG.
func Convert(tb testing.TB, input []byte, arguments string) []byte {
	tb.Helper()
	return Run(tb, input, "convert", strings.Fields(arguments)...)
}

// ExifTool returns what exiftool prints.
func ExifTool(tb testing.TB, arguments ...string) string {
	tb.Helper()
	return string(Run(tb, nil, "exiftool", arguments...))
}

// Run returns what a program prints. The test fails if the program does.
func Run(tb testing.TB, input []byte, program string, arguments ...string) []byte {
	tb.Helper()
	command := exec.CommandContext(tb.Context(), testenv.Tool(tb, program), arguments...)
	var messages bytes.Buffer
	command.Stdin, command.Stderr = bytes.NewReader(input), &messages
	output, err := command.Output()
	if err != nil {
		tb.Fatalf("%s %q: %v: %s", program, arguments, err, &messages)
	}
	return output
}

// Pixels returns all frames of a file, upright and whole, as 16-bit RGBA. The
// operations come before the output.
func Pixels(tb testing.TB, file []byte, operations string) []byte {
	tb.Helper()
	colour := "-set colorspace sRGB" // the stored numbers, whatever their gamma
	if bytes.HasPrefix(file, []byte("\xff\xd8")) {
		colour = "-colorspace sRGB" // it may be CMYK
	}
	return Convert(tb, file, "- -auto-orient -background none "+colour+" "+operations+" -depth 16 -endian MSB rgba:-")
}

// Difference returns the mean and the largest difference between two results
// of Pixels, in 8-bit levels. Colour counts as far as it is visible.
func Difference(tb testing.TB, a, b []byte) (mean, largest float64) {
	tb.Helper()
	if len(a) != len(b) || len(a) == 0 {
		tb.Fatalf("%d pixels against %d", len(a)/8, len(b)/8)
	}
	visible := func(pixels []byte, i int) float64 {
		level := (float64(pixels[i])*256 + float64(pixels[i+1])) / 257
		if alpha := i | 6; alpha != i {
			level *= float64(pixels[alpha]) / 255
		}
		return level
	}
	for i := 0; i < len(a); i += 2 {
		d := math.Abs(visible(a, i) - visible(b, i))
		mean, largest = mean+d, max(largest, d)
	}
	return mean / float64(len(a)/2), largest
}

// Paint returns a picture with the colours that at gives.
func Paint[C color.Color](width, height int, at func(x, y int) C) *image.NRGBA {
	img := image.NewNRGBA(image.Rect(0, 0, width, height))
	for y := range height {
		for x := range width {
			img.Set(x, y, at(x, y))
		}
	}
	return img
}

// Gradient returns an opaque gradient with noise of the given strength.
func Gradient(width, height, noise int) *image.NRGBA {
	random := rand.New(rand.NewPCG(uint64(width), uint64(height)))
	img := image.NewNRGBA(image.Rect(0, 0, width, height))
	for y := range height {
		for x := range width {
			pixel := img.Pix[img.PixOffset(x, y):]
			for i, level := range []int{200 * x / width, 200 * y / height, 200 - 200*(x+y)/(width+height)} {
				pixel[i] = byte(level + random.IntN(noise+1))
			}
			pixel[3] = 0xff
		}
	}
	return img
}

// Profile returns an ICC profile for a colour space such as "RGB ": a valid
// header and no tags, padded with noise to the given size.
func Profile(space string, size int) []byte {
	profile := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(profile[132:])
	copy(profile, []byte{byte(size >> 24), byte(size >> 16), byte(size >> 8), byte(size)})
	copy(profile[8:], "\x02\x10\x00\x00mntr"+space+"XYZ ")
	copy(profile[36:], "acsp")
	copy(profile[68:], "\x00\x00\xf6\xd6\x00\x01\x00\x00\x00\x00\xd3\x2d") // D50
	return profile
}

// Formats returns the shared folder of format samples and its pictures, as
// relative paths. PngSuite's names that start with x are corrupt on purpose.
func Formats(tb testing.TB) (folder string, valid, corrupt []string) {
	tb.Helper()
	folder = testenv.Shared(tb, "data/formats")
	for _, pattern := range []string{"*.*", "*/*.*"} {
		paths, _ := filepath.Glob(filepath.Join(folder, pattern))
		for _, path := range paths {
			switch name := path[len(folder)+1:]; {
			case strings.HasPrefix(filepath.Base(name), "x"):
				corrupt = append(corrupt, name)
			case filepath.Ext(name) != ".tsv":
				valid = append(valid, name)
			}
		}
	}
	if len(valid) == 0 || len(corrupt) == 0 {
		tb.Fatalf("%s lacks its pictures", folder)
	}
	return folder, valid, corrupt
}

// ReadFile returns a file's content.
func ReadFile(tb testing.TB, path ...string) []byte {
	tb.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		tb.Fatal(err)
	}
	return data
}

// WriteFile writes a file and the folders above it, and returns its path.
func WriteFile(tb testing.TB, data []byte, path ...string) string {
	tb.Helper()
	joined := filepath.Join(path...)
	if err := os.MkdirAll(filepath.Dir(joined), 0o700); err != nil {
		tb.Fatal(err)
	}
	if err := os.WriteFile(joined, data, 0o600); err != nil {
		tb.Fatal(err)
	}
	return joined
}
