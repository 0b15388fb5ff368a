package temporal

// The debug view tries other signs for the jitter and the motion. Where one of them explains the samples clearly better
// than the given ones do, it tints the picture. It changes nothing in history.

// trial is a choice of signs, and its tint in 8-bit red, green and blue.
type trial struct {
	jitterX, jitterY, motionX, motionY int
	tint                               [3]int
}

// A verdict is an index of trials.
var trials = [...]trial{
	{1, 1, 1, 1, [3]int{0, 0, 0}},
	{-1, 1, 1, 1, [3]int{160, 0, 0}},
	{1, -1, 1, 1, [3]int{160, 160, 0}},
	{-1, -1, 1, 1, [3]int{160, 80, 0}},
	{1, 1, -1, 1, [3]int{0, 0, 160}},
	{1, 1, 1, -1, [3]int{0, 160, 160}},
	{1, 1, -1, -1, [3]int{110, 0, 160}},
}

// A verdict is for a tile of input pixels, and is stored with the first of them. It goes by the tile and a margin.
const (
	tileSide  = 8
	margin    = 2
	trialSide = tileSide + 2*margin
)

// verdictAt returns the verdict on an input pixel that is seen in the mirror.
func (f *Frame) verdictAt(x, y int) int {
	x, y = f.across(x, y, f.size)
	x, y = f.across(x-x%tileSide, y-y%tileSide, f.size)
	return f.samples.get(x, y, verdictOfSample)
}

// judge returns the verdict on the tile that starts at an input pixel. It works without the mirror.
func (f *Frame) judge(x, y int) (verdict int) {
	// Another trial must save a sixteenth of the misfit, and a quarter of a level for each sample.
	best := f.misfit(x, y, trials[0])*15/16 - trialSide*trialSide*level/4
	for i := 1; i < len(trials); i++ {
		if misfit := f.misfit(x, y, trials[i]); misfit < best {
			best = misfit
			verdict = i
		}
	}
	return verdict
}

// misfit returns how far a tile's samples are from history in luma, if a trial's signs are the right ones.
func (f *Frame) misfit(left, top int, t trial) (total int) {
	lumas := f.history.lumas
	lumas.mirror = mirror{}
	// A wrong jitter swaps the output pixels of an input pixel, and a history that is swapped so fits it well. So only
	// their mean counts here.
	old := plane(func(x, y int) int {
		total := 0
		for number := range 4 {
			column, row := outputPixel(x, y, number)
			total += lumas.get(column, row, 0)
		}
		return total >> 2
	})
	for i := range trialSide * trialSide {
		x := clamp(left-margin+i%trialSide, 0, f.size.X-1)
		y := clamp(top-margin+i/trialSide, 0, f.size.Y-1)
		own := f.surfaceAt(x, y)
		fromX := pixel*x + (t.jitterX*f.jitter[0]+t.motionX*own.x)>>1
		fromY := pixel*y + (t.jitterY*f.jitter[1]+t.motionY*own.y)>>1
		if f.hasHistory(x, y, own) {
			total += abs(f.colourAt(x, y)[luma] - old.resampled(linear, fromX, fromY))
		}
	}
	return total
}

// tinted returns an output pixel of the debug view: a dim grey picture, plus the verdict's tint.
func tinted(c colour, verdict int) (rgb [3]int) {
	for i, tint := range trials[verdict].tint {
		rgb[i] = c[luma]*3>>3 + tint*level
	}
	return rgb
}
