package c

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"image"
	"math/rand/v2"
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
	linear        bool
	depth         depthMeaning
}

// settings is the structure of that name in frames.c.
type settings struct {
	Width, Height         int32
	Exposure, PreExposure float32
	MotionScale           [2]float32
	Number, Reset, Debug  uint32
}

// step is one frame of a run.
type step struct {
	settings
	// For a temporal model on linear light: the exposure that the library must hold to, and whether it must reset.
	held    float32
	drifted bool
}

var largest = image.Pt(37, 23)

var steps = []step{
	{settings: settings{Width: 37, Height: 23, Exposure: 2.7}, held: 2.7},
	{settings: settings{Width: 37, Height: 23, Exposure: 3.1, MotionScale: [2]float32{0.3, -2}}, held: 2.7},
	{settings: settings{Width: 37, Height: 23, Exposure: 0.5, PreExposure: 8, Debug: 1}, held: 2.7 / 8},
	{settings: settings{Width: 37, Height: 23, Exposure: 11}, held: 11, drifted: true},
	{settings: settings{Width: 37, Height: 23, Exposure: 10, Reset: 1}, held: 10},
	{settings: settings{Width: 1, Height: 1, Exposure: 1}, held: 1},
	{settings: settings{Width: 32, Height: 16, Exposure: 1}, held: 1},
	{settings: settings{Width: 32, Height: 16, Exposure: 1}, held: 1},
	{settings: settings{Width: 37, Height: 23, Exposure: 1}, held: 1},
}

func testFrames(t *testing.T, shell hosttest.Shell) {
	for name, c := range map[string]framesCase{
		"a built-in model":     {model: "fast", input: rgba8, output: rgba8},
		"several levels":       {model: "levels", input: rgba8, output: rgba8},
		"format 1":             {model: "old", input: rgba8, output: rgba8},
		"no features":          {kernel: "bare", input: rgba8, output: rgba8},
		"BGRA":                 {input: bgra8, output: bgra8},
		"sRGB to 16 bits":      {input: bgra8SRGB, output: rgba16},
		"10 bits":              {input: a2r10, output: a2b10},
		"16 bits to 8":         {input: rgba16, output: rgba8},
		"halves for a display": {input: rgba16F, output: rgba16F},
		"linear halves":        {input: rgba16F, output: rgba16F, linear: true},

		"temporal":            {model: "history", input: rgba8, output: rgba8},
		"temporal, distances": {model: "history", input: rgba8, output: bgra8, depth: distance},
		"temporal, linear":    {model: "history", input: rgba16F, output: rgba16F, linear: true, depth: reversed},
	} {
		t.Run(name, func(t *testing.T) { c.run(t, shell) })
	}
	for _, kernel := range []string{"coopmat-int8-narrow", "coopmat-f16", "portable-dot", "portable-f16"} {
		t.Run(kernel, func(t *testing.T) {
			testenv.Extra(t, "matrix and dot product kernels")
			framesCase{kernel: kernel, input: rgba8, output: rgba8}.run(t, shell)
		})
	}
}

// network is package rr, for either kind of model.
type network func(dst rr.Frame, src rr.Rendered) error

func (c framesCase) isTemporal() bool {
	return testModels[c.model] != nil && testModels[c.model].Temporal
}

func (c framesCase) open(t *testing.T, folder string) network {
	options := rr.Options{Model: c.model, Source: rr.SourceRender, Device: "cpu"}
	if testModels[c.model] != nil {
		options.Model = filepath.Join(folder, c.model+".model")
	}
	if c.isTemporal() {
		sequence, err := rr.NewSequence(t.Context(), options)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(sequence.Close)
		return func(dst rr.Frame, src rr.Rendered) error { return sequence.Upscale(t.Context(), dst, src) }
	}
	upscaler, err := rr.New(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(upscaler.Close)
	return func(dst rr.Frame, src rr.Rendered) error { return upscaler.UpscaleFrame(t.Context(), dst, src.Colour) }
}

// images is what an engine has drawn.
type images struct {
	colour        []byte
	motion, depth []float32
}

func (c framesCase) randomImages(random *rand.Rand) (drawn images) {
	drawn.colour = make([]byte, largest.X*largest.Y*c.input.pixelBytes())
	for i := range largest.X * largest.Y {
		c.input.store(drawn.colour[i*c.input.pixelBytes():], c.input.randomSamples(random))
		drawn.motion = append(drawn.motion, randomMotion(random), randomMotion(random))
		drawn.depth = append(drawn.depth, c.depth.random(random))
	}
	return drawn
}

func (c framesCase) run(t *testing.T, shell hosttest.Shell) {
	c.model = cmp.Or(c.model, "tiny")
	upscale := c.open(t, shell.Folder)
	random := rand.New(rand.NewPCG(3, 4))
	var inputs bytes.Buffer
	var want []byte
	for i, s := range steps {
		s.Number = uint32(28 + i) // which passes the end of the jitter's period
		drawn := c.randomImages(random)
		for _, part := range []any{s.settings, drawn.colour, drawn.motion, drawn.depth} {
			if err := binary.Write(&inputs, binary.LittleEndian, part); err != nil {
				t.Fatal(err)
			}
		}
		want = append(want, c.expect(t, upscale, s, drawn)...)
	}
	shell.Save(t, "inputs", inputs.Bytes())

	encoding := 1
	if c.linear {
		encoding = 2
	}
	kernel := cmp.Or(c.kernel, "portable-f32") // the one that even Debian's lavapipe runs exactly
	arguments := fmt.Sprintln(c.model, kernel, c.input.number, c.output.number, encoding, c.depth, largest.X, largest.Y)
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

// expect returns the whole output image, of which only a part may have been written.
func (c framesCase) expect(t *testing.T, upscale network, s step, drawn images) []byte {
	size, levels := image.Pt(int(s.Width), int(s.Height)), c.coding(s)
	src := rr.Rendered{
		Colour: c.frameOf(drawn.colour, size, levels),
		Jitter: rr.Jitter(int(s.Number)),
		Reset:  s.Reset != 0 || s.drifted && c.linear,
		Debug:  s.Debug != 0,
	}
	for i := range size.X * size.Y {
		pixel := i/size.X*largest.X + i%size.X
		for axis, scale := range s.MotionScale {
			src.Motion = append(src.Motion, drawn.motion[2*pixel+axis]*cmp.Or(scale, 1))
		}
		src.Depth = append(src.Depth, c.depth.distance(drawn.depth[pixel]))
	}

	dst := rr.NewFrame(src.Colour.Format, size.Mul(2))
	if err := upscale(dst, src); err != nil {
		t.Fatal(err)
	}
	if c.linear {
		cutOvershoot(dst, src.Colour)
	}
	return c.imageOf(dst, levels)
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

func (c framesCase) coding(s step) coding {
	switch {
	case c.input.bits == 8 && c.output.bits == 8:
		return coding{white: 0xff}
	case !c.linear:
		return coding{white: 0xffff}
	case c.isTemporal():
		return coding{white: 0xffff, exposure: s.held}
	default:
		return coding{white: 0xffff, exposure: s.Exposure}
	}
}

// frameOf returns the top left part of an input image, in the network's levels.
func (c framesCase) frameOf(input []byte, size image.Point, levels coding) rr.Frame {
	format := rr.Format{Depth: 8}
	if levels.white > 0xff {
		format.Depth = 16
	}
	f := rr.NewFrame(format, size)
	for i := range size.X * size.Y {
		x, y := i%size.X, i/size.X
		for channel, sample := range c.input.load(input[(y*largest.X+x)*c.input.pixelBytes():]) {
			if level := levels.level(c.input, sample); format.Depth == 8 {
				f.Row(0, y)[4*x+channel] = byte(level)
			} else {
				binary.BigEndian.PutUint16(f.Row(0, y)[8*x+2*channel:], uint16(level))
			}
		}
	}
	return f
}

// imageOf returns an output image with a frame in its top left part.
func (c framesCase) imageOf(f rr.Frame, levels coding) []byte {
	const untouched = 0x11
	width := 2 * largest.X
	output := bytes.Repeat([]byte{untouched}, width*2*largest.Y*c.output.pixelBytes())
	for i := range f.Size.X * f.Size.Y {
		x, y := i%f.Size.X, i/f.Size.X
		var rgb [3]int
		for channel := range rgb {
			level := int(f.Row(0, y)[4*x+channel])
			if f.Format.Depth == 16 {
				level = int(binary.BigEndian.Uint16(f.Row(0, y)[8*x+2*channel:]))
			}
			rgb[channel] = levels.sample(c.output, level)
		}
		c.output.store(output[(y*width+x)*c.output.pixelBytes():], rgb)
	}
	return output
}
