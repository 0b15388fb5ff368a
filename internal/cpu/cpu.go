// Package cpu is the CPU back end: the network in C, on vectors of 16-bit integers, on all cores.
//
// One body (body.h) is compiled for each instruction set over a few primitives, and the best set that the processor has
// is chosen at run time. All of them give the bytes of package reference.
package cpu

import "errors"

// ErrUnavailable means that this build or this processor cannot run the instruction set that was asked for.
var ErrUnavailable = errors.New("the simd kernel is unavailable")
