package staging

import (
	"bytes"
	"image"
	"math/rand/v2"
	"runtime"
	"sync"
	"testing"

	"twofold/internal/pixels/frame"
)

func TestCopierCopiesEveryRow(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(5))
	c := startCopier()
	defer c.stop()
	var done sync.WaitGroup
	for _, format := range []frame.Format{frame.RGBA8, {Layout: frame.YCbCr420, Depth: 10}} {
		for _, size := range []image.Point{{1, 1}, {1201, 1003}, {700001, 1}, {400001, 3}} {
			pixels := make([]byte, frame.PackedBytes(format, size))
			_, _ = rand.NewChaCha8([32]byte{}).Read(pixels)
			src, got, want := frame.Packed(format, size, pixels), frame.New(format, size), frame.New(format, size)
			frame.Copy(want, src)
			if n := testing.AllocsPerRun(5, func() { c.copy(got, src, &done) }); n != 0 {
				t.Errorf("%v allocations", n)
			}
			for p := range got.Planes {
				if !bytes.Equal(got.Planes[p].Pix, want.Planes[p].Pix) {
					t.Errorf("%v in %+v: plane %d differs", size, format, p)
				}
			}
		}
	}
}
