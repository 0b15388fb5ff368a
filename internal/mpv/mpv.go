// Package mpv writes a model as a user shader for mpv and for ffmpeg's libplacebo filter.
//
// Such a shader is one text: a texture with the weights, and a list of compute passes. Each pass is a stage of the
// plan, in the GLSL of the portable kernel. The files of rr/shaders/mpv give that GLSL textures in place of buffers.
package mpv

import (
	"errors"
	"fmt"
	"image"
	"strings"

	"twofold/internal/network/exact"
	"twofold/internal/network/model"
	"twofold/internal/network/plan"
	"twofold/internal/pixels/frame"
	"twofold/internal/vulkan/kernels"
)

// Form says how a shader computes. All forms give the same picture.
type Form string

// The forms.
const (
	Plain     Form = "plain"   // in floats, with no extension
	Dot       Form = "dot"     // on Vulkan's four-way dot products of bytes, with half precision between them
	DotFloats Form = "dot-f32" // the same, with floats between them
)

var variants = map[Form]kernels.Variant{
	Plain:     kernels.HostedPlain,
	Dot:       kernels.HostedDot,
	DotFloats: kernels.HostedDotFloats,
}

// The reasons why a model has no shader.
var (
	ErrTemporal = errors.New("a temporal model needs a renderer's motion and depth, which a player does not have")
	ErrFormat1  = errors.New("a model of format 1 does not fit 8-bit integers, so it has only the plain form")
)

// Shader returns the user shader that runs a model with the given parameters. Comments may be put before it.
func Shader(m *model.Model, parameters model.Parameters, form Form) (string, error) {
	switch {
	case m.Temporal:
		return "", ErrTemporal
	case form != Plain && m.Format == exact.Format1:
		return "", ErrFormat1
	}

	m = m.Only(parameters.Source)
	variant := variants[form]
	if m.Format == exact.Format1 {
		variant = kernels.HostedFormat1
	}
	weights := variant.Weights(m)
	texture, err := newWeightsTexture(weights.Bytes)
	if err != nil {
		return "", err
	}
	// The size decides nothing that is used here. No layer is fused: a block with the head would be more machine code
	// than NVIDIA's GPUs run at full speed.
	stages := plan.NewPass(m, plan.Form{Format: frame.RGBA8}, image.Pt(1, 1)).Stages
	all := newPasses(stages, weights, m.Token)
	gatherBias := m.GatherBias(parameters)

	var text strings.Builder
	for _, p := range all {
		if p.Kind == model.Block {
			text.WriteString(p.cue())
		}
		code, err := p.code(all, gatherBias, texture)
		if err != nil {
			return "", fmt.Errorf("stage %s: %w", p.Name, err)
		}
		if form == Plain {
			code = withoutHints(code)
		} else {
			code = "#define EXTENSIONS 1\n" + code
		}
		text.WriteString(p.header(texture.name) + code + "\n")
	}
	text.WriteString(texture.section())
	return text.String(), nil
}
