// Package cpu is the CPU back end: the network in C, on vectors of small integers, on all cores.
//
// One body (body.h) is compiled for each instruction set over a few primitives, and the best set that the processor has
// is chosen at run time. It multiplies in 16 bits, which hold either model format. Where a set has dot products of
// bytes, the block is compiled again for them (byte_body.h), and runs format 2. All give the bytes of package
// reference.
package cpu

import "errors"

// ErrUnavailable means that this build or this processor cannot run the instruction set that was asked for.
var ErrUnavailable = errors.New("the simd kernel is unavailable")
