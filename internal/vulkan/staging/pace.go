package staging

import (
	"sync"
	"time"
)

// Systems reset a GPU that spends about 2 s on one submission, and a desktop stutters long before that. So no
// submission should pass 100 ms, and each is sized for half of that from the time that earlier ones took.
const (
	targetTime = 50 * time.Millisecond
	// firstWork takes about that long on a software device. The allowance grows from it by at most maxGrowth a step,
	// since a short submission says little about a long one.
	firstWork = 1 << 25
	maxGrowth = 16
	// Each loss of the device, up to maxLosses, divides the target and the first work by lossFactor.
	lossFactor = 4
	maxLosses  = 3
)

// pace sizes submissions, in the units of program.Sequence.Work. It is safe for concurrent use.
type pace struct {
	target time.Duration

	mu      sync.Mutex
	allowed int64
}

func newPace(losses int) *pace {
	p := &pace{target: targetTime, allowed: firstWork}
	for range min(losses, maxLosses) {
		p.target /= lossFactor
		p.allowed /= lossFactor
	}
	return p
}

// allowance returns the most work that one submission may hold.
func (p *pace) allowance() int64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.allowed
}

// observe takes in how long a submission took.
func (p *pace) observe(work int64, took time.Duration) {
	fitting := int64(float64(work) * p.target.Seconds() / max(took, time.Microsecond).Seconds())
	p.mu.Lock()
	defer p.mu.Unlock()
	if took > p.target {
		p.allowed = min(p.allowed, fitting)
	} else {
		// A small frame is mostly overhead, so its poor rate takes nothing away.
		p.allowed = max(p.allowed, min(fitting, maxGrowth*work))
	}
}
