package replay

import (
	"context"
	"fmt"
	"image"
	"sync"

	"twofold/internal/engine"
	"twofold/internal/network/backend"
	"twofold/internal/network/model"
	"twofold/rr"
)

// output names the digests of the upscaled frame, which has one for each plane.
const output = "output"

// network runs a model, and gives digests as its results.
type network struct {
	*engine.Group
	model *model.Model
	task  engine.Task // all but the frame
	dst   rr.Frame

	history *backend.History // nil unless the model is temporal
}

// input is a frame and all that it is run with. Unless the model is temporal, Rendered has only its colour.
type input struct {
	rr.Rendered
	source   rr.Source
	strength int
}

func openNetwork(ctx context.Context, o rr.Options) (*network, error) {
	if o.Edge > rr.EdgeWrap || o.Tile < 0 || o.MaxPixels < 0 {
		return nil, fmt.Errorf("%w: edge %s, Tile %d and MaxPixels %d", rr.ErrOption, o.Edge, o.Tile, o.MaxPixels)
	}
	m, err := model.Parse(o.ModelData)
	if err != nil {
		return nil, err
	}
	engines, err := engine.OpenGroup(ctx, engine.Options{Device: o.Device, Kernel: o.Kernel, Notify: o.Notify}, m)
	if err != nil {
		return nil, err
	}
	n := &network{Group: engines, model: m, task: engine.Task{Tile: o.Tile, Wrap: o.Edge == rr.EdgeWrap}}
	if m.Temporal {
		n.history = new(backend.History)
	}
	return n, nil
}

// blank returns the digests of nothing for an input: one for each layer but the head, then those of the output.
func (n *network) blank(src rr.Frame) (all digests) {
	side := n.model.Token
	for _, layer := range n.model.Layers[:len(n.model.Layers)-1] {
		switch layer.Kind {
		case model.Merge:
			side *= 2
		case model.Expand:
			side /= 2
		}
		all = append(all, newDigest(layer.Name, src.Size, image.Pt(2*side, 2*side)))
	}
	for p := range src.Format.Planes() {
		samples := src.Format.PlaneRect(p, image.Rect(0, 0, 2, 2)).Size()
		all = append(all, newDigest(output, src.Size, image.Pt(2/samples.X, 2/samples.Y)))
	}
	return all
}

// way is one of the ways to run a frame, each of which can go wrong in a manner of its own.
type way int

const (
	layerByLayer way = iota
	stageByStage     // with the layers fused as in real frames, so that not all of them can be seen
	inOneGo          // as real frames are, where stages could race; only the output can be seen
)

// digest runs a frame whose format and size are valid. The digests of what could not be seen have no name.
func (n *network) digest(ctx context.Context, in input, how way, history *backend.History) (digests, error) {
	src := in.Colour
	if n.dst.Format != src.Format || n.dst.Size != src.Size.Mul(2) {
		n.dst = rr.NewFrame(src.Format, src.Size.Mul(2))
	}
	for _, plane := range n.dst.Planes {
		clear(plane.Pix) // the last run's bytes must not pass for this one's
	}
	all := n.blank(src)
	layers, planes := all[:len(n.model.Layers)-1], all[len(n.model.Layers)-1:]

	task := n.task
	task.Parameters = model.Parameters{
		Source:   model.Source(in.source),
		Strength: in.strength,
		Jitter:   in.Jitter,
		Reset:    in.Reset,
		Debug:    in.Debug,
	}
	task.Motion = in.Motion
	task.Depth = in.Depth
	task.History = history
	task.Src = src
	task.Dst = n.dst
	task.Unfused = how == layerByLayer
	seer := &tracer{layers: layers, planes: planes, seesAll: task.Unfused}
	seer.Begin()
	if how != inOneGo {
		task.Tracer = seer
	}
	if err := n.Run(ctx, task); err != nil {
		return nil, err
	}
	for p, d := range planes {
		d.add(d.cells(src.Bounds()), n.dst.Planes[p], src.Format.PixelBytes())
	}
	return all, nil
}

// tracer adds the tokens that each tile keeps to the digests of their layers, and names those after their stages.
type tracer struct {
	seesAll bool // every layer keeps its name, so that one which the back end does not show is found to differ

	mu             sync.Mutex
	layers, planes digests
}

func (t *tracer) Begin() {
	for i := range t.layers {
		clear(t.layers[i].sums)
		if !t.seesAll {
			t.layers[i].stage = ""
		}
	}
}

func (t *tracer) See(seen engine.Traced) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if seen.Stage.After != nil {
		// The layers have passed one by one, so a wrong output is the fault of this fused stage.
		for p := range t.planes {
			t.planes[p].stage = seen.Stage.Name
		}
	}
	if !seen.Stage.Output.HoldsTokens() {
		return
	}
	d := &t.layers[seen.Stage.Layer.Index]
	d.stage = seen.Stage.Name
	stride := seen.Stage.Output.Size.X * model.Channels
	first := d.cells(seen.Keep.Sub(seen.In.Min)).Min
	kept := rr.Plane{Pix: seen.Output[first.Y*stride+first.X*model.Channels:], Stride: stride}
	d.add(d.cells(seen.Keep), kept, model.Channels)
}
