package staging

import (
	"image"
	"runtime"
	"sync"

	"twofold/internal/pixels/frame"
)

// One core copies a 1440p frame more slowly than a large GPU computes it. A few fill the memory bus, and below
// minBandBytes waking one costs more than it saves.
const (
	maxCopiers   = 8
	minBandBytes = 1 << 20
)

// copier spreads large copies over goroutines that live as long as the back end, so that a frame starts none.
type copier struct {
	bands   chan band
	workers int
}

type band struct {
	dst, src frame.Frame
	done     *sync.WaitGroup
}

func startCopier() copier {
	c := copier{
		bands:   make(chan band, maxCopiers*maxSlots),
		workers: min(runtime.GOMAXPROCS(0), maxCopiers) - 1, // The caller copies a band too.
	}
	for range c.workers {
		go func() {
			for b := range c.bands {
				frame.Copy(b.dst, b.src)
				b.done.Done()
			}
		}()
	}
	return c
}

// copy is frame.Copy. The caller lends the WaitGroup, since one made here would be allocated.
func (c copier) copy(dst, src frame.Frame, done *sync.WaitGroup) {
	count := min(c.workers+1, frame.PackedBytes(src.Format, src.Size)/minBandBytes+1)
	rows := (src.Size.Y/count + 1) &^ 1 // even, to keep subsampled chroma whole
	rest := src.Bounds()
	for ; count > 1 && rows > 0 && rest.Dy() > rows; count-- {
		r := image.Rect(0, rest.Min.Y, rest.Max.X, rest.Min.Y+rows)
		done.Add(1)
		c.bands <- band{dst.Sub(r), src.Sub(r), done}
		rest.Min.Y += rows
	}
	frame.Copy(dst.Sub(rest), src.Sub(rest))
	done.Wait()
}

func (c copier) stop() { close(c.bands) }
