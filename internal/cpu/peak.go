package cpu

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
// takes the fastest of several short trials, so that a burst of other work does not lower it.
func Peak(name string) (float64, error) {
	set, err := find(name)
	if err != nil {
		return 0, err
	}
	const trials = 20
	peak := 0.0
	for range trials {
		start := time.Now()
		macs := probe(set.kernel)
		peak = max(peak, macs/time.Since(start).Seconds())
	}
	return peak, nil
}

// probe does a few milliseconds of multiply-adds on every core, and returns how many.
func probe(kernel *C.struct_kernel) float64 {
	const rounds = 1 << 21
	cores := runtime.GOMAXPROCS(0)
	var group sync.WaitGroup
	for range cores {
		group.Go(func() { C.probe(kernel, rounds) })
	}
	group.Wait()
	return float64(cores) * rounds * C.PROBE_SUMS * float64(kernel.lanes)
}
