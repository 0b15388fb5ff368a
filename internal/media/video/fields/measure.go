package fields

import (
	"encoding/binary"
	"image"
	"math"

	"twofold/internal/pixels/frame"
)

// A frame and the one before it have four fields, which can be woven into a picture in four ways.
const (
	weaveOld       = iota // the frame before, as it is
	weaveNew              // this frame, as it is
	weaveNewTop           // this frame's top field, with the old bottom field
	weaveNewBottom        // this frame's bottom field, with the old top field
	weaves
)

const (
	// maxColumns bounds the work on a wide frame. A comb is as visible in some of its columns as in all.
	maxColumns = 192
	// minRows is the height below which a frame says nothing.
	minRows = 16
	// noise is the change, in halves of an 8-bit level, that grain and compression make by themselves.
	noise = 6
	// floorPerSample is added to every sum of squares, so that a few stray samples make no large ratio. minFloor does
	// the same for tiny frames.
	floorPerSample = 0.08
	minFloor       = 400
	// apartFloors keeps Evidence.Apart to strong motion. MPEG-2's rounding makes faint combs of its own.
	apartFloors = 200
	// strayTeeth is the change for each tooth that fine texture makes by chance.
	strayTeeth = 50
)

// Evidence is what one frame shows, beside the one before it. The figures are zero where nothing moves.
type Evidence struct {
	// Comb is how much more combed each weave is than their mean, as a share of that mean. Fine lines and grain add the
	// same to all four.
	Comb [weaves]float32
	// Teeth is the same for combs of five rows or more. It misses slow motion, but edges and single lines that move up
	// or down do not mislead it.
	Teeth [weaves]float32
	// Repeat is the logarithm of the bottom field's change over the top field's. It is large if the top is a repeat.
	Repeat float32
	// Apart is the logarithm of how much more the change differs from row to row than from row to row within a field.
	// It shows fields of two moments where motion is so fast that all four weaves are equally bad.
	Apart float32
	// Marked is what the file says. It only tips the balance.
	Marked Scan
}

// Meter measures one frame after another. The zero value is ready.
type Meter struct {
	size     image.Point
	old, now []int32 // some columns of luma, in 8 bits, row after row
}

// Measure compares a YCbCr frame with the last one that it was given.
func (m *Meter) Measure(f frame.Frame, marked Scan) Evidence {
	e := Evidence{Marked: marked}
	m.old, m.now = m.now, sampleColumns(m.old[:0], f)
	if f.Size != m.size || f.Size.Y < minRows {
		m.size = f.Size
		return e
	}
	sums := compare(m.old, m.now, len(m.now)/f.Size.Y)
	floor := max(int64(floorPerSample*float64(len(m.now))), minFloor)
	e.Comb = contrast(sums.comb, floor)
	e.Teeth = contrast(sums.teeth, floor+(sums.change[0]+sums.change[1])/strayTeeth)
	e.Repeat = logRatio(sums.change[1]+floor, sums.change[0]+floor)
	e.Apart = logRatio(sums.acrossFields+apartFloors*floor, sums.withinFields+apartFloors*floor)
	return e
}

func logRatio(a, b int64) float32 { return float32(math.Log(float64(a) / float64(b))) }

func contrast(sums [weaves]int64, floor int64) (shares [weaves]float32) {
	mean := (sums[0] + sums[1] + sums[2] + sums[3]) / weaves
	for i, sum := range sums {
		shares[i] = float32(sum-mean) / float32(mean+floor)
	}
	return shares
}

func sampleColumns(samples []int32, f frame.Frame) []int32 {
	step := (f.Size.X + maxColumns - 1) / maxColumns
	for y := range f.Size.Y {
		row := f.Row(0, y)
		for x := 0; x < f.Size.X; x += step {
			if f.Format.Depth == 8 {
				samples = append(samples, int32(row[x]))
			} else {
				samples = append(samples, int32(binary.LittleEndian.Uint16(row[2*x:])>>(f.Format.Depth-8)))
			}
		}
	}
	return samples
}

// sums holds sums of squares.
type sums struct {
	comb   [weaves]int64 // of the difference between a row and the mean of its neighbours
	teeth  [weaves]int64 // of zigzag
	change [2]int64      // of the top and the bottom field
	// Of the difference between a row's change and the mean of those one row away, and two rows away.
	acrossFields, withinFields int64
}

// compare looks only at places that have changed, so that a small moving thing is not lost among fine lines that stand
// still.
func compare(old, now []int32, width int) (s sums) {
	square := func(v int32) int64 { return int64(v) * int64(v) }
	// add takes row i and its field from one frame, and the rows between from another.
	add := func(weave int, own, other []int32, i int) {
		s.comb[weave] += square(2*own[i] - other[i-width] - other[i+width])
		s.teeth[weave] += square(2 * zigzag(own[i-2*width], other[i-width], own[i], other[i+width], own[i+2*width]))
	}
	for y := 2; y < len(now)/width-2; y++ {
		field := y % 2
		for i := y * width; i < (y+1)*width; i++ {
			change := func(rows int) int32 { return now[i+rows*width] - old[i+rows*width] }
			row, neighbours := 2*change(0), change(-1)+change(1)
			if max(square(row), square(neighbours)) <= noise*noise {
				continue
			}
			s.change[field] += square(row)
			s.change[1-field] += square(neighbours)
			s.acrossFields += square(row - neighbours)
			s.withinFields += square(row - change(-2) - change(2))
			add(weaveOld, old, old, i)
			add(weaveNew, now, now, i)
			add(weaveNewTop+field, now, old, i)
			add(weaveNewBottom-field, old, now, i)
		}
	}
	return s
}

// zigzag returns the smallest step between five samples that go up and down in turn, and else zero.
func zigzag(a, b, c, d, e int32) int32 {
	return max(min(a-b, c-b, c-d, e-d), min(b-a, b-c, d-c, d-e), 0)
}
