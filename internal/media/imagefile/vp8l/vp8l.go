// Package vp8l writes the lossless WebP bitstream of RFC 9649, section 3, in a plain form that suits enlarged pictures:
// one predictor, runs, and one set of Huffman codes. It needs little memory beside its result, where libwebp needs over
// 100 bytes a pixel.
package vp8l

import (
	"sync"

	"twofold/internal/pixels/raster"
)

// The five codes of an image. The first also holds the lengths of runs.
const (
	greenCode = iota
	redCode
	blueCode
	alphaCode
	distanceCode
	codeCount
)

const (
	firstRunSymbol = 256 // of the green code
	mostSymbols    = firstRunSymbol + 24
	leftDistance   = 1 // the symbol for "from the pixel to the left"

	// stripBytes is about how much one core compresses at a time.
	stripBytes = 512 << 10
)

var alphabetSizes = [codeCount]int{mostSymbols, 256, 256, 256, 40}

type (
	symbolCounts [codeCount][mostSymbols]int
	symbolCodes  [codeCount][]codeword
)

// Encode returns the data of a VP8L chunk for a raster of four 8-bit channels.
func Encode(r raster.Raster, hasAlpha bool) []byte {
	const signature, version = 0x2f, 0
	var w bitWriter
	w.write(signature, 8)
	w.write(uint32(r.Size.X-1), 14)
	w.write(uint32(r.Size.Y-1), 14)
	w.flag(hasAlpha)
	w.write(version, 3)
	return encodePixels(&w, r)
}

// EncodeAlpha returns the alpha of such a raster as a lossy WebP stores it: as the green of an image without a header.
func EncodeAlpha(r raster.Raster) []byte {
	grey := r.Clone()
	grey.Change(func(p raster.Pixel) raster.Pixel {
		alpha := p[raster.Alpha]
		return raster.Pixel{alpha, alpha, alpha, raster.Full}
	})
	return encodePixels(&bitWriter{}, grey)
}

// encodePixels goes over the pixels twice: to count the symbols, and then to write them in the codes that suit them.
func encodePixels(w *bitWriter, r raster.Raster) []byte {
	writeTransforms(w)
	w.flag(false) // no colour cache
	w.flag(false) // one set of codes

	height := max(1, stripBytes/len(r.Row(0)))
	strips := (r.Size.Y + height - 1) / height
	walk := func(strip int, to symbolSink) { walkResiduals(r, strip*height, min((strip+1)*height, r.Size.Y), to) }

	var total symbolCounts
	var adding sync.Mutex
	raster.EachRow(strips, func(strip int) {
		var counts symbolCounts
		walk(strip, &counts)
		adding.Lock()
		defer adding.Unlock()
		total.add(&counts)
	})
	codes := total.describe(w)
	w.data = append(make([]byte, 0, len(w.data)+total.bytesAtMost(codes)), w.data...)

	const together = 32 // strips, which wait in memory until it is their turn
	for first := 0; first < strips; first += together {
		parts := make([]bitWriter, min(together, strips-first))
		raster.EachRow(len(parts), func(i int) { walk(first+i, symbolWriter{&parts[i], &codes}) })
		for i := range parts {
			w.join(&parts[i])
		}
	}
	return w.finish()
}

// writeTransforms says that green is subtracted from red and blue, and that every pixel is then predicted alike.
func writeTransforms(w *bitWriter) {
	const predictor, subtractGreen, largestBlocks, clampedGradient = 0, 2, 7, 12
	w.flag(true)
	w.write(subtractGreen, 2)

	w.flag(true)
	w.write(predictor, 2)
	w.write(largestBlocks, 3)
	w.flag(false)          // the image of the blocks' modes has no colour cache,
	var modes symbolCounts // and only one value, so its pixels take no bits
	modes[greenCode][clampedGradient] = 1
	modes.describe(w)

	w.flag(false) // no more
}

// symbolWriter is the symbolSink that writes.
type symbolWriter struct {
	*bitWriter
	codes *symbolCodes
}

func (w symbolWriter) pixel(p [4]byte) {
	for i, symbol := range p {
		w.put(w.codes[i][symbol])
	}
}

func (w symbolWriter) run(symbol int, extra codeword) {
	w.put(w.codes[greenCode][symbol])
	w.put(extra) // the only distance takes no bits
}

func (c *symbolCounts) pixel(p [4]byte) {
	for i, symbol := range p {
		c[i][symbol]++
	}
}

func (c *symbolCounts) run(symbol int, _ codeword) {
	c[greenCode][symbol]++
	c[distanceCode][leftDistance]++
}

func (c *symbolCounts) add(other *symbolCounts) {
	for i := range other {
		for symbol, count := range other[i] {
			c[i][symbol] += count
		}
	}
}

func (c *symbolCounts) bytesAtMost(codes symbolCodes) int {
	const mostExtraBits, pendingBits = 10, 64
	total := pendingBits + mostExtraBits*c[distanceCode][leftDistance]
	for i, code := range codes {
		for symbol, word := range code {
			total += c[i][symbol] * word.length
		}
	}
	return total / 8
}

// describe makes the codes for these counts and writes their lengths, which have a code of their own.
func (c *symbolCounts) describe(w *bitWriter) (codes symbolCodes) {
	const longestCode, longestInnerCode = 15, 7
	order := []int{17, 18, 0, 1, 2, 3, 4, 5, 16, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15} // of the inner code's lengths
	for i, size := range alphabetSizes {
		lengths := codeLengths(c[i][:size], longestCode)
		counts := make([]int, len(order))
		for _, length := range lengths {
			counts[length]++
		}
		inner := codeLengths(counts, longestInnerCode)
		w.flag(false) // not the short form
		w.write(uint32(len(order)-4), 4)
		for _, symbol := range order {
			w.write(uint32(inner[symbol]), 3)
		}
		w.flag(false) // every symbol's length follows
		innerCode := canonicalCode(inner)
		for _, length := range lengths {
			w.put(innerCode[length])
		}
		codes[i] = canonicalCode(lengths)
	}
	return codes
}
