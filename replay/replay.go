// Package replay records what the network computes, and checks it again on any device.
//
// A recording holds the model, the input frames, and for each frame digests of every stage's tokens and of the output.
// Every device, kernel and tile size gives the same bytes, so a recording made on a CPU proves a GPU right, or names
// the stage and the place where it goes wrong.
package replay

import (
	"context"
	"errors"
	"fmt"
	"image"
	"io"

	"twofold/internal/engine"
	"twofold/internal/network/reference/temporal"
	"twofold/rr"
)

// The errors for a file that cannot be read, for [errors.Is].
var (
	ErrNotRecording = errors.New("not a Twofold recording")
	ErrVersion      = errors.New("unsupported version of the recording format")
	ErrDamaged      = errors.New("damaged recording")
)

// Mismatch is the error for a frame that does not give the recorded bytes.
type Mismatch struct {
	Frame int // from 1
	// Stage is the first that differs, by its name in the model, or "output". If layers differ only when the kernel
	// fuses them, their names are joined by +.
	Stage string
	// Area surrounds all that differs in that stage, in input pixels.
	Area image.Rectangle
}

func (m *Mismatch) Error() string {
	return fmt.Sprintf("frame %d differs from the recording, first in stage %q, at input pixel %v and up to %v",
		m.Frame, m.Stage, m.Area.Min, m.Area.Max.Sub(image.Pt(1, 1)))
}

// Report says how far [Verify] came, and on what.
type Report struct {
	Frames         int    // that gave the recorded bytes
	Device, Kernel string // empty if no device was opened
}

// Verify runs every frame of a recording and compares the results with the recorded ones. The model, the hints and the
// edge come from the recording, and the other options from o. At the first difference it returns a [*Mismatch].
func Verify(ctx context.Context, recording io.Reader, o rr.Options) (report Report, err error) {
	r, err := NewReader(recording, o.MaxPixels)
	if err != nil {
		return report, err
	}
	o.ModelData = r.model
	o.Edge = r.options.Edge
	n, err := openNetwork(ctx, o)
	if err != nil {
		return report, err
	}
	defer n.Close()
	if n.model.Temporal != r.temporal {
		return report, fmt.Errorf("%w: its model is of another kind than its frames", ErrDamaged)
	}
	for {
		err = n.verifyNext(ctx, r, report.Frames+1)
		choice := n.Last().Choice()
		report.Device = choice.Device.Name
		report.Kernel = choice.Variant.Name
		if err == io.EOF { //nolint:errorlint // a wrapped EOF is a file that is cut off
			return report, nil
		} else if err != nil {
			return report, err
		}
		report.Frames++
	}
}

// verifyNext runs the recording's next frame in every way.
func (n *network) verifyNext(ctx context.Context, r *Reader, number int) error {
	e, err := r.next()
	if err != nil {
		return err
	}
	want := n.blank(e.Colour)
	if err := want.unmarshal(e.digests); err != nil {
		return err
	}
	for _, how := range []way{layerByLayer, stageByStage, inOneGo} {
		if how == stageByStage && n.Last().Choice().Device.Index == engine.CPU {
			continue // It fuses nothing.
		}
		history := n.history
		if history != nil && how != inOneGo {
			history = history.Clone() // Only the last way moves the sequence on.
		}
		got, err := n.digest(ctx, e.input, how, history)
		if err != nil {
			return err
		}
		for i, d := range got {
			area := d.difference(want[i]).Intersect(e.Colour.Bounds())
			if d.stage == "" || area.Empty() {
				continue
			}
			if i < len(n.model.Layers)-1 {
				area = e.unmirrored(area)
			}
			return &Mismatch{number, d.stage, area}
		}
	}
	return nil
}

// unmirrored returns where an area of tokens lies in the input. A temporal model sees a frame mirrored by its jitter.
func (in input) unmirrored(area image.Rectangle) image.Rectangle {
	size := in.Colour.Size
	mirror := temporal.SettingOf(in.Jitter).Mirror
	if mirror[0] {
		area.Min.X, area.Max.X = size.X-area.Max.X, size.X-area.Min.X
	}
	if mirror[1] {
		area.Min.Y, area.Max.Y = size.Y-area.Max.Y, size.Y-area.Min.Y
	}
	return area
}
