package temporal_test

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"image"
	"os"
	"testing"

	"twofold/internal/network/backend"
	"twofold/internal/network/model"
	"twofold/internal/network/plan"
	"twofold/internal/network/reference"
	"twofold/internal/network/reference/temporal"
	"twofold/internal/pixels/frame"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// vector is a frame, and hashes of what the trainer's own stages make of it after the frames before.
// `python -m train.temporal.vectors internal/network/reference/temporal/testdata` writes them.
type vector struct {
	Width, Height int
	model.Parameters
	Pixels, Geometry []byte
	Output, History  string
}

func TestMatchesTheTrainer(t *testing.T) {
	m := must(model.Parse(must(os.ReadFile("testdata/temporal.safetensors"))))
	var vectors []vector
	if err := json.Unmarshal(must(os.ReadFile("testdata/temporal.json")), &vectors); err != nil || len(vectors) == 0 {
		t.Fatalf("%d vectors, error %v", len(vectors), err)
	}
	history := new(backend.History)
	for i, v := range vectors {
		size := image.Pt(v.Width, v.Height)
		count := v.Width * v.Height
		geometry := make([]float32, 3*count)
		must(binary.Decode(v.Geometry, binary.LittleEndian, geometry))
		job := &backend.Job{
			Pass:       plan.NewPass(m, plan.Form{Format: frame.RGBA8}, size),
			Parameters: v.Parameters,
			Src:        frame.Packed(frame.RGBA8, size, v.Pixels),
			Motion:     geometry[:2*count],
			Depth:      geometry[2*count:],
			History:    history,
			Keep:       image.Rectangle{Max: size.Mul(2)},
			Dst:        frame.New(frame.RGBA8, size.Mul(2)),
		}
		must(0, reference.Backend{}.Run(t.Context(), job))
		if hashOf(temporal.PlanesOf(history.Bytes, size)) != v.History {
			t.Fatalf("the history after frame %d differs from the trainer's", i)
		}
		if hashOf(job.Dst.Planes[0].Pix) != v.Output {
			t.Fatalf("the output of frame %d differs from the trainer's", i)
		}
	}
}

func hashOf(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }
