package fields

import "math"

// A rhythm spells out which moment each field shows, the first field of each frame first. It begins with the frame
// before its cycle.
var rhythms = []struct {
	kind   Kind
	frames []string
}{
	{Progressive, []string{"AA", "BB"}},
	{Interlaced, []string{"AB", "CD"}},
	{Shifted, []string{"AB", "BC"}},
	{Telecined, []string{"AA", "BB", "CC", "CD", "DE", "EE"}}, // 2:3, as on discs and in broadcasts
	{Telecined, []string{"AA", "BB", "CC", "CD", "DD", "EE"}}, // 2:3:3:2, as from camcorders
}

// combByDistance is how combed two fields are that lie so many moments apart. In steady motion it would go by the
// square, and in wild motion it would not grow at all.
var combByDistance = [...]float64{0, 1, 3, 6}

// The weights of the evidence. A clear frame is worth about 1.
const (
	// faintContrast is the length of Evidence.Comb or Teeth up to which it does not count, and clearContrast that from
	// which it counts in full.
	faintContrast = 0.05
	clearContrast = 0.8
	// clearRepeat is the Evidence.Repeat that counts in full, and repeatWeight what it is then worth.
	clearRepeat  = 2
	repeatWeight = 0.5
	// dueRepeat is the share of clearRepeat that a moving frame must show where telecine has a repeat.
	dueRepeat = 0.4
	// shiftedDoubt is a share of a frame's weight. Shifted and interlaced frames look much alike, and to take the one
	// for the other leaves a comb, while the reverse does little harm.
	shiftedDoubt = 0.15
	// The same for Evidence.Apart, which counts only as far as the weaves say nothing.
	faintApart  = 0.3
	clearApart  = 0.8
	apartWeight = 0.5
	// newlyCombed is the growth in teeth at which a frame counts as combed although it weaves even worse with the frame
	// before it, as after a cut.
	newlyCombed = 4
	// tieBreak lets frames without any evidence stay whole, or else have the field order that the file states.
	tieBreak = 0.001
)

// doubt is what speaks against touching frames. There is more of it if the file says that they are progressive.
type doubt struct {
	opening float64 // is held against the first frame
	moving  float64 // against every frame that shows anything, so that a faint bias does not add up
	share   float64 // of every frame's weight
}

func doubtOf(e Evidence) doubt {
	if e.Marked.Kind == Progressive {
		return doubt{opening: 1.5, moving: 0.03, share: 0.1}
	}
	return doubt{opening: 0.5, moving: 0.015, share: 0.03}
}

// state is a place in a rhythm, with what a frame there looks like beside the one before it.
type state struct {
	scan    Scan
	follows int     // the state of the frame before, if the rhythm goes on
	comb    vector  // of length 1
	whole   bool    // both fields show one moment
	repeat  float64 // 1 if the top field is a repeat, and -1 if the bottom one is
}

var states = listStates()

func listStates() (list []state) {
	for _, bottomFirst := range []bool{false, true} {
		for _, rhythm := range rhythms {
			if rhythm.kind == Progressive && bottomFirst {
				continue
			}
			first, cycle := len(list), len(rhythm.frames)-1
			for i := range cycle {
				s := stateOf(Scan{rhythm.kind, bottomFirst}, rhythm.frames[i], rhythm.frames[i+1])
				s.follows = first + (i+cycle-1)%cycle
				list = append(list, s)
			}
		}
	}
	return list
}

func stateOf(scan Scan, old, now string) state {
	top, bottom := 0, 1
	if scan.BottomFirst {
		top, bottom = 1, 0
	}
	combOf := func(a, b byte) float64 { return combByDistance[max(a, b)-min(a, b)] }
	comb := vector{
		weaveOld:       combOf(old[top], old[bottom]),
		weaveNew:       combOf(now[top], now[bottom]),
		weaveNewTop:    combOf(now[top], old[bottom]),
		weaveNewBottom: combOf(old[top], now[bottom]),
	}
	mean := (comb[0] + comb[1] + comb[2] + comb[3]) / weaves
	comb = comb.minus(vector{mean, mean, mean, mean})

	s := state{scan: scan, comb: comb.times(1 / comb.length()), whole: now[top] == now[bottom]}
	if old[top] == now[top] {
		s.repeat = 1
	} else if old[bottom] == now[bottom] {
		s.repeat = -1
	}
	return s
}

// fit says how well a frame suits the state.
func (s state) fit(e Evidence) float64 {
	combScore, weight := s.likeness(e.Comb)
	teethScore, _ := s.likeness(e.Teeth)
	score := (combScore + teethScore) / 2
	if s.whole && 1+e.Teeth[weaveNew] > newlyCombed*(1+e.Teeth[weaveOld]) {
		score = min(score, -weight/2)
	}
	if s.scan.Kind == Interlaced {
		score += apartWeight * (1 - weight) * min(max(float64(e.Apart)-faintApart, 0)/(clearApart-faintApart), 1)
	}
	if s.scan.Kind == Progressive {
		return score + tieBreak
	}
	doubt := doubtOf(e)
	score -= doubt.share*weight + doubt.moving*min(weight/faintContrast, 1)
	if s.scan.BottomFirst == e.Marked.BottomFirst {
		score += tieBreak / 2
	}
	repeat := min(max(float64(e.Repeat)/clearRepeat, -1), 1)
	switch {
	case s.repeat != 0:
		score += repeatWeight * (repeat*s.repeat - dueRepeat*weight)
	case s.scan.Kind == Telecined:
		score -= repeatWeight * math.Abs(repeat)
	case s.scan.Kind == Shifted:
		score -= shiftedDoubt * weight
	}
	return score
}

// likeness compares the weaves with those of the state. The weight runs from 0 to 1, and the score from minus the
// weight to the weight.
func (s state) likeness(contrast [weaves]float32) (score, weight float64) {
	seen := vector{float64(contrast[0]), float64(contrast[1]), float64(contrast[2]), float64(contrast[3])}
	weight = min(max(seen.length()-faintContrast, 0)/(clearContrast-faintContrast), 1)
	direction := seen.times(1 / max(seen.length(), faintContrast))
	distance := direction.minus(s.comb).length()
	if s.comb[weaveNewTop] == s.comb[weaveNewBottom] { // two whole pictures
		// One that moves up or down by about a line weaves more smoothly with its neighbour than with itself.
		distance = min(distance, direction.minus(s.comb.times(-1)).length())
	}
	return weight * (1 - distance), weight
}

// vector holds a figure for each weave.
type vector [weaves]float64

func (v vector) minus(w vector) vector {
	return vector{v[0] - w[0], v[1] - w[1], v[2] - w[2], v[3] - w[3]}
}

func (v vector) times(k float64) vector { return vector{k * v[0], k * v[1], k * v[2], k * v[3]} }

func (v vector) length() float64 { return math.Sqrt(v[0]*v[0] + v[1]*v[1] + v[2]*v[2] + v[3]*v[3]) }
