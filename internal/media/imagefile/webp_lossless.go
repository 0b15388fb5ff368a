package imagefile

import (
	"math/bits"
	"sync"
)

// This is the lossless WebP bitstream of RFC 9649, section 3, in a plain form that
// suits enlarged pictures: one predictor, runs, and one set of Huffman codes. It
// needs no memory beside its result, where libwebp needs over 100 bytes a pixel.

// The five codes of an image. The first also holds the lengths of runs.
const (
	greenCode = iota
	redCode
	blueCode
	alphaCode
	distanceCode
	codeCount
)

var alphabetSizes = [codeCount]int{256 + 24, 256, 256, 256, 40}

type (
	symbolCounts [codeCount][256 + 24]int
	symbolCodes  [codeCount][]codeword
)

const (
	longestRun   = 4096
	leftDistance = 1 // the symbol for "from the pixel to the left"
)

// compressWebP returns the bitstream of an 8-bit RGBA raster.
func compressWebP(r raster, alpha bool) []byte {
	const signature, predictor, subtractGreen, largestBlocks, clampedGradient = 0x2f, 0, 2, 7, 12
	var w bitWriter
	w.write(signature, 8)
	w.write(uint32(r.size.X-1)|uint32(r.size.Y-1)<<14, 28)
	if alpha {
		w.write(1, 4) // and version 0
	} else {
		w.write(0, 4)
	}
	w.write(1|subtractGreen<<1, 3)
	w.write(1|predictor<<1|largestBlocks<<3, 6)
	var modes symbolCounts // an image of one value, whose pixels take no bits
	modes[greenCode][clampedGradient] = 1
	w.write(0, 1) // no colour cache
	modes.describe(&w)
	w.write(0, 3) // no more transforms, no colour cache, one set of codes

	height := max(1, stripBytes/len(r.row(0)))
	strips := (r.size.Y + height - 1) / height
	walk := func(strip int, pixel func([4]byte), run func(symbol int, extra codeword)) {
		walkResiduals(r, strip*height, min((strip+1)*height, r.size.Y), pixel, run)
	}
	var total symbolCounts
	var adding sync.Mutex
	inParallel(strips, func(strip int) {
		var counts symbolCounts
		walk(strip, counts.pixel, counts.run)
		adding.Lock()
		defer adding.Unlock()
		total.add(&counts)
	})
	codes := total.describe(&w)
	w.data = append(make([]byte, 0, len(w.data)+total.bytesAtMost(codes)), w.data...)
	_ = inOrder(strips, func(strip int) *bitWriter {
		part := &bitWriter{}
		walk(strip, func(p [4]byte) {
			for i, symbol := range p {
				part.put(codes[i][symbol])
			}
		}, func(symbol int, extra codeword) {
			part.put(codes[greenCode][symbol])
			part.put(extra) // the only distance takes no bits
		})
		return part
	}, func(part *bitWriter) error { w.join(part); return nil })
	return w.finish()
}

// walkResiduals gives what is left of rows top to bottom after prediction: pixels
// in the order of their codes, and runs that repeat the last one.
func walkResiduals(r raster, top, bottom int, pixel func([4]byte), run func(symbol int, extra codeword)) {
	above, row, residuals := make([][4]byte, r.size.X), make([][4]byte, r.size.X), make([][4]byte, r.size.X)
	for y := max(top-1, 0); y < bottom; y++ {
		above, row = row, above
		for x, rest := 0, r.row(y); x < len(row); x, rest = x+1, rest[4:] {
			row[x] = [4]byte{rest[1], rest[0] - rest[1], rest[2] - rest[1], rest[3]}
		}
		if y < top {
			continue
		}
		predict(residuals, row, above, y == 0)
		for x := 0; x < len(row); {
			n := 0
			for x > 0 && x+n < len(row) && n < longestRun && residuals[x+n] == residuals[x-1] {
				n++
			}
			if n < 4 { // a short run costs more than its pixels
				pixel(residuals[x])
				x++
				continue
			}
			extra := bits.Len(uint(n-1)) - 2
			run(256+2*extra+(n-1)>>extra, codeword{uint32(n-1) & (1<<extra - 1), extra})
			x += n
		}
	}
}

// predict subtracts left + above - corner, clamped. In the first row, above is all zero.
func predict(residuals, row, above [][4]byte, first bool) {
	for c := range 4 {
		residuals[0][c] = row[0][c] - above[0][c]
	}
	if first {
		residuals[0][alphaCode] -= 0xff
	}
	for x := 1; x < len(row); x++ {
		for c := range 4 {
			residuals[x][c] = row[x][c] - byte(min(max(int(row[x-1][c])+int(above[x][c])-int(above[x-1][c]), 0), 0xff))
		}
	}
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
	const mostExtra, pending = 10, 64
	total := pending + mostExtra*c[distanceCode][leftDistance]
	for i, code := range codes {
		for symbol, word := range code {
			total += c[i][symbol] * word.length
		}
	}
	return total / 8
}

// describe makes the codes for these counts and writes their lengths, which have a code of their own.
func (c *symbolCounts) describe(w *bitWriter) (codes symbolCodes) {
	order := []int{17, 18, 0, 1, 2, 3, 4, 5, 16, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}
	for i, size := range alphabetSizes {
		lengths, counts := codeLengths(c[i][:size], 15), make([]int, len(order))
		for _, length := range lengths {
			counts[length]++
		}
		inner := codeLengths(counts, 7)
		w.write(uint32(len(order)-4)<<1, 5) // not the short form
		for _, symbol := range order {
			w.write(uint32(inner[symbol]), 3)
		}
		w.write(0, 1) // every symbol's length follows
		innerCode := canonicalCode(inner)
		for _, length := range lengths {
			w.put(innerCode[length])
		}
		codes[i] = canonicalCode(lengths)
	}
	return codes
}
