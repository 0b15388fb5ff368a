package kernels

import (
	"encoding/binary"
	"slices"

	"twofold/internal/vulkan/vk"
)

// SPIR-V's numbers for what this file reads and writes.
const (
	headerWords = 5

	opExtension     = 10
	opExtInst       = 12
	opEntryPoint    = 15
	opExecutionMode = 16
	opCapability    = 17
	opDecorate      = 71
	opLoopMerge     = 246

	fma           = 50 // in GLSL.std.450, the one set of extended instructions that glslang uses here
	noContraction = 42

	loopUnroll     = 1
	loopDontUnroll = 2

	capabilityRoundingModeRTE = 4467
	modeRoundingModeRTE       = 4462
)

// MarkFMAs returns a newly compiled module in which every fma is precise. GLSL's own `precise` does not mark one, and
// Mesa 22 then splits it, and simplifies a rounding by two of them away.
func MarkFMAs(module []byte) []byte {
	word := func(at int) uint32 { return binary.LittleEndian.Uint32(module[at:]) }
	var marks []byte
	firstDecoration := 0
	for at := 4 * headerWords; at < len(module); at += 4 * int(word(at)>>16) {
		switch opcode := word(at) & 0xffff; {
		case opcode == opDecorate && firstDecoration == 0:
			firstDecoration = at
		case opcode == opExtInst && word(at+16) == fma:
			result := word(at + 8)
			marks = append(marks, words(instruction(opDecorate, 2), result, noContraction)...)
		}
	}
	return slices.Insert(module, firstDecoration, marks...)
}

// rollLoops changes every loop that asks to be unrolled into one that asks not to be. A software device then compiles
// a block in seconds and not in minutes. It runs it more slowly, but nobody uses one for speed.
func rollLoops(module []byte) {
	for at := 4 * headerWords; at < len(module); {
		opcode := binary.LittleEndian.Uint16(module[at:])
		length := 4 * int(binary.LittleEndian.Uint16(module[at+2:]))
		if control := module[at+length-4:]; opcode == opLoopMerge && binary.LittleEndian.Uint32(control) == loopUnroll {
			binary.LittleEndian.PutUint32(control, loopDontUnroll)
		}
		at += length
	}
}

// declareRounding returns a module that asks for rounding to nearest even at each width where the device offers it.
// This is done here and not in GLSL because it depends on the device, and because glslang keeps only one of two such
// declarations.
func declareRounding(module []byte, a vk.Adapter) []byte {
	var widths []uint32
	if a.RoundEven16 {
		widths = append(widths, 16)
	}
	if a.RoundEven32 && (a.RoundEven16 || a.IndependentRounding) {
		widths = append(widths, 32)
	}
	if widths == nil {
		return module
	}
	word := func(at int) uint32 { return binary.LittleEndian.Uint32(module[at:]) }
	next := func(at int) int { return at + 4*int(word(at)>>16) }

	afterCapabilities := 4 * headerWords
	for word(afterCapabilities)&0xffff == opCapability {
		afterCapabilities = next(afterCapabilities)
	}
	entryPoint := afterCapabilities
	for word(entryPoint)&0xffff != opEntryPoint {
		entryPoint = next(entryPoint)
	}

	afterEntryPoint := next(entryPoint)
	function := word(entryPoint + 8)

	const extension = "SPV_KHR_float_controls\x00\x00"
	declarations := words(instruction(opCapability, 1), capabilityRoundingModeRTE)
	declarations = append(declarations, words(instruction(opExtension, len(extension)/4))...)
	declarations = append(declarations, extension...)
	var modes []byte
	for _, width := range widths {
		modes = append(modes, words(instruction(opExecutionMode, 3), function, modeRoundingModeRTE, width)...)
	}
	return slices.Concat(
		module[:afterCapabilities], declarations,
		module[afterCapabilities:afterEntryPoint], modes,
		module[afterEntryPoint:],
	)
}

// instruction returns an instruction's first word: its length in words in the high half, and its opcode in the low.
func instruction(opcode uint32, operands int) uint32 { return uint32(1+operands)<<16 | opcode }

func words(values ...uint32) (out []byte) {
	for _, v := range values {
		out = binary.LittleEndian.AppendUint32(out, v)
	}
	return out
}
