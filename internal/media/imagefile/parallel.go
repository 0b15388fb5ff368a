package imagefile

import (
	"runtime"
	"sync"
)

// inOrder runs produce for 0 to n-1 on all cores and consume on the results in order, holding only a few at a time. It
// stops at consume's first error.
func inOrder[T any](n int, produce func(int) T, consume func(T) error) error {
	var running sync.WaitGroup
	defer running.Wait()
	results := make([]chan T, n)
	ahead := 2 * runtime.GOMAXPROCS(0)
	started := 0
	for i := range n {
		for ; started < min(n, i+ahead); started++ {
			index, result := started, make(chan T, 1)
			results[index] = result
			running.Go(func() { result <- produce(index) })
		}
		if err := consume(<-results[i]); err != nil {
			return err
		}
	}
	return nil
}
