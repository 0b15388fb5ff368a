package kernels

import (
	"encoding/binary"
	"slices"
)

// SPIR-V's numbers for what declareRounding reads and writes.
const (
	headerWords = 5

	opExtension     = 10
	opEntryPoint    = 15
	opExecutionMode = 16
	opCapability    = 17

	capabilityRoundingModeRTE = 4467
	modeRoundingModeRTE       = 4462
)

// declareRounding returns a module that asks for rounding to nearest even at each width where the device offers it.
// This is done here and not in GLSL because it depends on the device, and because glslang keeps only one of two such
// declarations.
func declareRounding(module []byte, c Caps) []byte {
	var widths []uint32
	if c.RTE16 {
		widths = append(widths, 16)
	}
	if c.RTE32 && (c.RTE16 || c.RTE32Alone) {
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

	const extension = "SPV_KHR_float_controls\x00\x00"
	declarations := append(words(2<<16|opCapability, capabilityRoundingModeRTE, uint32(1+len(extension)/4)<<16|opExtension), extension...)
	var modes []byte
	for _, width := range widths {
		modes = append(modes, words(4<<16|opExecutionMode, word(entryPoint+8), modeRoundingModeRTE, width)...)
	}
	afterEntryPoint := next(entryPoint)
	return slices.Concat(module[:afterCapabilities], declarations, module[afterCapabilities:afterEntryPoint], modes, module[afterEntryPoint:])
}

func words(values ...uint32) (out []byte) {
	for _, v := range values {
		out = binary.LittleEndian.AppendUint32(out, v)
	}
	return out
}
