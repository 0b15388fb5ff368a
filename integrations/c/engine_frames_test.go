package c

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"image"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"twofold/integrations/internal/hosttest"
	"twofold/internal/dev/testenv"
	"twofold/rr"
)

// framesCase is one run of testdata/engine/frames.c.
type framesCase struct {
	model, kernel string
	input, output vkFormat
	exposure      float32 // 0 unless the light is linear
}

// sizes begins with the largest. The last frame comes after smaller ones, which must have left nothing behind.
var sizes = []image.Point{{37, 23}, {1, 1}, {32, 16}, {17, 23}, {37, 23}}

func testFrames(t *testing.T, shell hosttest.Shell) {
	for name, c := range map[string]framesCase{
		"a built-in model":     {model: "fast", input: rgba8, output: rgba8},
		"several levels":       {model: "levels", input: rgba8, output: rgba8},
		"format 1":             {model: "old", input: rgba8, output: rgba8},
		"no features":          {kernel: "bare", input: rgba8, output: rgba8},
		"BGRA":                 {input: bgra8, output: bgra8},
		"an sRGB view":         {input: bgra8SRGB, output: rgba8},
		"10 bits":              {input: a2r10, output: a2b10},
		"8 bits to 16":         {input: rgba8, output: rgba16},
		"16 bits to 8":         {input: rgba16, output: rgba8},
		"halves for a display": {input: rgba16F, output: rgba16F},
		"linear halves":        {input: rgba16F, output: rgba16F, exposure: 2.7},
	} {
		t.Run(name, func(t *testing.T) { c.run(t, shell) })
	}
	for _, kernel := range []string{
		"coopmat-int8-narrow", "coopmat-f16", "portable-dot", "portable-dot-wide", "portable-dot-f32", "portable-f16",
	} {
		t.Run(kernel, func(t *testing.T) {
			testenv.Extra(t, "matrix kernels")
			framesCase{kernel: kernel, input: rgba8, output: rgba8}.run(t, shell)
		})
	}
}

func (c framesCase) run(t *testing.T, shell hosttest.Shell) {
	c.model = cmp.Or(c.model, "tiny")
	options := rr.Options{Model: c.model, Source: rr.SourceRender, Device: "cpu"}
	if testModels[c.model] != nil {
		options.Model = filepath.Join(shell.Folder, c.model+".model")
	}
	upscaler, err := rr.New(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	defer upscaler.Close()

	encoding := 1
	if c.exposure != 0 {
		encoding = 2
	}
	kernel := cmp.Or(c.kernel, "portable")
	arguments := fmt.Sprintln(c.model, kernel, c.input.number, c.output.number, encoding, c.exposure)
	random := rand.New(rand.NewPCG(3, 4))
	var inputs, want []byte
	for _, size := range sizes {
		input := make([]byte, sizes[0].X*sizes[0].Y*c.input.pixelBytes())
		for i := 0; i < len(input); i += c.input.pixelBytes() {
			c.input.store(input[i:], c.input.randomSamples(random))
		}
		arguments += fmt.Sprintln(size.X, size.Y)
		inputs = append(inputs, input...)
		want = append(want, c.upscale(t, upscaler, input, size)...)
	}
	if err := os.WriteFile(filepath.Join(shell.Folder, "inputs"), inputs, 0o666); err != nil {
		t.Fatal(err)
	}
	compareImages(t, c.output, shell.Run(t, `./frames "$@" <inputs`, strings.Fields(arguments)...), want)
}

func compareImages(t *testing.T, format vkFormat, got, want []byte) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%d bytes, want %d", len(got), len(want))
	}
	step := format.pixelBytes()
	for i := 0; i < len(want); i += step {
		if !bytes.Equal(got[i:i+step], want[i:i+step]) {
			t.Fatalf("pixel %d is %x, want %x", i/step, got[i:i+step], want[i:i+step])
		}
	}
}

// upscale returns the whole output image, of which only a part may have been written.
func (c framesCase) upscale(t *testing.T, upscaler *rr.Upscaler, input []byte, size image.Point) []byte {
	src := c.frameOf(input, size)
	dst := rr.NewFrame(src.Format, size.Mul(2))
	if err := upscaler.UpscaleFrame(t.Context(), dst, src); err != nil {
		t.Fatal(err)
	}
	if c.exposure != 0 {
		cutOvershoot(dst, src)
	}
	return c.imageOf(dst)
}

// cutOvershoot lets a level of linear light pass that of 1 only as far as an input pixel around it does.
func cutOvershoot(dst, src rr.Frame) {
	one := uint16(coding{white: 0xffff, exposure: 1}.level(rgba16F, halfOne))
	for i := range dst.Size.X * dst.Size.Y * 3 {
		channel, x, y := i%3, i/3%dst.Size.X, i/3/dst.Size.X
		ceiling := one
		around := image.Rect(x/2-1, y/2-1, x/2+2, y/2+2).Intersect(src.Bounds())
		for j := range around.Dx() * around.Dy() {
			near := around.Min.Add(image.Pt(j%around.Dx(), j/around.Dx()))
			ceiling = max(ceiling, binary.BigEndian.Uint16(src.Row(0, near.Y)[8*near.X+2*channel:]))
		}
		sample := dst.Row(0, y)[8*x+2*channel:]
		binary.BigEndian.PutUint16(sample, min(binary.BigEndian.Uint16(sample), ceiling))
	}
}

func (c framesCase) coding() coding {
	if c.input.bits == 8 && c.output.bits == 8 {
		return coding{white: 0xff}
	}
	return coding{white: 0xffff, exposure: c.exposure}
}

// frameOf returns the top left part of an input image, in the network's levels.
func (c framesCase) frameOf(input []byte, size image.Point) rr.Frame {
	format := rr.Format{Depth: 8}
	if c.coding().white > 0xff {
		format.Depth = 16
	}
	f := rr.NewFrame(format, size)
	for i := range size.X * size.Y {
		x, y := i%size.X, i/size.X
		for channel, sample := range c.input.load(input[(y*sizes[0].X+x)*c.input.pixelBytes():]) {
			if level := c.coding().level(c.input, sample); format.Depth == 8 {
				f.Row(0, y)[4*x+channel] = byte(level)
			} else {
				binary.BigEndian.PutUint16(f.Row(0, y)[8*x+2*channel:], uint16(level))
			}
		}
	}
	return f
}

// imageOf returns an output image with a frame in its top left part.
func (c framesCase) imageOf(f rr.Frame) []byte {
	const untouched = 0x11
	width := 2 * sizes[0].X
	output := bytes.Repeat([]byte{untouched}, width*2*sizes[0].Y*c.output.pixelBytes())
	for i := range f.Size.X * f.Size.Y {
		x, y := i%f.Size.X, i/f.Size.X
		var rgb [3]int
		for channel := range rgb {
			level := int(f.Row(0, y)[4*x+channel])
			if f.Format.Depth == 16 {
				level = int(binary.BigEndian.Uint16(f.Row(0, y)[8*x+2*channel:]))
			}
			rgb[channel] = c.coding().sample(c.output, level)
		}
		c.output.store(output[(y*width+x)*c.output.pixelBytes():], rgb)
	}
	return output
}
