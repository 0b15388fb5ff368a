package protocol

import (
	"image"
	"math"
)

const (
	// Border is the pixels at each edge that no score counts.
	Border     = 2
	ssimWindow = 11 // Gaussian, with a deviation of 1.5
	// MinSide is the least width and height that can be scored.
	MinSide = 2*Border + ssimWindow + 1
	// perfect stands in for the infinite PSNR of equal pictures, which could be neither averaged nor written as JSON.
	perfect = 100
)

// Score says how close an upscaled picture is to the truth.
type Score struct {
	Luma float64 `json:"luma_db"`
	RGB  float64 `json:"rgb_db,omitempty"`
	SSIM float64 `json:"ssim,omitempty"` // of luma
}

// Compare scores a picture against a truth of the same size.
func Compare(got, truth *image.NRGBA) Score {
	inner := func(p *image.NRGBA) *image.NRGBA { return p.SubImage(p.Rect.Inset(Border)).(*image.NRGBA) }
	got, truth = inner(got), inner(truth)
	a, b := Luma(got), Luma(truth)
	var lumaSquares float64
	for i := range a {
		d := float64(a[i] - b[i])
		lumaSquares += d * d
	}
	var rgbSquares int64
	for y := range got.Rect.Dy() {
		want := Row(truth, y)
		for i, level := range Row(got, y) {
			d := int64(level) - int64(want[i]) // zero for alpha
			rgbSquares += d * d
		}
	}
	pixels := float64(len(a))
	return Score{
		Luma: PSNR(lumaSquares / pixels),
		RGB:  PSNR(float64(rgbSquares) / (3 * pixels)),
		SSIM: ssim(a, b, got.Rect.Dx()),
	}
}

// PSNR returns the decibels of a mean square error in 8-bit levels.
func PSNR(meanSquare float64) float64 { return min(10*math.Log10(255*255/meanSquare), perfect) }

// Luma returns BT.601 studio-range luma, unrounded, row after row.
func Luma(p *image.NRGBA) []float32 {
	luma := make([]float32, 0, p.Rect.Dx()*p.Rect.Dy())
	for y := range p.Rect.Dy() {
		for row := Row(p, y); len(row) >= 4; row = row[4:] {
			r, g, b := float32(row[0]), float32(row[1]), float32(row[2])
			luma = append(luma, 16+65.481/255*r+128.553/255*g+24.966/255*b)
		}
	}
	return luma
}

// moments are the local sums that SSIM needs.
type moments struct{ a, b, squares, product float64 }

func (m moments) plus(weight float64, o moments) moments {
	return moments{
		a:       m.a + weight*o.a,
		b:       m.b + weight*o.b,
		squares: m.squares + weight*o.squares,
		product: m.product + weight*o.product,
	}
}

// ssim is that of Wang et al. (2004), averaged over every window that lies inside the picture.
func ssim(a, b []float32, width int) float64 {
	const c1, c2 = 0.01 * 255 * 0.01 * 255, 0.03 * 255 * 0.03 * 255
	var weights [ssimWindow]float64
	var sum float64
	for i := range weights {
		weights[i] = math.Exp(-math.Pow(float64(i-ssimWindow/2)/1.5, 2) / 2)
		sum += weights[i]
	}
	for i := range weights {
		weights[i] /= sum
	}
	var total, windows float64
	columns := make([]moments, width)
	for top := 0; top+ssimWindow*width <= len(a); top += width {
		for x := range columns {
			var m moments
			for k, weight := range &weights {
				p, q := float64(a[top+k*width+x]), float64(b[top+k*width+x])
				m = m.plus(weight, moments{p, q, p*p + q*q, p * q})
			}
			columns[x] = m
		}
		for x := range width - ssimWindow + 1 {
			var m moments
			for k, column := range columns[x:][:ssimWindow] {
				m = m.plus(weights[k], column)
			}
			cross, power := m.a*m.b, m.a*m.a+m.b*m.b
			brightness := (2*cross + c1) / (power + c1)
			structure := (2*(m.product-cross) + c2) / (m.squares - power + c2)
			total += brightness * structure
			windows++
		}
	}
	return total / windows
}

// ColourShift returns the most that any channel's mean differs between two pictures, in 8-bit levels.
func ColourShift(a, b *image.NRGBA) float64 {
	p, q := channelMeans(a), channelMeans(b)
	return max(math.Abs(p[0]-q[0]), math.Abs(p[1]-q[1]), math.Abs(p[2]-q[2]))
}

func channelMeans(p *image.NRGBA) (means [4]float64) {
	var sums [4]int64
	for y := range p.Rect.Dy() {
		for i, level := range Row(p, y) {
			sums[i%4] += int64(level)
		}
	}
	for c, sum := range sums {
		means[c] = float64(sum) / float64(p.Rect.Dx()*p.Rect.Dy())
	}
	return means
}

// LumaError returns the luma of got less that of the truth, over the rectangle r of both.
func LumaError(got, truth *image.NRGBA, r image.Rectangle) []float32 {
	errs := Luma(got.SubImage(r).(*image.NRGBA))
	for i, want := range Luma(truth.SubImage(r).(*image.NRGBA)) {
		errs[i] -= want
	}
	return errs
}

// RMSChange returns the root mean square of how each value changes from one frame to the next.
func RMSChange(frames [][]float32) float64 {
	var squares float64
	for i := 1; i < len(frames); i++ {
		for k, value := range frames[i] {
			change := float64(value - frames[i-1][k])
			squares += change * change
		}
	}
	return math.Sqrt(squares / float64((len(frames)-1)*len(frames[0])))
}
