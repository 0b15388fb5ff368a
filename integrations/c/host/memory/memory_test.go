package memory

import (
	"bytes"
	"encoding/binary"
	"image"
	"math"
	"math/bits"
	"math/rand/v2"
	"testing"
	"unsafe"

	"twofold/rr"
)

// blank returns a picture with room to spare in its rows.
func blank(tb testing.TB, format *Format, depth int, size image.Point, bottomUp bool) Picture {
	tb.Helper()
	description := Description{Format: format, Depth: depth, Size: size}
	stride := size.X*4*((depth+7)/8) + 3
	for i := range maxPlanes {
		memory := make([]byte, stride*size.Y)
		description.Starts[i], description.Strides[i] = unsafe.Pointer(&memory[0]), stride
		if bottomUp {
			description.Starts[i], description.Strides[i] = unsafe.Pointer(&memory[stride*(size.Y-1)]), -stride
		}
	}
	picture, err := description.View()
	if err != nil {
		tb.Fatal(err)
	}
	return picture
}

// eachSample calls f with the bytes of every sample.
func eachSample(p Picture, f func(sample []byte)) {
	for c := range p.format.channels {
		samples, size := p.channel(c), p.channelSize(c)
		for y := range size.Y {
			for x := range size.X {
				f(samples.plane.from(y)[samples.first+x*samples.step:][:p.sampleBytes()])
			}
		}
	}
}

func TestCopiesLoseNothing(t *testing.T) {
	formats := []*Format{
		Grey, GreyAlpha, RGB, BGR, RGBA, BGRA, RGBX, BGRX, PlanarRGB, PlanarRGBA, YUV444, YUV422, YUV420, NV12, P010,
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		format, depth := formats[random.IntN(len(formats))], max(8, 4+random.IntN(13))
		shift := 0
		if format.highBits {
			depth = max(depth, 10)
			shift = 16 - depth
		}
		size := image.Pt(1+random.IntN(9), 1+random.IntN(9))
		original := blank(t, format, depth, size, random.IntN(2) == 0)
		eachSample(original, func(sample []byte) {
			copy(sample, binary.LittleEndian.AppendUint16(nil, uint16(random.IntN(1<<depth)<<shift)))
		})

		frame := rr.NewFrame(original.rrFormat, size)
		original.copyTo(frame)
		restored := blank(t, format, depth, size, random.IntN(2) == 0)
		restored.copyFrom(frame)

		var want, got []byte
		eachSample(original, func(sample []byte) { want = append(want, sample...) })
		eachSample(restored, func(sample []byte) { got = append(got, sample...) })
		if !bytes.Equal(got, want) {
			t.Fatalf("%s came back as\n%x, want\n%x", original, got, want)
		}
	}
}

func TestDeepRGBKeepsItsBrightness(t *testing.T) {
	for depth := 9; depth <= 16; depth++ {
		tables, white := newRecodings(RGB, depth), float64(int(1)<<depth-1)
		for v := range 1 << 16 {
			// A sample above white, which has bits set that it should not, counts as white.
			stretched := math.Round(min(float64(v)/white, 1) * 0xffff)
			if got := bits.ReverseBytes16(tables.toFrame[v]); float64(got) != stretched {
				t.Fatalf("%d of %d bits becomes %d, want %v", v, depth, got, stretched)
			}
			narrowed := math.Round(float64(v) / 0xffff * white)
			if got := tables.fromFrame[bits.ReverseBytes16(uint16(v))]; float64(got) != narrowed {
				t.Fatalf("%d becomes %d of %d bits, want %v", v, got, depth, narrowed)
			}
		}
	}
}

// BenchmarkCopies times what a format adds to a 720p frame.
func BenchmarkCopies(b *testing.B) {
	size := image.Pt(1280, 720)
	for format, depth := range map[*Format]int{RGB: 8, BGRX: 8, PlanarRGB: 8, NV12: 8, P010: 10} {
		b.Run(format.name, func(b *testing.B) {
			src, dst := blank(b, format, depth, size, false), blank(b, format, depth, size.Mul(2), false)
			input, output := rr.NewFrame(src.rrFormat, src.size), rr.NewFrame(src.rrFormat, dst.size)
			for b.Loop() {
				src.copyTo(input)
				dst.copyFrom(output)
			}
		})
	}
}
