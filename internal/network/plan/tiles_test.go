package plan_test

import (
	"errors"
	"image"
	"math"
	"math/rand/v2"
	"testing"

	"twofold/internal/network/model"
	"twofold/internal/network/plan"
	"twofold/internal/pixels/frame"
)

const unlimited = math.MaxInt32

func TestTilesCoverTheFrameWithinTheLimits(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, c := range samples(40, 1000) {
		whole := plan.NewPass(c.model, plan.Form{Format: c.format}, c.size).Bytes
		memory, tile := whole/8+random.IntN(whole), random.IntN(2)*random.IntN(500)
		p, err := plan.New(c.model, plan.Form{Format: c.format}, c.size, tile, memory)
		if errors.Is(err, plan.ErrNoRoom) {
			smallest, _ := plan.New(c.model, plan.Form{Format: c.format}, c.size, 1, unlimited)
			if smallest.Bytes <= memory {
				t.Fatalf("%v: %v, though tiles of %d bytes exist", c, err, smallest.Bytes)
			}
			continue
		}
		if err != nil || p.Bytes > memory {
			t.Fatalf("%v, tile %d, limit %d: plan %+v, error %v", c, tile, memory, p, err)
		}
		if tile == 0 && whole <= memory && len(p.Tiles) != 1 {
			t.Errorf("%v: %d tiles, though the whole frame fits", c, len(p.Tiles))
		}
		checkTiles(t, c, p, tile)
	}
}

func checkTiles(t *testing.T, c sample, p *plan.Plan, side int) {
	t.Helper()
	grid, next := plan.Grid(c.model), image.Point{}
	for _, tile := range p.Tiles {
		switch kept := tile.Out.Size().Div(2); {
		case tile.Out.Min != next:
			t.Fatalf("%v: a tile starts at %v, want %v", c, tile.Out.Min, next)
		case side > 0 && max(kept.X, kept.Y) >= side+grid:
			t.Fatalf("%v: a tile keeps %v, want %d a side", c, kept, side)
		case tile.In.Min.X%grid != 0 || tile.In.Min.Y%grid != 0 || !tile.In.In(image.Rectangle{Max: c.size}):
			t.Fatalf("%v: a tile reads %v", c, tile.In)
		case tile.Pass.Input.Size != tile.In.Size() || tile.Pass.Bytes > p.Bytes:
			t.Fatalf("%v: tile %v has the wrong pass", c, tile.In)
		}
		if next.X = tile.Out.Max.X; next.X == 2*c.size.X {
			next = image.Pt(0, tile.Out.Max.Y)
		}
	}
	if next != image.Pt(0, 2*c.size.Y) {
		t.Fatalf("%v: the tiles end at %v", c, next)
	}
}

func TestHugeFramesStayWithinWhatShadersCanAddress(t *testing.T) {
	m := model.Random(1, 1, "bbvbb^bb")
	for _, size := range []image.Point{{30000, 30000}, {1 << 22, 1}, {1, 1 << 22}} {
		p, err := plan.New(m, plan.Form{Format: frame.RGBA16}, size, math.MaxInt, unlimited)
		if err != nil {
			t.Fatal(err)
		}
		checkTiles(t, sample{m, "", frame.RGBA16, size}, p, 0)
		for _, tile := range p.Tiles {
			if p.Bytes > 1<<30 || max(tile.In.Dx(), tile.In.Dy()) > 65535 {
				t.Fatalf("%v: tile %v in an arena of %d bytes", size, tile.In, p.Bytes)
			}
		}
	}
}

func TestEmptyFramesAreRefused(t *testing.T) {
	for _, size := range []image.Point{{0, 5}, {5, 0}, {-1, -1}} {
		if _, err := plan.New(model.Random(1, 1, ""), plan.Form{Format: frame.RGBA8}, size, 0, unlimited); err == nil {
			t.Errorf("%v was planned", size)
		}
	}
}

func TestGridAndMargin(t *testing.T) {
	for _, c := range []struct {
		token        int
		outline      string
		grid, margin int
	}{{1, "", 8, 8}, {1, "bb", 8, 16}, {2, "bbbb", 16, 48}, {1, "bbvbb^bb", 16, 48}, {2, "bbvbb^bb", 32, 96}} {
		m := model.Random(1, c.token, c.outline)
		if plan.Grid(m) != c.grid || plan.Margin(m) != c.margin {
			t.Errorf("%+v: grid %d, margin %d", c, plan.Grid(m), plan.Margin(m))
		}
	}
}
