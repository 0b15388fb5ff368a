package kernels

import (
	"fmt"
	"image"

	"twofold/internal/network/model"
	"twofold/internal/network/plan"
)

// Shader is all that a pipeline is made from.
type Shader struct {
	Name      string
	Key       string // equal for equal pipelines on one device
	SPIRV     []byte
	Constants []uint32 // by specialisation id
	Lanes     int      // the subgroup size to require, with full subgroups, or 0
}

// Common returns the SPIR-V of a source that has no variants.
func Common(source string) []byte { return embedded("spv/" + common + "." + source + ".spv") }

func (v Variant) shader(source string, c Caps, constants ...uint32) Shader {
	owner := v.owner(source)
	name := owner.Name + "." + source
	return Shader{
		Name: name, Key: fmt.Sprint(name, constants), Constants: constants, Lanes: owner.Lanes,
		SPIRV: declareRounding(embedded("spv/"+name+".spv"), c),
	}
}

// source names the shader that runs a kind of stage.
func (v Variant) source(kind model.Kind) string {
	switch {
	case kind != model.Block:
		return string(kind)
	case v.tile == 0:
		return "rr2_w_portable"
	default:
		return "rr2_w"
	}
}

// Shader returns the shader of a stage. It does not depend on the frame's size.
func (v Variant) Shader(s plan.Stage, c Caps) Shader {
	var constants []uint32
	switch s.Kind {
	case model.Block:
		constants = []uint32{uint32(s.Layer.Hidden)}
	case model.Gather:
		constants = []uint32{uint32(s.Token), uint32(s.In.Format.Depth)}
	case model.Head:
		constants = []uint32{uint32(s.Token), uint32(s.Out.Format.Depth)}
	case plan.Unpack, plan.Pack:
		constants = ycbcrConstants(s)
	}
	return v.shader(v.source(s.Kind), c, constants...)
}

// Push is a dispatch's push constants.
type Push = [32]uint32

// Dispatch returns a stage's push constants, as stage.glsl declares them, and its count of workgroups. The offsets are
// those that Weights returned.
func (v Variant) Dispatch(s plan.Stage, offsets []uint32, source model.Source) (push Push, groupsX, groupsY uint32) {
	for i, r := range []plan.Region{s.In, s.Skip, s.Out} {
		push[i], push[4+2*i], push[5+2*i] = uint32(r.Offset), uint32(r.Size.X), uint32(r.Size.Y)
	}
	if s.Layer != nil {
		push[3], push[10], push[11] = offsets[s.Index], uint32(s.Layer.Shift), uint32(source)
	}
	groups := v.groups(s)
	return push, uint32(groups.X), uint32(groups.Y)
}

func (v Variant) groups(s plan.Stage) image.Point {
	cover := func(size image.Point, width, height int) image.Point {
		return image.Pt((size.X+width-1)/width, (size.Y+height-1)/height)
	}
	switch {
	case s.Layer == nil:
		return cover(ycbcrWork(s), 32, 4)
	case s.Kind == model.Block:
		return s.Windows()
	case s.Kind == model.Head && v.layout:
		return cover(s.Skip.Size, 16, 8)
	case s.Kind == model.Head:
		return cover(s.Skip.Size, 64, 4)
	case v.layout:
		return cover(s.Tokens(), 8, 8)
	default:
		return cover(s.Tokens(), 32, 2)
	}
}
