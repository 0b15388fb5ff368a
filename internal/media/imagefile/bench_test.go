package imagefile

import (
	"io"
	"math"
	"testing"

	"twofold/internal/dev/scene"
)

func BenchmarkWritePNG1440p(b *testing.B) {
	p := Still(scene.Render(2560, 1440, 0))
	for b.Loop() {
		if err := p.Write(b.Context(), io.Discard, Options{Format: PNG}); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkReadPNG720p(b *testing.B) {
	file := encode(b, scene.Render(1280, 720, 0), PNG)
	for b.Loop() {
		if err := decodeAll(file, math.MaxInt64); err != nil {
			b.Fatal(err)
		}
	}
}
