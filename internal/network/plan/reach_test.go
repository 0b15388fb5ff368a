//go:build cgo

package plan_test

import (
	"bytes"
	"image"
	"math/rand/v2"
	"testing"

	"twofold/internal/cpu"
	"twofold/internal/network/backend"
	"twofold/internal/network/model"
	"twofold/internal/network/plan"
	"twofold/internal/pixels/frame"
)

func noise(format frame.Format, size image.Point) frame.Frame {
	pix := make([]byte, frame.PackedBytes(format, size))
	_, _ = rand.NewChaCha8([32]byte{}).Read(pix)
	return frame.Packed(format, size, pix)
}

// upscale runs a plan on the CPU, which is quick enough to try every tile size.
func upscale(t *testing.T, m *model.Model, src frame.Frame, tile int) frame.Frame {
	t.Helper()
	cpu, err := cpu.New("", m)
	if err != nil {
		t.Fatal(err)
	}
	defer cpu.Close()
	p, err := plan.New(m, plan.Form{Format: src.Format}, src.Size, tile, cpu.Memory())
	if err != nil {
		t.Fatal(err)
	}
	dst := frame.New(src.Format, src.Size.Mul(2))
	for _, tile := range p.Tiles {
		job := backend.Job{Pass: tile.Pass, Src: src.Sub(tile.In), Keep: tile.Keep, Dst: dst.Sub(tile.Out)}
		if err := cpu.Run(t.Context(), &job); err != nil {
			t.Fatal(err)
		}
	}
	return dst
}

func equal(a, b frame.Frame) bool {
	for p := range a.Format.Planes() {
		for y := range a.Rows(p) {
			if !bytes.Equal(a.Row(p, y), b.Row(p, y)) {
				return false
			}
		}
	}
	return true
}

func TestEveryTileSizeGivesTheUntiledBytes(t *testing.T) {
	for _, c := range samples(len(formats), 32) {
		// One side leaves room for whole margins and ends anywhere on the grid; the other is thin, to save time.
		grid := plan.Grid(c.model)
		c.size = image.Pt(plan.Margin(c.model)+2*grid+c.size.X*c.size.Y%grid, 1+c.size.Y%3)
		if c.size.X%3 == 0 {
			c.size.X, c.size.Y = c.size.Y, c.size.X
		}
		checkEveryTileSize(t, c)
	}
	checkEveryTileSize(t, sample{model.Random(1, 1, "bvb^"), "bvb^", formats[2], image.Pt(71, 67)})
}

func checkEveryTileSize(t *testing.T, c sample) {
	t.Helper()
	src, grid := noise(c.format, c.size), plan.Grid(c.model)
	want := upscale(t, c.model, src, 0)
	for tile := grid; tile < max(c.size.X, c.size.Y); tile += grid {
		if !equal(upscale(t, c.model, src, tile), want) {
			t.Errorf("%v: tiles of %d differ", c, tile)
		}
	}
}

// Wrapping pads a texture with Margin pixels of itself. That must give what an endless repetition of it would.
func TestAMarginOfItselfMakesATextureEndless(t *testing.T) {
	for _, c := range samples(1, 32) {
		grid, margin := plan.Grid(c.model), plan.Margin(c.model)
		texture := noise(frame.RGBA8, image.Pt(grid, 1))
		padded := func(pixels int) frame.Frame {
			row := bytes.Repeat(texture.Row(0, 0), 1+2*pixels/grid)
			out := upscale(t, c.model, frame.Packed(frame.RGBA8, image.Pt(grid+2*pixels, 1), row), 0)
			return out.Sub(image.Rect(2*pixels, 0, 2*(pixels+grid), 2))
		}
		if endless := padded(3 * margin); !equal(padded(margin), endless) || equal(padded(0), endless) {
			t.Errorf("%v: a margin of %d is too small, or none is needed", c, margin)
		}
	}
}
