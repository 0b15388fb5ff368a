package ratio

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestTicksUndoesDuration(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, tick := range []Ratio{{1, 1000}, {1, 90000}, {1001, 30000}, {1, 705_600_000}} {
		for range 1000 {
			ticks := random.Int64N(1<<33) - 1<<32
			if got := tick.Ticks(tick.Duration(ticks)); got != ticks {
				t.Fatalf("%d ticks of %v came back as %d", ticks, tick, got)
			}
		}
	}
}

func TestAWildTimestampDoesNotOverflow(t *testing.T) {
	if late, early := One.Duration(math.MaxInt64), One.Duration(math.MinInt64); late < 1<<59 || early > -1<<59 {
		t.Errorf("got %v and %v", late, early)
	}
}
