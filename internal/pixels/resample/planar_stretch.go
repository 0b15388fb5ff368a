package resample

// A stretch takes the place of a last doubling by the network of which little would be kept. It comes nearest to that
// with a kernel that sharpens a little, and with most of its overshoot taken back.
const (
	stretchTaps = 8
	nearTap     = stretchTaps/2 - 1 // the output sample lies between this input and the next
)

// stretchKernel is 1.06 L(x) - 0.03 (L(x-1) + L(x+1)) in 4096ths, for x from 0 to 4 in quarters. L is Lanczos's kernel
// of four lobes. A table gives the same weights on every machine, which a sine need not.
var stretchKernel = [...]int64{
	4342, 3868, 2638, 1130, -123, -779, -806, -437, 0, 262, 282, 149, 0, -72, -62, -21, 0,
}

// stretchWeight interpolates the table at a distance in units of 2^-16 samples.
func stretchWeight(distance int64) (weight int64) {
	const one = 1 << 16
	place := 4 * distance
	for i := place/one - 1; i <= place/one+2; i++ {
		if entry := max(i, -i); entry < int64(len(stretchKernel)) {
			weight += stretchKernel[entry] * catmullRom(max(place-i*one, i*one-place))
		}
	}
	return weight
}

// stretchFilterAt is filterAt for an axis that grows.
func (l lattice) stretchFilterAt(i, from, to int, wrap bool) filter {
	// Positions count in units of 1/(2*to) input pixels, in which every centre is whole.
	centre := l.place(i) * from
	spacing := 2 * l.step * to // of the input samples
	before := (centre-l.place(0)*to+spacing)/spacing - 1
	n := l.count(from)

	f := filter{make([]int32, stretchTaps), make([]int32, stretchTaps)}
	var weights [stretchTaps]int64
	var total int64
	for k := range weights {
		j := before - nearTap + k
		f.inputs[k] = inside(j, n, wrap)
		distance := max(l.place(j)*to-centre, centre-l.place(j)*to)
		weights[k] = stretchWeight(int64(distance) << 16 / int64(spacing))
		total += weights[k]
	}
	// The tap beside the centre takes what rounding leaves, so that a flat area keeps its value.
	rest := int32(1 << weightBits)
	for k, weight := range weights {
		f.weights[k] = int32(weight << weightBits / total)
		rest -= f.weights[k]
	}
	f.weights[nearTap] += rest
	return f
}

// stretchAt applies a filter of stretchFilterAt along a row. It is written out, since a loop takes twice as long.
func stretchAt(f *filter, row []int32, leeway int64) int64 {
	in, w := (*[stretchTaps]int32)(f.inputs), (*[stretchTaps]int32)(f.weights)
	left, right := int64(row[in[nearTap]]), int64(row[in[nearTap+1]])
	sum := int64(w[0])*int64(row[in[0]]) + int64(w[1])*int64(row[in[1]]) + int64(w[2])*int64(row[in[2]]) +
		int64(w[3])*left + int64(w[4])*right +
		int64(w[5])*int64(row[in[5]]) + int64(w[6])*int64(row[in[6]]) + int64(w[7])*int64(row[in[7]])
	return damp(sum, left, right, leeway)
}

// damp takes back seven eighths of what a weighted sum lies outside the range of the two samples beside it. The leeway
// spares the gentle peaks of a soft picture.
func damp(sum, a, b, leeway int64) int64 {
	within := min(max(sum, (min(a, b)-leeway)<<weightBits), (max(a, b)+leeway)<<weightBits)
	return within + (sum-within)>>3
}
