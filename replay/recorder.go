package replay

import (
	"bytes"
	"cmp"
	"compress/flate"
	"context"
	"encoding/binary"
	"encoding/json"
	"image"
	"io"
	"sync"

	"twofold/internal/engine"
	"twofold/internal/pixels/frame"
	"twofold/internal/pixels/raster"
	"twofold/rr"
	"twofold/rr/weights"
)

// Recorder writes a recording. It runs each frame itself, stage by stage, which is slower than an [rr.Upscaler]. It is
// safe for concurrent use.
type Recorder struct {
	options rr.Options

	mu       sync.Mutex
	network  *network
	w        io.Writer
	frames   uint64
	strength int
	err      error // once it is set, nothing more is written
}

// NewRecorder opens a device as [rr.New] does, and writes the start of a recording to w.
func NewRecorder(ctx context.Context, w io.Writer, o rr.Options) (_ *Recorder, err error) {
	if o.ModelData == nil {
		if o.ModelData, err = weights.Read(cmp.Or(o.Model, "default")); err != nil {
			return nil, err
		}
	}
	n, err := openNetwork(ctx, o)
	if err != nil {
		return nil, err
	}
	o.MaxPixels = cmp.Or(o.MaxPixels, rr.DefaultMaxPixels)
	r := &Recorder{options: o, network: n, w: w, strength: *cmp.Or(o.Strength, &n.model.DefaultStrength)}
	if err := r.begin(); err != nil {
		n.Close()
		return nil, err
	}
	return r, nil
}

func (r *Recorder) begin() error {
	choice := r.network.Last().Choice()
	options, err := json.Marshal(storedOptions{
		Edge:   r.options.Edge,
		Device: choice.Device.Name,
		Driver: choice.Device.Driver,
		Kernel: choice.Variant.Name,
		Tile:   r.options.Tile,
	})
	if err != nil {
		return err
	}
	version := uint32(framesVersion)
	if r.network.model.Temporal {
		version = temporalVersion
	}
	if _, err := r.w.Write(binary.LittleEndian.AppendUint32([]byte(magic), version)); err != nil {
		return err
	}
	return writeChunks(r.w, chunk{tagOptions, options}, chunk{tagModel, r.options.ModelData})
}

// SetStrength changes the strength for the frames that are added from now on. It starts as that of the options.
func (r *Recorder) SetStrength(strength int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.strength = strength
}

// AddFrame runs a frame with a hint, and records it. A frame that is refused leaves the recording as it was.
func (r *Recorder) AddFrame(ctx context.Context, f rr.Frame, source rr.Source) error {
	if err := engine.CheckInput(r.network.model, false); err != nil {
		return err
	}
	return r.add(ctx, input{Rendered: rr.Rendered{Colour: f}, source: source})
}

// AddRendered is AddFrame for a temporal model. Each frame goes on from those before, as in an [rr.Sequence].
func (r *Recorder) AddRendered(ctx context.Context, f rr.Rendered) error {
	if err := engine.CheckInput(r.network.model, true); err != nil {
		return err
	}
	return r.add(ctx, input{Rendered: f})
}

func (r *Recorder) add(ctx context.Context, in input) error {
	f := in.Colour
	if err := frame.CheckShape(f.Format, f.Size); err != nil {
		return err
	}
	if err := frame.CheckArea(f.Size.Mul(2), r.options.MaxPixels); err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.err != nil {
		return r.err
	}
	if r.network.model.HasStrength() {
		in.strength = r.strength
	}
	digests, err := r.network.digest(ctx, in, layerByLayer, r.network.history)
	if err != nil {
		return err
	}
	description, err := json.Marshal(storedFrame{
		Width:     f.Size.X,
		Height:    f.Size.Y,
		Layout:    f.Format.Layout,
		Depth:     f.Format.Depth,
		Matrix:    f.Format.Matrix,
		FullRange: f.Format.FullRange,
		Siting:    f.Format.Siting,
		Source:    in.source,
		Strength:  in.strength,
		Jitter:    in.Jitter,
		Reset:     in.Reset,
		Debug:     in.Debug,
	})
	if err != nil {
		return err
	}
	chunks := []chunk{{tagFrame, description}, {tagPixels, deflate(f)}}
	if r.network.model.Temporal {
		chunks = append(chunks, chunk{tagGeometry, deflateFloats(in.Motion, in.Depth)})
	}
	r.frames++
	r.err = writeChunks(r.w, append(chunks, chunk{tagDigests, digests.marshal()})...)
	return r.err
}

// deflated compresses what fill writes. Nothing can fail, since the level is valid and the bytes go to memory.
func deflated(fill func(io.Writer)) []byte {
	var packed bytes.Buffer
	deflater, _ := flate.NewWriter(&packed, flate.BestSpeed)
	fill(deflater)
	_ = deflater.Close()
	return packed.Bytes()
}

func deflate(f rr.Frame) []byte {
	return deflated(func(w io.Writer) {
		for p := range f.Format.Planes() {
			for y := range f.Rows(p) {
				_, _ = w.Write(f.Row(p, y))
			}
		}
	})
}

func deflateFloats(arrays ...[]float32) []byte {
	return deflated(func(w io.Writer) {
		for _, values := range arrays {
			_ = binary.Write(w, binary.LittleEndian, values)
		}
	})
}

// AddImage records a picture as one frame: its colours, as [rr.Upscaler.Upscale] gives them to the network.
func (r *Recorder) AddImage(ctx context.Context, img image.Image, source rr.Source) error {
	picture, shared, err := raster.Checked(img, r.options.MaxPixels)
	if err != nil {
		return err
	}
	colours := picture
	if r.options.Alpha != rr.AlphaSeparate {
		colours = picture.Visible(shared, r.options.Edge == rr.EdgeWrap)
	}
	if picture.Channels == 1 {
		colours = raster.Raster{Channels: 4, Bytes: picture.Bytes}.Blank(picture.Size)
		raster.Channel{Src: picture}.Load(colours.Frame(), image.Point{})
	}
	format := rr.Format{Depth: 8 * colours.Bytes}
	return r.AddFrame(ctx, rr.Frame{Format: format, Size: colours.Size, Planes: [3]rr.Plane{colours.Plane}}, source)
}

// Close ends the recording, which counts as cut off until then, and frees the device. It does not close the writer.
func (r *Recorder) Close() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.network.Close()
	err := r.err
	if err == nil {
		err = writeChunks(r.w, chunk{tagEnd, binary.LittleEndian.AppendUint64(nil, r.frames)})
	}
	r.err = rr.ErrClosed
	return err
}
