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

// trialReach is how far around a pixel the samples count.
const trialReach = 3

// judge returns the verdict on an input pixel. It works without the mirror.
func (f *Frame) judge(x, y int, own surface) (verdict int) {
	// Another trial must save a third of the misfit, and a level for each sample.
	const samples = (2*trialReach + 1) * (2*trialReach + 1)
	best := f.misfit(x, y, own, trials[0])*2/3 - samples*level
	for i := 1; i < len(trials); i++ {
		if misfit := f.misfit(x, y, own, trials[i]); misfit < best {
			best = misfit
			verdict = i
		}
	}
	return verdict
}

// misfit returns how far the samples around a pixel are from history in luma, if a trial's signs are the right ones.
func (f *Frame) misfit(x, y int, own surface, t trial) (total int) {
	lumas := f.history.lumas
	lumas.mirror = mirror{}
	old := plane(func(x, y int) int { return lumas.get(x, y, 0) })
	shiftX := pixel/2 + t.jitterX*f.jitter[0] + t.motionX*own.x
	shiftY := pixel/2 + t.jitterY*f.jitter[1] + t.motionY*own.y
	for dy := -trialReach; dy <= trialReach; dy++ {
		for dx := -trialReach; dx <= trialReach; dx++ {
			column := clamp(x+dx, 0, f.size.X-1)
			row := clamp(y+dy, 0, f.size.Y-1)
			expected := old.resampled(linear, 2*pixel*column+shiftX, 2*pixel*row+shiftY)
			total += abs(f.colourAt(column, row)[luma] - expected)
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
