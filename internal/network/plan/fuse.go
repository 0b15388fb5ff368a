package plan

import (
	"slices"

	"twofold/internal/network/model"
)

// Fusion says which layers a back end runs as a part of the block beside them, which saves a trip through memory.
// The bytes are the same either way.
type Fusion struct {
	Gather, Expand bool // into the block after them
	Head           bool // into the block before it
}

// apply joins neighbouring stages as far as f allows. What passed between them is then no resource any more.
func (f Fusion) apply(stages []Stage) (fused []Stage) {
	for _, next := range stages {
		if len(fused) == 0 {
			fused = append(fused, next)
			continue
		}
		last := &fused[len(fused)-1]
		leads := f.Gather && last.Kind == model.Gather || f.Expand && last.Kind == model.Expand
		switch {
		case leads && next.Kind == model.Block:
			last.Before = last.Layer
			last.Kind = model.Block
			last.Layer = next.Layer
			last.Grid = next.Grid
		case f.Head && last.Kind == model.Block && next.Kind == model.Head:
			last.After = next.Layer
		default:
			fused = append(fused, next)
			continue
		}
		last.Name += "+" + next.Name
		last.Inputs = slices.Concat(last.Inputs, next.Inputs[1:])
		last.Output = next.Output
		last.MACs += next.MACs
	}
	return fused
}
