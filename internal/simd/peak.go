package simd

/*
#include "kernel.h"

static float probe(const struct kernel *k, int rounds) { return k->probe(rounds, 0.5f); }
*/
import "C"

import (
	"runtime"
	"sync"
	"time"
)

// Peak measures how many f32 multiply-adds a second all cores reach together with one of Sets, or the best for "". It
// takes the fastest of several short trials, so that other work on the machine does not lower it.
func Peak(set string) (float64, error) {
	kernel, err := find(set)
	if err != nil {
		return 0, err
	}
	const trials, rounds = 20, 1 << 21
	cores, peak := runtime.GOMAXPROCS(0), 0.0
	macs := float64(cores) * rounds * C.PROBE_SUMS * float64(kernel.lanes)
	for range trials {
		var group sync.WaitGroup
		start := time.Now()
		for range cores {
			group.Go(func() { C.probe(kernel, rounds) })
		}
		group.Wait()
		peak = max(peak, macs/time.Since(start).Seconds())
	}
	return peak, nil
}
