//go:build cgo

package staging

import (
	"image"
	"slices"
	"testing"
	"time"

	"twofold/internal/network/model"
	"twofold/internal/pixels/frame"
)

// simulate runs so much work on a made-up device, and returns the longest submission and how many there were.
func simulate(p *pace, work int64, perSecond float64) (longest time.Duration, submissions int) {
	const overhead = 100 * time.Microsecond
	for ; work > 0; submissions++ {
		part := min(work, p.allowance())
		took := overhead + time.Duration(float64(part)/perSecond*float64(time.Second))
		p.observe(part, took)
		longest = max(longest, took)
		work -= part
	}
	return longest, submissions
}

func TestSubmissionsStayShortOnAnyDevice(t *testing.T) {
	const nineMegapixelsOfBest = 4e12
	for _, perSecond := range []float64{5e8, 3e10, 1e12, 1e14} {
		p := newPace(0)
		longest, submissions := simulate(p, nineMegapixelsOfBest, perSecond)
		fewest := nineMegapixelsOfBest / perSecond / targetTime.Seconds()
		if longest > 100*time.Millisecond || float64(submissions) > 1.1*fewest+8 {
			t.Errorf("at %g a second: %d submissions, of up to %v", perSecond, submissions, longest)
		}
		simulate(p, p.allowance(), perSecond/3)
		if longest, _ := simulate(p, nineMegapixelsOfBest/100, perSecond/3); longest > 100*time.Millisecond {
			t.Errorf("once a device of %g a second has slowed down: up to %v", perSecond, longest)
		}
		if afterLoss, _ := simulate(newPace(1), nineMegapixelsOfBest/10, perSecond); afterLoss > 20*time.Millisecond {
			t.Errorf("after a loss at %g a second: up to %v", perSecond, afterLoss)
		}
	}
}

func TestAPassInPiecesGivesTheSameBytes(t *testing.T) {
	seen := newCalls()
	m := model.Random(1, 1, "v^")
	b := open(t, load(t, seen.note), plainest, m)
	b.pace.target = 0 // The allowance then shrinks to nothing after one submission.
	const oneGroup = 64 * 4096
	for _, allowed := range []int64{0, 3 * oneGroup, 12 * oneGroup, 40 * oneGroup} {
		s := newSample(m, frame.Format{Layout: frame.YCbCr420, Depth: 8}, image.Pt(37, 29), model.Photo)
		s.Times = make([]time.Duration, len(s.Pass.Stages))
		b.pace.allowed = allowed
		clear(seen.count)
		if err := s.check(t.Context(), b); err != nil || slices.Min(s.Times) <= 0 {
			t.Errorf("with %d allowed: %v, and the times %v", allowed, err, s.Times)
		}
		if submitted := seen.count["vkQueueSubmit"]; submitted < 20 {
			t.Errorf("with %d allowed: only %d submissions", allowed, submitted)
		}
	}
}
