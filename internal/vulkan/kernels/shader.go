package kernels

import (
	"fmt"
	"image"
	"slices"

	"twofold/internal/network/exact"
	"twofold/internal/network/model"
	"twofold/internal/network/plan"
	"twofold/internal/pixels/ycbcr"
	"twofold/internal/vulkan/vk"
)

// Shader is all that a pipeline is made from.
type Shader struct {
	Module    Module
	Constants Constants
}

// Key is equal for equal pipelines on one device.
func (s Shader) Key() string { return fmt.Sprint(s.Module.Name, s.Constants) }

// Specialisation returns the constants by their id.
func (s Shader) Specialisation() []uint32 { return wordsOf(s.Constants) }

// SPIRV returns the module as a device gets it.
func (s Shader) SPIRV(a vk.Adapter) []byte {
	module := s.Module.SPIRV()
	if a.Kind == vk.Software {
		rollLoops(module)
	}
	return declareRounding(module, a)
}

// shader returns a source's shader with the constants that come from the device and the model's format.
func (v Variant) shader(source string, a vk.Adapter, format exact.Format) Shader {
	owner := v.owner(source)
	c := Constants{
		Format:        int32(format.Version),
		MaxActivation: format.MaxActivation,
		MinNormal:     format.MinNormal,
		ShareSteps:    format.ShareSteps,
		Token:         1,
		Lanes:         int32(owner.SubgroupSize(a)),
	}
	if owner.Body == Matrices {
		shape, _ := owner.Shape(a)
		c.MatrixM = int32(shape.M)
		c.MatrixN = int32(shape.N)
		c.MatrixK = int32(shape.K)
	}
	return Shader{v.module(source), c}
}

// Dispatch is how a stage is run.
type Dispatch struct {
	Shader Shader // does not depend on the frame's size
	Stage  Stage
	Groups image.Point
}

// kind is what the shaders need to know of a kind of stage.
type kind struct {
	source string
	// groups returns how many workgroups a stage has.
	groups func(s *plan.Stage) image.Point
	// specialise sets the constants that the kind's own code uses. A fused block does so for each of its layers.
	specialise func(c *Constants, m *model.Model, s *plan.Stage)
}

var kinds = map[model.Kind]kind{
	model.Gather: {gatherSource, windowGroups, func(c *Constants, m *model.Model, s *plan.Stage) {
		c.Token = int32(m.Token)
		c.Depth = int32(s.Inputs[0].Format.Depth)
	}},
	model.Block: {blockSource, windowGroups, func(c *Constants, _ *model.Model, s *plan.Stage) {
		c.Hidden = int32(s.Layer.Hidden)
		if s.Before != nil {
			c.Before = int32(slices.Index(befores, s.Before.Kind))
		}
		if s.After != nil {
			c.FusedHead = 1
		}
	}},
	model.Merge:  {mergeSource, windowGroups, func(*Constants, *model.Model, *plan.Stage) {}},
	model.Expand: {expandSource, windowGroups, func(*Constants, *model.Model, *plan.Stage) {}},
	model.Head: {headSource, windowGroups, func(c *Constants, m *model.Model, s *plan.Stage) {
		c.Token = int32(m.Token)
		c.Depth = int32(s.Output.Format.Depth)
	}},
	plan.Prepare: {prepareSource, pixelGroups, func(c *Constants, _ *model.Model, s *plan.Stage) {
		c.Depth = int32(s.Inputs[0].Format.Depth)
	}},
	plan.Warp:           {warpSource, pixelGroups, func(*Constants, *model.Model, *plan.Stage) {}},
	plan.TemporalGather: {temporalGatherSource, windowGroups, func(*Constants, *model.Model, *plan.Stage) {}},
	plan.TemporalHead: {temporalHeadSource, windowGroups, func(c *Constants, _ *model.Model, s *plan.Stage) {
		c.Depth = int32(s.Output.Format.Depth)
	}},
	plan.Unpack: {unpackSource, pixelGroups, func(c *Constants, _ *model.Model, s *plan.Stage) {
		c.setConversion(s.Inputs[0])
	}},
	plan.Pack: {packSource, chromaWordGroups, func(c *Constants, _ *model.Model, s *plan.Stage) {
		c.setConversion(s.Output)
	}},
	plan.Show: {showSource, pixelGroups, func(c *Constants, _ *model.Model, s *plan.Stage) {
		c.Depth = int32(s.Inputs[0].Format.Depth)
	}},
}

func (c *Constants) setConversion(planar *plan.Resource) {
	conversion := ycbcr.NewConversion(planar.Format)
	c.Depth = conversion.Depth
	c.Conversion = Conversion{conversion.Across, conversion.Down, conversion.Coefficients}
}

// The workgroup of every layer has 8x8 tokens.
func windowGroups(s *plan.Stage) image.Point { return s.Windows() }

// pixelGroup is the workgroup of the shaders in rr/shaders/pixels.
var pixelGroup = image.Pt(32, 4)

func pixelGroups(s *plan.Stage) image.Point { return plan.Cover(s.Grid, pixelGroup) }

// In pack.comp, an invocation has one word of chroma.
func chromaWordGroups(s *plan.Stage) image.Point {
	format := s.Output.Format
	chroma := format.PlaneRect(1, image.Rectangle{Max: s.Grid}).Size()
	words := plan.Cover(chroma, image.Pt(4/format.PixelBytes(), 1))
	return plan.Cover(words, pixelGroup)
}

// Dispatch returns how to run a stage of the model on a device.
func (w *Weights) Dispatch(s *plan.Stage, a vk.Adapter) Dispatch {
	k := kinds[s.Kind]
	d := Dispatch{Shader: w.variant.shader(k.source, a, w.model.Format), Groups: k.groups(s)}
	k.specialise(&d.Shader.Constants, w.model, s)
	for i, input := range s.Inputs {
		d.Stage.Inputs[i] = gridOf(input)
	}
	if s.Kept != nil {
		d.Stage.Inputs[len(s.Inputs)] = gridOf(s.Kept)
	}
	d.Stage.Result = gridOf(s.Output)
	if s.Layer == nil {
		return d
	}

	d.Stage.Shift = int32(s.Layer.Shift)
	// use adds a layer to the dispatch, and returns where its weights start.
	use := func(l *model.Layer) uint32 {
		if l == nil {
			return 0
		}
		kinds[plan.KindOf(w.model, l)].specialise(&d.Shader.Constants, w.model, s)
		placed := w.layers[placement{l.Index, w.variant.owner(k.source).Name}]
		d.Shader.Constants.include(placed.offsets)
		return placed.first
	}
	d.Stage.WeightSetQuads = w.setQuads
	d.Stage.Weights = use(s.Layer)
	d.Stage.WeightsBefore = use(s.Before)
	d.Stage.WeightsAfter = use(s.After)
	return d
}
