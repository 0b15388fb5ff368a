package python

import (
	"encoding/json"
	"image"
	"math/rand/v2"
	"path/filepath"
	"testing"

	"twofold/integrations/internal/hosttest"
	"twofold/internal/network/model"
	"twofold/rr"
)

// savedFrame is what tests/test_sequence.py reads. Its pixels are RGBA, in base 64.
type savedFrame struct {
	Width, Height int
	Colour, Large []byte
	Motion, Depth []float32
	Jitter        [2]float32
	Reset, Debug  bool
}

// saveSequence writes a temporal model, and a few frames with what package rr makes of them.
func saveSequence(t *testing.T, shell hosttest.Shell) {
	t.Helper()
	shell.SaveModel(t, "history.model", model.RandomTemporal(1, "b"))
	path := filepath.Join(shell.Folder, "history.model")
	sequence, err := rr.NewSequence(t.Context(), rr.Options{Model: path, Device: "cpu"})
	if err != nil {
		t.Fatal(err)
	}
	defer sequence.Close()

	var frames []savedFrame
	random := rand.New(rand.NewPCG(1, 2))
	for i, width := range []int{21, 21, 21, 21, 21, 9, 9} {
		size := image.Pt(width, 13)
		src := randomFrame(random, size)
		src.Jitter = rr.Jitter(i)
		src.Debug = i == 2
		src.Reset = i == 4
		dst := rr.NewFrame(src.Colour.Format, size.Mul(2))
		if err := sequence.Upscale(t.Context(), dst, src); err != nil {
			t.Fatal(err)
		}
		frames = append(frames, savedFrame{
			Width: size.X, Height: size.Y, Colour: src.Colour.Planes[0].Pix, Large: dst.Planes[0].Pix,
			Motion: src.Motion, Depth: src.Depth, Jitter: src.Jitter, Reset: src.Reset, Debug: src.Debug,
		})
	}
	text, err := json.Marshal(frames)
	if err != nil {
		t.Fatal(err)
	}
	shell.Save(t, "sequence.json", text)
}

func randomFrame(random *rand.Rand, size image.Point) rr.Rendered {
	src := rr.Rendered{Colour: rr.NewFrame(rr.Format{Depth: 8}, size)}
	for i := range src.Colour.Planes[0].Pix {
		src.Colour.Planes[0].Pix[i] = byte(random.Uint32())
	}
	for range size.X * size.Y {
		src.Motion = append(src.Motion, random.Float32()-0.5, 2*random.Float32())
		src.Depth = append(src.Depth, 1+random.Float32())
	}
	return src
}
