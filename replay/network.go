package replay

import (
	"context"
	"image"
	"sync"

	"twofold/internal/engine"
	"twofold/internal/network/model"
	"twofold/rr"
)

// output names the digests of the upscaled frame, which has one for each plane.
const output = "output"

// network is an upscaler whose results are digests.
type network struct {
	*rr.Upscaler
	model *model.Model
	dst   rr.Frame
}

func openNetwork(ctx context.Context, o rr.Options) (*network, error) {
	m, err := model.Parse(o.ModelData)
	if err != nil {
		return nil, err
	}
	u, err := rr.New(ctx, o)
	if err != nil {
		return nil, err
	}
	return &network{Upscaler: u, model: m}, nil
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
	format := src.Format
	for p := range format.Planes() {
		samples := format.PlaneRect(p, image.Rect(0, 0, 2, 2)).Size()
		all = append(all, newDigest(output, src.Size, image.Pt(2/samples.X, 2/samples.Y)))
	}
	return all
}

// digest runs a frame whose format and size are valid. Unless it is traced, only the output's digests are filled.
func (n *network) digest(ctx context.Context, src rr.Frame, source rr.Source, traced bool) (digests, error) {
	if n.dst.Format != src.Format || n.dst.Size != src.Size.Mul(2) {
		n.dst = rr.NewFrame(src.Format, src.Size.Mul(2))
	}
	for _, plane := range n.dst.Planes {
		clear(plane.Pix) // the last run's bytes must not pass for this one's
	}
	all, layers := n.blank(src), len(n.model.Layers)-1
	if traced {
		ctx = engine.WithTracer(ctx, &tracer{layers: all[:layers]})
	}
	if err := n.WithSource(source).UpscaleFrame(ctx, n.dst, src); err != nil {
		return nil, err
	}
	for p, d := range all[layers:] {
		d.add(d.cells(image.Rectangle{Max: src.Size}), n.dst.Planes[p], src.Format.PixelBytes())
	}
	return all, nil
}

// tracer adds the tokens that each tile keeps to the digests of their layers.
type tracer struct {
	mu     sync.Mutex
	layers digests
}

func (t *tracer) Begin() {
	for _, d := range t.layers {
		clear(d.sums)
	}
}

func (t *tracer) See(seen engine.Traced) {
	if seen.Stage.Layer == nil || seen.Stage.Kind == model.Head {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	d, stride := t.layers[seen.Stage.Index], seen.Stage.Out.Size.X*model.Channels
	skip := d.cells(seen.Keep.Sub(seen.In.Min)).Min
	d.add(d.cells(seen.Keep), rr.Plane{Pix: seen.Out[skip.Y*stride+skip.X*model.Channels:], Stride: stride}, model.Channels)
}
