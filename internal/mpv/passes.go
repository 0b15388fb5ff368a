package mpv

import (
	"fmt"
	"math/bits"
	"strings"

	"twofold/internal/network/model"
	"twofold/internal/network/plan"
	"twofold/internal/vulkan/kernels"
	"twofold/internal/vulkan/vk"
)

// The textures that passes hand on. Names are shared with the user's other shaders.
const (
	tokensTexture = "TWOFOLD_TOKENS"
	cueTexture    = "TWOFOLD_CUE"
)

// hookLines start every pass. It runs on RGB, before the player scales, and only if that would enlarge both ways.
const hookLines = "//!HOOK MAIN\n//!WHEN OUTPUT.w HOOKED.w > OUTPUT.h HOOKED.h > *\n"

// A token takes this many texels across and down; see rr/shaders/mpv/stage.glsl.
const (
	texelsAcross = 4
	texelsDown   = 2
)

// outputScale is the scale of the upscaled picture.
const outputScale = -1

// pass is a stage of the plan as the player runs it.
type pass struct {
	plan.Stage
	dispatch kernels.Dispatch

	// At scale n, a cell of a grid has 2^n input pixels along a side.
	inputScale, resultScale int
	// The textures of tokens that it reads and writes, or "" where it has none.
	input, skipped, result string
}

func newPasses(stages []plan.Stage, weights *kernels.Weights, token int) []pass {
	// A player keeps one texture under each name. What enters a merge needs a name of its own until its expansion.
	names := map[*plan.Resource]string{}
	for _, s := range stages {
		if s.Output.HoldsTokens() {
			names[s.Output] = tokensTexture
		}
		if s.Kind == model.Merge {
			names[s.Inputs[0]] = fmt.Sprint("TWOFOLD_SKIPPED_", s.Layer.Index)
		}
	}

	passes := make([]pass, len(stages))
	scale := 0
	for i, s := range stages {
		p := pass{Stage: s, inputScale: scale, input: names[s.Inputs[0]], result: names[s.Output]}
		p.dispatch = weights.Dispatch(&s, vk.Adapter{})
		switch s.Kind {
		case model.Gather:
			scale = bits.TrailingZeros(uint(token))
		case model.Merge:
			scale++
		case model.Expand:
			scale--
			p.skipped = names[s.Inputs[1]]
		case model.Head:
			scale = outputScale
		}
		p.resultScale = scale
		passes[i] = p
	}
	return passes
}

// cue returns the pass that goes before a block. It computes nothing: the width of its texture is the block's number.
//
// A user shader has no push constants. With the number in its text, each block would be compiled on its own, which
// takes a second or more. With a cue, all blocks of one width have the same text, and the player compiles it once.
func (p pass) cue() string {
	return hookLines + fmt.Sprintf(`//!DESC Twofold: cue
//!SAVE %s
//!WIDTH %d
//!HEIGHT 1
//!COMPUTE %d 1 1 1
void hook() {}

`, cueTexture, p.Layer.Index, model.MaxLayers)
}

// header returns the lines that tell the player how to run the pass.
func (p pass) header(weightsTexture string) string {
	var text strings.Builder
	line := func(format string, arguments ...any) { fmt.Fprintf(&text, "//!"+format+"\n", arguments...) }
	text.WriteString(hookLines)
	line("DESC Twofold: %s", p.Name) // a model's file allows only a-z, 0-9 and _ there
	for _, name := range []string{"HOOKED", p.input, p.skipped, weightsTexture} {
		if name != "" {
			line("BIND %s", name)
		}
	}
	if p.Kind == model.Block {
		line("BIND %s", cueTexture)
	}

	// The player starts as many workgroups as cover the result. Each has a thread for every token of a window.
	const threads = model.Window * model.Window
	if p.Kind == model.Head {
		side := model.Window << (p.inputScale - outputScale)
		line("WIDTH HOOKED.w 2 *")
		line("HEIGHT HOOKED.h 2 *")
		line("COMPUTE %d %d %d 1", side, side, threads)
		return text.String()
	}
	side := model.Window
	if p.Kind == model.Expand {
		side *= 2
	}
	// Shifted windows may need another workgroup across and down, so their texture has a margin that is never used.
	line("SAVE %s", p.result)
	line("WIDTH %s %d + %d *", cells("HOOKED.w", p.resultScale), p.Layer.Shift, texelsAcross)
	line("HEIGHT %s %d + %d *", cells("HOOKED.h", p.resultScale), p.Layer.Shift, texelsDown)
	line("COMPONENTS 4")
	line("COMPUTE %d %d %d 1", side*texelsAcross, side*texelsDown, threads)
	return text.String()
}

// cells returns an expression, in the player's reverse Polish notation, for how many cells of a scale cover a length.
//
// That is a quotient rounded up, for which the notation has no operator. But it works in 32-bit floats, so adding
// 1.5 * 2^23 and taking it away again rounds to the nearest whole number.
func cells(length string, scale int) string {
	if scale == 0 {
		return length
	}
	const whole = 3 << 22
	side := 1 << scale
	return fmt.Sprintf("%s %g + %d / %d + %d -", length, float64(side-1)/2, side, whole, whole)
}
