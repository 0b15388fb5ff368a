package temporal

import (
	"encoding/binary"
	"math"
)

// Prepare turns the input pixel at (x, y) into integers, and stores them on the other side of the mirror. Outside the
// debug view it allocates nothing, and is quick enough to serve the CPU's back end too.
func (f *Frame) Prepare(x, y int) {
	verdict := 0
	if f.Debug && x%tileSide == 0 && y%tileSide == 0 {
		verdict = f.judge(x, y)
	}
	toX, toY := f.across(x, y, f.size)
	f.samples.store(toX, toY, f.colourAt(x, y), verdict)
	f.surfaces.store(toX, toY, f.surfaceAt(x, y).mirrored(f.Mirror))
}

func (f *Frame) surfaceAt(x, y int) surface {
	motion := f.motion.cell(x, y)
	return surface{depthOf(f.depth.cell(x, y)), motionOf(motion), motionOf(motion[4:])}
}

func (f *Frame) colourAt(x, y int) colour {
	plane := f.input.Planes[0]
	bytes := plane.Pix[y*plane.Stride+x*f.input.Format.Depth/2:]
	var rgb [3]int
	for i := range rgb {
		if f.input.Format.Depth == 16 {
			rgb[i] = int(binary.BigEndian.Uint16(bytes[2*i:])) >> 1
		} else {
			rgb[i] = int(bytes[i]) * 257 >> 1
		}
	}
	r, g, b := rgb[0], rgb[1], rgb[2]
	return colour{(r + 2*g + b) >> 2, (r - b) >> 1, (2*g - r - b) >> 2}
}

// depthOf uses a float's bits as its logarithm. Zero, and whatever is not finite, is as far away as can be.
func depthOf(float []byte) int {
	const infinite, leastNormal = 0x7f800000, 0x00800000
	bits := binary.LittleEndian.Uint32(float) &^ (1 << 31)
	if bits < leastNormal || bits > infinite {
		bits = infinite
	}
	return int(bits >> 11)
}

func motionOf(float []byte) int {
	length := steps(math.Float32frombits(binary.LittleEndian.Uint32(float)))
	if math.Abs(length) < wild { // false for NaN
		return round(length)
	}
	return wild
}
