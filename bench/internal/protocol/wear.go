package protocol

import (
	"image"
	"math"
	"math/rand/v2"
)

// withNoise returns a picture with Gaussian noise in each colour channel. One seed always gives the same noise.
func withNoise(src *image.NRGBA, deviation float64, seed uint64) *image.NRGBA {
	random := rand.New(rand.NewPCG(seed, 0))
	dst := Crop(src, src.Rect)
	for i, level := range dst.Pix {
		if i%4 != alpha {
			dst.Pix[i] = Level(float64(level) + deviation*random.NormFloat64())
		}
	}
	return dst
}

// blurred returns a picture after the Gaussian blur of image editors, such as Pillow's: three passes of a box. A true
// Gaussian of the same deviation leaves a little more detail, and scores 0.07 dB higher.
func blurred(src *image.NRGBA, deviation float64) *image.NRGBA {
	const passes = 3
	for range passes {
		src = resize(src, src.Rect.Size(), boxOfVariance(deviation*deviation/passes), asStored)
	}
	return src
}

// boxOfVariance returns the widest box of whole pixels within a variance, with a lighter tap at each end that makes up
// the rest.
func boxOfVariance(variance float64) filter {
	radius := math.Floor((math.Sqrt(12*variance+1) - 1) / 2)
	taps := 2*radius + 1
	missing := variance - radius*(radius+1)/3
	end := taps * missing / (2 * ((radius+1)*(radius+1) - variance))
	return filter{radius + 1, func(d float64) float64 {
		if d > radius {
			return end
		}
		return 1
	}}
}
