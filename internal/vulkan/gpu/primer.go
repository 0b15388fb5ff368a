package gpu

import (
	"image"

	"twofold/internal/network/model"
	"twofold/internal/network/plan"
	"twofold/internal/vulkan/vk"
)

// A large frame pushes the shaders out of the device's caches, and a block in the lane layout is so long that its first
// waves then wait about 25 µs for their code. A primer fetches it beside the gather: it runs the first block on a few
// windows of a buffer that nothing else reads.
const (
	primerWindows = 12
	// The primer takes about 35 µs on an H100, so it would hold up a gather of fewer tokens than this.
	primerFrom = 500_000
)

// needsPrimer reports whether stage i of a pass should have one beside it.
func (p *programs) needsPrimer(stages []plan.Stage, i int) bool {
	tokens := stages[i].Tokens()
	return p.variant.LaneLayout() && stages[i].Kind == model.Gather && stages[i+1].Kind == model.Block &&
		tokens.X*tokens.Y >= p.primerFrom
}

func (p *programs) primer(scope vk.Scope, block plan.Stage, pipeline vk.Pipeline, w weights) (*dispatch, error) {
	size := image.Pt(primerWindows*model.Window, model.Window)
	block.In = plan.Region{Size: size, Bytes: size.X * size.Y * model.Channels}
	block.Out = plan.Region{Size: size, Offset: block.In.Bytes}
	scratch, err := scope.Buffer(2*block.In.Bytes, vk.DeviceMemory)
	if err != nil {
		return nil, err
	}
	d := &dispatch{pipeline: pipeline}
	d.push, d.groupsX, d.groupsY = p.variant.Dispatch(block, w.offsets, model.Auto)
	d.bindings, err = scope.Bindings(scratch, w.buffer)
	return d, err
}
