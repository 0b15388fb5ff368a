package vp8l

import (
	"math/bits"

	"twofold/internal/pixels/raster"
)

// symbolSink takes what is left of the pixels after prediction.
type symbolSink interface {
	// pixel takes its samples in the order of their codes.
	pixel([4]byte)
	// run repeats the last pixel. Its length is a symbol of the green code and some extra bits.
	run(symbol int, extra codeword)
}

const (
	shortestRun = 4 // a shorter one costs more than its pixels
	longestRun  = 4096
)

// walkResiduals gives rows top to bottom to a sink.
func walkResiduals(r raster.Raster, top, bottom int, to symbolSink) {
	above := make([][4]byte, r.Size.X)
	row := make([][4]byte, r.Size.X)
	residuals := make([][4]byte, r.Size.X)
	if top > 0 {
		subtractGreen(row, r.Row(top-1))
	}
	for y := top; y < bottom; y++ {
		above, row = row, above
		subtractGreen(row, r.Row(y))
		predict(residuals, row, above, y == 0)
		for x := 0; x < len(row); {
			n := 0
			for x > 0 && x+n < len(row) && n < longestRun && residuals[x+n] == residuals[x-1] {
				n++
			}
			if n < shortestRun {
				to.pixel(residuals[x])
				x++
			} else {
				to.run(runSymbol(n))
				x += n
			}
		}
	}
}

// runSymbol splits a length, less one, into its top two bits and the extra ones below. The symbol gives the top bits
// and the number of the others.
func runSymbol(length int) (symbol int, extra codeword) {
	count := bits.Len(uint(length-1)) - 2
	top, rest := (length-1)>>count, (length-1)&(1<<count-1)
	return firstRunSymbol + 2*count + top, codeword{uint32(rest), count}
}

func subtractGreen(row [][4]byte, rgba []byte) {
	for x := range row {
		p := rgba[4*x:][:4]
		row[x] = [4]byte{greenCode: p[1], redCode: p[0] - p[1], blueCode: p[2] - p[1], alphaCode: p[3]}
	}
}

// predict subtracts left + above - corner, clamped. In the first row, above is all zero.
func predict(residuals, row, above [][4]byte, first bool) {
	for c := range 4 {
		residuals[0][c] = row[0][c] - above[0][c]
	}
	if first { // the first pixel is predicted as opaque black
		residuals[0][alphaCode] -= 0xff
	}
	for x := 1; x < len(row); x++ {
		for c := range 4 {
			gradient := int(row[x-1][c]) + int(above[x][c]) - int(above[x-1][c])
			residuals[x][c] = row[x][c] - byte(min(max(gradient, 0), 0xff))
		}
	}
}
