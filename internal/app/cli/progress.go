package cli

import (
	"fmt"
	"strings"
	"sync"
	"time"
)

// progress is the bar of a long job, with its rate and the time left. It shows on
// a terminal only, and is safe across goroutines.
type progress struct {
	console *console // nil if nothing is shown
	unit    string
	total   int64 // an estimate will do; unknown unless positive
	started time.Time

	mutex sync.Mutex
	count int64
	drawn time.Time
}

func (c *console) progress(total int64, unit string) *progress {
	p := &progress{unit: unit, total: total, started: time.Now()}
	if !c.quiet && isTerminal(c.w) {
		p.console = c
	}
	return p
}

func (p *progress) add(n int) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.count += int64(n)
	if p.console != nil && time.Since(p.drawn) >= 100*time.Millisecond {
		p.drawn = time.Now()
		p.console.status(p.text(p.drawn.Sub(p.started)))
	}
}

func (p *progress) done() {
	if p.console != nil {
		p.console.status("")
	}
}

func (p *progress) text(elapsed time.Duration) string {
	const width = 20
	rate := float64(p.count) / elapsed.Seconds()
	if p.total <= 0 {
		return fmt.Sprintf("%d %s, %.1f a second", p.count, p.unit, rate)
	}
	left := time.Duration(float64(max(p.total-p.count, 0))/rate+0.5) * time.Second
	bar := strings.Repeat("#", int(width*min(p.count, p.total)/p.total))
	return fmt.Sprintf("[%-*s] %d/%d %s, %.1f a second, %s left", width, bar, p.count, p.total, p.unit, rate, left)
}
