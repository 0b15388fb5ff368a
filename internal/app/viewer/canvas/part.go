package canvas

import (
	"image"

	"twofold/internal/pixels/frame"
	"twofold/internal/vulkan/vk"
)

// lumaWeights are the shares of red and of blue.
var lumaWeights = map[frame.Matrix][2]float64{
	frame.BT601:  {0.299, 0.114},
	frame.BT709:  {0.2126, 0.0722},
	frame.BT2020: {0.2627, 0.0593},
}

// push fills the push constants of view_convert.comp.
func (part Part) push(pictureWidth int) *vk.Push {
	f, whole := part.Format, image.Rectangle{Max: part.Size}
	kind := (f.Depth - 1) / 8
	if f.Layout != frame.RGBA {
		kind += 2
	}
	chroma := f.PlaneRect(1, whole).Size()
	stride := func(width int) int { return (width*f.PixelBytes() + 3) &^ 3 }
	blue := part.Offset + stride(part.Size.X)*part.Size.Y
	opaque := 0xff << 24
	if part.Alpha {
		opaque = 0
	}
	scaleX, shiftX := chromaPlace(f.Layout >= frame.YCbCr422, f.Siting == frame.Center)
	scaleY, shiftY := chromaPlace(f.Layout == frame.YCbCr420, f.Siting != frame.TopLeft)
	black, lumaSpan, chromaSpan := sampleRange(f)
	weights := lumaWeights[f.Matrix]

	var p push
	p.points(part.From.Min, part.From.Size(), part.To)
	p.ints(pictureWidth, kind, stride(part.Size.X), stride(chroma.X))
	p.points(chroma)
	p.floats(scaleX, scaleY, shiftX, shiftY)
	p.ints(part.Offset, blue, blue+stride(chroma.X)*chroma.Y, opaque)
	p.floats(1/lumaSpan, -black/lumaSpan, 1/chromaSpan, -float64(int(1)<<(f.Depth-1))/chromaSpan)
	p.floats(weights[:]...)
	return &p.words
}

// chromaPlace maps a pixel's coordinate to one among the chroma samples.
func chromaPlace(halved, between bool) (scale, shift float64) {
	switch {
	case !halved:
		return 1, 0
	case between:
		return 0.5, -0.25
	}
	return 0.5, 0
}

func sampleRange(f frame.Format) (black, lumaSpan, chromaSpan float64) {
	unit := float64(int(1) << (f.Depth - 8))
	if f.FullRange {
		return 0, 256*unit - 1, 256*unit - 1
	}
	return 16 * unit, 219 * unit, 224 * unit
}
