package cpu

/*
#cgo CFLAGS: -O2
#include <stddef.h>
#include "kernel.h"

#ifndef __x86_64__
const struct kernel *twofold_avx512(void) { return NULL; }
const struct kernel *twofold_avx2(void) { return NULL; }
#endif
#ifndef __aarch64__
const struct kernel *twofold_neon(void) { return NULL; }
#endif
*/
import "C"

import (
	"fmt"
	"slices"
)

// instructionSet is the network as compiled for one kind of processor.
type instructionSet struct {
	name   string
	kernel *C.struct_kernel
}

// usable holds the sets that this processor has, best first.
var usable = slices.DeleteFunc([]instructionSet{
	{"avx512", C.twofold_avx512()},
	{"avx2", C.twofold_avx2()},
	{"neon", C.twofold_neon()},
	{"plain", C.twofold_plain()},
}, func(s instructionSet) bool { return s.kernel == nil })

// Sets names the instruction sets that this processor can run, best first.
func Sets() []string {
	names := make([]string, len(usable))
	for i, s := range usable {
		names[i] = s.name
	}
	return names
}

// find returns the kernel for one of Sets, or the best for "".
func find(name string) (*C.struct_kernel, error) {
	for _, s := range usable {
		if name == "" || name == s.name {
			return s.kernel, nil
		}
	}
	return nil, fmt.Errorf("%w: this processor runs %v, and not %q", ErrUnavailable, Sets(), name)
}
