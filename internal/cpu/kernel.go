package cpu

/*
#cgo CFLAGS: -O2
#include "kernel.h"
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
	bytes  *C.struct_byte_kernel // runs the blocks of format 2, unless it is nil
}

// usable holds the sets that this processor has, best first.
var usable = findSets()

func findSets() []instructionSet {
	var sets []instructionSet
	offer := func(runs C.bool, set instructionSet) {
		if runs {
			sets = append(sets, set)
		}
	}
	has := C.twofold_features()
	offer(has.avx512_vnni, instructionSet{"avx512", C.twofold_avx512, C.twofold_avx512_bytes})
	offer(has.avx_vnni && C.twofold_avx2_bytes != nil, instructionSet{"avx-vnni", C.twofold_avx2, C.twofold_avx2_bytes})
	offer(has.avx2, instructionSet{"avx2", C.twofold_avx2, nil})
	offer(has.neon_dot, instructionSet{"neon-dot", C.twofold_neon, C.twofold_neon_bytes})
	offer(true, instructionSet{"neon", C.twofold_neon, nil})
	offer(true, instructionSet{"plain", C.twofold_plain, nil})
	return slices.DeleteFunc(sets, func(s instructionSet) bool { return s.kernel == nil })
}

// Sets names the instruction sets that this processor can run, best first.
func Sets() []string {
	names := make([]string, len(usable))
	for i, s := range usable {
		names[i] = s.name
	}
	return names
}

// find returns one of Sets, or the best for "".
func find(name string) (instructionSet, error) {
	for _, s := range usable {
		if name == "" || name == s.name {
			return s, nil
		}
	}
	return instructionSet{}, fmt.Errorf("%w: this processor runs %v, and not %q", ErrUnavailable, Sets(), name)
}
