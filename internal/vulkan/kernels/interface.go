package kernels

import (
	"encoding/binary"
	"image"
	"math"

	"twofold/internal/network/model"
	"twofold/internal/network/plan"
	"twofold/internal/pixels/ycbcr"
	"twofold/internal/vulkan/vk"
)

// This file defines everything that Go and the shaders must agree on. InterfaceGLSL declares it for the shaders.

// Buffers is what a dispatch binds, in the order of the bindings.
type Buffers struct {
	Arena      vk.Buffer
	Weights    vk.Buffer
	Source     vk.Buffer // holds the pixels that the stage reads
	Target     vk.Buffer // takes the pixels that it writes
	Parameters vk.Buffer
}

// List returns the buffers by binding.
func (b Buffers) List() []vk.Buffer {
	return []vk.Buffer{b.Arena, b.Weights, b.Source, b.Target, b.Parameters}
}

// Grid places a resource for a shader.
type Grid struct {
	Offset        uint32 // in its buffer, in bytes
	Width, Height int32
}

func gridOf(r *plan.Resource) Grid {
	grid := Grid{Width: int32(r.Size.X), Height: int32(r.Size.Y)}
	if r.Lifetime != plan.External {
		grid.Offset = uint32(r.Offset)
	}
	return grid
}

// Stage is a dispatch's push constants. Shaders know it as stage.
type Stage struct {
	Inputs [5]Grid // and after them what the stage keeps
	Result Grid
	// Where the weights of the stage's layer, and of those fused into it, start; in quads.
	Weights, WeightsBefore, WeightsAfter uint32
	WeightSetQuads                       uint32 // how much further on those of the model's next set of weights start
	Shift                                int32
	FirstGroupX, FirstGroupY             int32
}

// Push returns the push constants of the piece of a stage that starts at a workgroup.
func (s Stage) Push(first image.Point) (push vk.Push) {
	s.FirstGroupX = int32(first.X)
	s.FirstGroupY = int32(first.Y)
	copy(push[:], wordsOf(s))
	return push
}

// parameterBlock is what may change with each frame. Shaders know it as parameters.
type parameterBlock struct {
	GatherBias [model.Channels / 4][4]float32

	// For a temporal model, which takes nothing else; see model.Parameters. A flag is set unless it is 0.
	JitterX, JitterY float32
	Reset, Debug     uint32

	WeightSet uint32 // which of model.Model.WeightSets runs
}

// ParameterBytes is the size of the parameter block.
var ParameterBytes = binary.Size(parameterBlock{})

// WriteParameters fills a parameter block. It allocates nothing.
func WriteParameters(block []byte, m *model.Model, p model.Parameters) {
	block = block[:0]
	for _, bias := range m.GatherBias(p) {
		block = binary.LittleEndian.AppendUint32(block, math.Float32bits(bias))
	}
	for _, jitter := range p.Jitter {
		block = binary.LittleEndian.AppendUint32(block, math.Float32bits(jitter))
	}
	for _, flag := range [...]bool{p.Reset, p.Debug} {
		var word uint32
		if flag {
			word = 1
		}
		block = binary.LittleEndian.AppendUint32(block, word)
	}
	binary.LittleEndian.PutUint32(block[len(block):ParameterBytes], uint32(m.WeightSetFor(p.Source)))
}

// Constants is a pipeline's specialisation constants. Shaders know each field by its name in capitals. Those that a
// shader does not use stay zero, so that stages share pipelines wherever they can.
type Constants struct {
	// From exact.Format.
	Format                               int32
	MaxActivation, MinNormal, ShareSteps float32

	Token     int32 // pixels along a side of a token
	Depth     int32 // bits of a sample
	Hidden    int32
	Before    int32 // which layer is fused in before a block
	FusedHead int32 // 1 if the head is fused in after it

	MatrixM, MatrixN, MatrixK int32
	Lanes                     int32 // in a subgroup

	Offsets
	Conversion
}

// The values of Constants.Before.
var befores = []model.Kind{"nothing", model.Gather, model.Expand}

// Offsets says where each part of a layer's weights lies, in quads from the layer's start. Each body has its own
// layout; see panels.go and lanes.go.
type Offsets struct {
	Conv, ConvBias              int32
	Projections, ProjectionBias int32
	Value                       int32
	Position                    int32
	Out, OutBias                int32
	Up, UpBias                  int32
	Down, DownBias              int32

	GatherMatrix, GatherBias             int32
	MergeMatrix, MergeBias               int32
	ExpandMatrix, ExpandBias, ExpandSkip int32
	HeadMatrix, HeadBias                 int32
}

// Conversion is ycbcr.Conversion, whose depth is Constants.Depth.
type Conversion struct {
	ChromaAcross, ChromaDown ycbcr.Sampling
	ycbcr.Coefficients
}

// peakRounds is how many products with a panel a workgroup of probes/peak.comp does.
const peakRounds = 64

// wordsOf returns the fields of a structure, all of which have four bytes.
func wordsOf(structure any) []uint32 {
	data, err := binary.Append(nil, binary.LittleEndian, structure)
	if err != nil {
		panic(err)
	}
	words := make([]uint32, len(data)/4)
	for i := range words {
		words[i] = binary.LittleEndian.Uint32(data[4*i:])
	}
	return words
}
