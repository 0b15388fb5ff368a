package main

import (
	"encoding/binary"
	"slices"
)

// SPIR-V's numbers for what markFMAs reads and writes.
const (
	headerWords = 5

	opExtInst  = 12
	opDecorate = 71

	fma           = 50 // in GLSL.std.450, the one set of extended instructions that glslang uses here
	noContraction = 42
)

// markFMAs returns a module in which every fma is precise. GLSL's own `precise` does not mark one, and Mesa 22 then
// splits it, and simplifies a rounding by two of them away.
func markFMAs(module []byte) []byte {
	word := func(at int) uint32 { return binary.LittleEndian.Uint32(module[at:]) }
	var marks []byte
	firstDecoration := 0
	for at := 4 * headerWords; at < len(module); at += 4 * int(word(at)>>16) {
		switch opcode := word(at) & 0xffff; {
		case opcode == opDecorate && firstDecoration == 0:
			firstDecoration = at
		case opcode == opExtInst && word(at+16) == fma:
			result := word(at + 8)
			for _, w := range []uint32{3<<16 | opDecorate, result, noContraction} {
				marks = binary.LittleEndian.AppendUint32(marks, w)
			}
		}
	}
	return slices.Insert(module, firstDecoration, marks...)
}
