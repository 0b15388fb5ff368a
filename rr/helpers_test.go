package rr

import (
	"context"
	"image"
	"math/rand/v2"
	"testing"

	"twofold/internal/dev/testenv"
	"twofold/internal/network/exact"
	"twofold/internal/network/model"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var (
	// wild corrects as strongly as a model can, so that nothing holds by luck.
	wild = must(model.Random(1, 2, "b").Marshal())
	// tame corrects nothing, which leaves the interpolation.
	tame = must(must(model.New(exact.Format2, 2, []model.Shape{
		{Name: "gather", Kind: model.Gather},
		{Name: "head", Kind: model.Head},
	})).Marshal())

	rgba8 = Format{Depth: 8}
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// open runs wild on the CPU, unless the options say otherwise.
func open(tb testing.TB, o Options) *Upscaler {
	tb.Helper()
	if o.Model == "" && o.ModelData == nil {
		o.ModelData = wild
	}
	if o.Device == "" {
		o.Device = "cpu"
	}
	u := must(New(tb.Context(), o))
	tb.Cleanup(u.Close)
	return u
}

func noise(pix []byte, seed int) {
	must(rand.NewChaCha8([32]byte{byte(seed), byte(seed >> 8)}).Read(pix))
}

func upscaled(u *Upscaler, img image.Image) *image.NRGBA {
	return must(u.Upscale(context.Background(), img)).(*image.NRGBA)
}
