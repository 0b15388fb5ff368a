package resample

import (
	"bytes"
	"image"
	"math"
	"math/rand/v2"
	"testing"

	"twofold/internal/pixels/frame"
	"twofold/internal/pixels/raster"
)

var kinds = []raster.Raster{
	{Channels: 1, Bytes: 1}, {Channels: 1, Bytes: 2}, {Channels: 4, Bytes: 1}, {Channels: 4, Bytes: 2},
}

func reduced(t *testing.T, src raster.Raster, size image.Point, wrap bool) raster.Raster {
	t.Helper()
	dst, err := Reduce(t.Context(), src, size, wrap)
	if err != nil {
		t.Fatal(err)
	}
	return dst
}

// textbook returns each input's weight in output i, by Keys' formula with a = -0.5 in floating point.
func textbook(i, from, to int, wrap bool) []float64 {
	weights := make([]float64, from)
	scale := float64(from) / float64(to)
	var total float64
	for j := -2 * from; j < 3*from; j++ {
		x := math.Abs((float64(j)+.5)/scale - float64(i) - .5)
		var w float64
		if x < 1 {
			w = (1.5*x-2.5)*x*x + 1
		} else if x < 2 {
			w = ((2.5-.5*x)*x-4)*x + 2
		}
		input := frame.Mirror(j, from)
		if wrap {
			input = (j + 2*from) % from
		}
		weights[input] += w
		total += w
	}
	for j := range weights {
		weights[j] /= total
	}
	return weights
}

func TestReduceIsCatmullRomWeightedByOpacity(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 80 {
		src := kinds[round%4].Blank(image.Pt(1+random.IntN(20), 1+random.IntN(20)))
		wrap := round/4%2 == 1
		white := src.White()
		for i := range len(src.Pix) / src.Bytes {
			v := random.IntN(white + 1)
			if src.Channels == 4 && i%4 == raster.Alpha {
				v = white - v/2 // dividing by a faint opacity would magnify the rounding of the taps
			}
			raster.Set(src.Pix, i, src.Bytes, v)
		}
		dst := reduced(t, src, image.Pt(1+random.IntN(src.Size.X), 1+random.IntN(src.Size.Y)), wrap)
		for i := range len(dst.Pix) / dst.Bytes {
			c, at := i%dst.Channels, i/dst.Channels
			across := textbook(at%dst.Size.X, src.Size.X, dst.Size.X, wrap)
			down := textbook(at/dst.Size.X, src.Size.Y, dst.Size.Y, wrap)
			var sum, total float64
			for p := range src.Size.X * src.Size.Y {
				w := across[p%src.Size.X] * down[p/src.Size.X]
				if src.Channels == 4 && c != raster.Alpha {
					w *= float64(raster.Get(src.Pix, 4*p+raster.Alpha, src.Bytes))
				}
				sum += w * float64(raster.Get(src.Pix, p*src.Channels+c, src.Bytes))
				total += w
			}
			got := float64(raster.Get(dst.Pix, i, dst.Bytes))
			want := min(max(sum/total, 0), float64(white))
			if !(math.Abs(got-want) <= .5+float64(white)/4096) {
				t.Fatalf("round %d, %v to %v: sample %d is %.0f, want %.1f", round, src.Size, dst.Size, i, got, want)
			}
		}
	}
}

func TestFlatColoursSurviveAnyRatio(t *testing.T) {
	for _, kind := range kinds {
		for _, pattern := range [][]byte{{255, 255, 255, 255, 255, 255, 255, 255}, {200, 1, 254, 1, 77, 255, 0, 1}} {
			pixel := pattern[:kind.PixelBytes()]
			for from, to := range map[image.Point]image.Point{
				{1, 1}: {1, 1}, {31, 17}: {30, 9}, {50_000, 2}: {3, 1}, {2, 50_000}: {2, 1},
			} {
				src := kind.Blank(from)
				copy(src.Pix, bytes.Repeat(pixel, from.X*from.Y))
				if got := reduced(t, src, to, false).Pix; !bytes.Equal(got, bytes.Repeat(pixel, to.X*to.Y)) {
					t.Errorf("%v from %v to %v starts with %v", pixel, from, to, got[:len(pixel)])
				}
			}
		}
	}
}
