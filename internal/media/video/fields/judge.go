package fields

import (
	"math"
	"slices"
)

// What it costs to leave a rhythm, in clear frames.
const (
	editCost   = 3 // to another place in telecine's, as at a cut that was made on video
	changeCost = 4 // to another scan
)

// Judge finds the scans that explain a run of frames best, with as few changes as the evidence allows. Frames in which
// nothing moves therefore go with their neighbours. This is Viterbi's algorithm.
type Judge struct {
	choice Choice
	scores []float64 // of the best way to each state, up to the last frame
	before [][]uint8 // for each frame that has not been taken, and each state, the state before on that way
}

// NewJudge returns a judge that has seen no frame.
func NewJudge(choice Choice) *Judge { return &Judge{choice: choice} }

// Add takes the next frame's evidence.
func (j *Judge) Add(e Evidence) {
	scores, before := make([]float64, len(states)), make([]uint8, len(states))
	for i, s := range states {
		switch {
		case !j.choice.allows(s.scan):
			scores[i] = math.Inf(-1)
		case j.scores != nil:
			scores[i], before[i] = j.bestWayTo(s)
		case s.scan.Kind != Progressive:
			scores[i] = -doubtOf(e).opening
		}
		scores[i] += s.fit(e)
	}
	j.scores = scores
	j.before = append(j.before, before)
}

func (j *Judge) bestWayTo(s state) (best float64, before uint8) {
	best = math.Inf(-1)
	for from, score := range j.scores {
		switch {
		case from == s.follows:
		case states[from].scan == s.scan:
			score -= editCost
		default:
			score -= changeCost
		}
		if score > best {
			best, before = score, uint8(from)
		}
	}
	return best, before
}

// Take returns the scans of the n oldest frames that have not been taken, in the light of all that have been added.
// There must be at least one.
func (j *Judge) Take(n int) []Scan {
	scans := make([]Scan, len(j.before))
	at := slices.Index(j.scores, slices.Max(j.scores))
	for i := len(scans) - 1; i >= 0; i-- {
		scans[i] = states[at].scan
		at = int(j.before[i][at])
	}
	j.before = j.before[n:]
	return scans[:n]
}
