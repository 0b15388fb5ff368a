package reference_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"image"
	"os"
	"slices"
	"testing"

	"twofold/internal/network/backend"
	"twofold/internal/network/exact"
	"twofold/internal/network/model"
	"twofold/internal/network/plan"
	"twofold/internal/network/reference"
	"twofold/internal/pixels/frame"
)

// vector is a picture, and a hash of what each stage of the trainer's own forward pass makes of it.
// `python -m train.vectors internal/network/reference/testdata` writes them.
type vector struct {
	Width, Height, Depth int
	model.Parameters
	Pixels []byte
	Stages []string
}

func TestMatchesTheTrainer(t *testing.T) {
	for _, name := range []string{"token1", "token2", "format2/token1", "format2/token2", "format2/strength"} {
		m, vectors := readVectors(t, "testdata/"+name)
		for _, v := range vectors {
			t.Run(fmt.Sprintf("%s/%dx%d/%d", name, v.Width, v.Height, v.Depth), func(t *testing.T) { v.check(t, m) })
		}
	}
}

func readVectors(t *testing.T, stem string) (m *model.Model, vectors []vector) {
	t.Helper()
	file, err := os.ReadFile(stem + ".safetensors")
	if err != nil {
		t.Fatal(err)
	}
	if m, err = model.Parse(file); err != nil {
		t.Fatal(err)
	}
	if file, err = os.ReadFile(stem + ".json"); err != nil {
		t.Fatal(err)
	}
	if err = json.Unmarshal(file, &vectors); err != nil || len(vectors) == 0 {
		t.Fatalf("%d vectors, error %v", len(vectors), err)
	}
	return m, vectors
}

func (v vector) check(t *testing.T, m *model.Model) {
	format, size := frame.Format{Layout: frame.RGBA, Depth: v.Depth}, image.Pt(v.Width, v.Height)
	var hashes []string
	job := &backend.Job{
		Pass:       plan.NewPass(m, plan.Form{Format: format}, size),
		Parameters: v.Parameters,
		Src:        frame.Packed(format, size, v.Pixels),
		Keep:       image.Rectangle{Max: size.Mul(2)},
		Dst:        frame.New(format, size.Mul(2)),
		Trace: func(stage *plan.Stage, output []byte) {
			output = slices.Clone(output)
			for i := range output {
				if stage.Output.HoldsTokens() { // The trainer hashes E4M3 codes in either format.
					output[i] = exact.Format1.Store(m.Format.Load(output[i]))
				}
			}
			hashes = append(hashes, fmt.Sprintf("%x", sha256.Sum256(output)))
		},
	}
	if err := (reference.Backend{}).Run(t.Context(), job); err != nil {
		t.Fatal(err)
	}
	if len(hashes) != len(v.Stages) {
		t.Fatalf("ran %d stages, and the trainer %d", len(hashes), len(v.Stages))
	}
	for i, hash := range hashes {
		if hash != v.Stages[i] {
			t.Fatalf("stage %s is the first to differ from the trainer's", m.Layers[i].Name)
		}
	}
}
