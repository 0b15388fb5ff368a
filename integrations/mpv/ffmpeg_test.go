// Package mpv tests the exported user shaders in the programs that run them. Those play on when a shader fails, so
// every test looks at pixels.
package mpv

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/color"
	"image/png"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"twofold/integrations/internal/hosttest"
	"twofold/internal/dev/scene"
	"twofold/internal/dev/testenv"
	"twofold/internal/network/exact"
	"twofold/internal/network/model"
)

func TestMain(m *testing.M) { hosttest.Main(m) }

// newShell returns a shell that has the upscale command, and the release's shaders in its folder.
func newShell(t *testing.T) hosttest.Shell {
	t.Helper()
	testenv.Extra(t, "mpv shaders")
	folder := t.TempDir()
	shell := hosttest.Shell{Folder: folder, Variables: []string{"PATH=" + folder + ":" + os.Getenv("PATH")}}
	shell.Run(t, `go -C "$REPOSITORY" build -o "$PWD" ./cmd/upscale`)
	shell.Run(t, `"$REPOSITORY/integrations/mpv/export.sh" .`)
	return shell
}

func savePNG(t *testing.T, shell hosttest.Shell, name string, img image.Image) {
	t.Helper()
	var file bytes.Buffer
	if err := png.Encode(&file, img); err != nil {
		t.Fatal(err)
	}
	shell.Save(t, name, file.Bytes())
}

// picture returns the sample scene, with noise from black to white in its right third.
func picture(size image.Point) *image.NRGBA {
	img := scene.Render(size.X, size.Y, 0)
	random := rand.New(rand.NewPCG(1, 2))
	level := func() uint8 { return uint8(min(max(random.IntN(320)-32, 0), 255)) }
	for y := range size.Y {
		for x := size.X * 2 / 3; x < size.X; x++ {
			img.SetNRGBA(x, y, color.NRGBA{level(), level(), level(), 255})
		}
	}
	return img
}

// filter doubles in.png with a shader in ffmpeg 8, and returns the pixels in a format of ffmpeg's.
func filter(t *testing.T, shell hosttest.Shell, shader, format string) []byte {
	t.Helper()
	ffmpeg := testenv.Tool(t, filepath.Join(os.Getenv("TWOFOLD_TOOLS"), "players", "bin", "ffmpeg"))
	return shell.Run(t, `"$1" -v error -init_hw_device vulkan -i in.png \
		-vf "format=$3,libplacebo=w=iw*2:h=ih*2:custom_shader_path=$2:dithering=none:format=$3" -f rawvideo -`,
		ffmpeg, shader, format)
}

// expectSameBytes holds a shader to what upscale gives with some flags.
func expectSameBytes(t *testing.T, shell hosttest.Shell, shader, flags string, sizes ...image.Point) {
	t.Helper()
	for _, size := range sizes {
		savePNG(t, shell, "in.png", picture(size))
		want := shell.Run(t, `upscale --device cpu `+flags+` in.png - | convert - -depth 8 rgba:-`)
		if got := filter(t, shell, shader, "rgba"); !bytes.Equal(got, want) {
			t.Errorf("at %v, %s differs from upscale %s", size, shader, flags)
		}
	}
}

// withStrength returns a random model whose strength changes every channel.
func withStrength(m *model.Model) *model.Model {
	m.Layers[0].Strength = make([]float32, model.Channels)
	for channel := range m.Layers[0].Strength {
		m.Layers[0].Strength[channel] = float32(channel%5-2) / 256
	}
	m.DefaultStrength = 50
	return m
}

func TestFFmpeg(t *testing.T) {
	shell := newShell(t)

	t.Run("the release's fast shader", func(t *testing.T) {
		// With tokens of 2x2 pixels, 32x16 ends with a window, and 25x9 with one of the shifted ones.
		sizes := []image.Point{{67, 45}, {32, 16}, {25, 9}, {1, 1}, {2, 3}}
		expectSameBytes(t, shell, "twofold-fast.glsl", "--model fast --source compressed", sizes...)
	})
	t.Run("dot products, two levels down and a strength", func(t *testing.T) {
		shell.SaveModel(t, "deep", withStrength(model.Random(1, 1, "bvbvb^b^b")))
		const flags = "--model deep --source render --strength 80"
		shell.Run(t, "upscale --export-shader deep.glsl --shader-form dot "+flags)
		expectSameBytes(t, shell, "deep.glsl", flags, image.Pt(37, 19), image.Pt(3, 1))
	})
	t.Run("dot products and floats", func(t *testing.T) {
		expectSameBytes(t, shell, "twofold-fast-dot-f32.glsl", "--model fast --source compressed", image.Pt(67, 45))
	})
	t.Run("format 1", func(t *testing.T) {
		shell.SaveModel(t, "old", model.RandomIn(exact.Format1, 2, 2, "vvB^^"))
		shell.Run(t, "upscale --export-shader old.glsl --model old")
		expectSameBytes(t, shell, "old.glsl", "--model old", image.Pt(73, 21))
	})

	// A model of zeros only interpolates.
	blank, err := model.Random(1, 2, "").Blank()
	if err != nil {
		t.Fatal(err)
	}
	shell.SaveModel(t, "blank", blank)
	shell.Run(t, "upscale --export-shader blank.glsl --model blank")
	t.Run("a deep picture keeps its fine steps", func(t *testing.T) {
		// The ramp takes 16 pixels for each level of 8 bits.
		ramp := image.NewGray16(image.Rect(0, 0, 64, 4))
		level := func(x int) int { return 0x2000 + 16*x }
		for i := range len(ramp.Pix) / 2 {
			binary.BigEndian.PutUint16(ramp.Pix[2*i:], uint16(level(i%64)))
		}
		savePNG(t, shell, "in.png", ramp)
		pixels := filter(t, shell, "blank.glsl", "rgba64le")
		for x := range 128 {
			// Half precision has steps of 8 here. Rounding to 8 bits would be off by up to 128.
			red := int(binary.LittleEndian.Uint16(pixels[8*x:]))
			if off := red - level(x/2); off < -16 || off > 16 {
				t.Fatalf("pixel %d has red %#x, want %#x", x, red, level(x/2))
			}
		}
	})
	t.Run("opacity stays", func(t *testing.T) {
		savePNG(t, shell, "in.png", &image.NRGBA{Pix: []byte{9, 9, 9, 77}, Stride: 4, Rect: image.Rect(0, 0, 1, 1)})
		if opacity := filter(t, shell, "blank.glsl", "rgba")[3]; opacity != 77 {
			t.Errorf("the opacity is %d, want 77", opacity)
		}
	})
}
