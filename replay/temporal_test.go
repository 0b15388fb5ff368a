package replay

import (
	"bytes"
	"errors"
	"image"
	"io"
	"math"
	"slices"
	"sync"
	"testing"

	"twofold/internal/dev/pan"
	"twofold/rr"
	"twofold/rr/weights"
)

func panning(size image.Point, count int) (frames []rr.Rendered) {
	view := pan.View{Size: size, Start: image.Pt(200, 120), Speed: image.Pt(5, -3)}
	for i := range count {
		frames = append(frames, view.Frame(i))
	}
	return frames
}

// eventful has motion that is no number, the debug view, a reset and a change of size.
func eventful() []rr.Rendered {
	frames := slices.Concat(panning(image.Pt(27, 18), 7), panning(image.Pt(9, 11), 2))
	frames[2].Motion[100] = float32(math.NaN())
	frames[3].Debug = true
	frames[5].Reset = true
	return frames
}

// version2.rec is never recorded again: every later release has to verify it.
func TestTheFirstTemporalRecordingStillVerifies(t *testing.T) {
	verifying("version2.rec")(t, rr.Options{Kernel: "reference"})
}

func TestATemporalRecordingReadsBackItsFrames(t *testing.T) {
	r := must(NewReader(bytes.NewReader(recording(t, "temporal.rec")), 0))
	for i, want := range eventful() {
		if _, _, err := r.Next(); err != nil || !r.Temporal() {
			t.Fatalf("frame %d: %v", i, err)
		}
		got := r.Rendered()
		same := bytes.Equal(deflateFloats(got.Motion, got.Depth), deflateFloats(want.Motion, want.Depth)) &&
			bytes.Equal(deflate(got.Colour), deflate(want.Colour))
		if !same || got.Jitter != want.Jitter || got.Reset != want.Reset || got.Debug != want.Debug {
			t.Errorf("frame %d differs", i)
		}
	}
}

// The third frame is mirrored across and not down.
func TestAMismatchInMotionSaysWhereInTheInput(t *testing.T) {
	chunks := chunksOf(recording(t, "temporal.rec"))
	f := eventful()[2]
	at := image.Pt(4, 3)
	f.Motion[2*(at.Y*f.Colour.Size.X+at.X)] = 3
	chunks[2+2*4+2].data = deflateFloats(f.Motion, f.Depth)
	got := mismatchOf(t, chunks)
	if near := (image.Rectangle{at, at}).Inset(-2); got.Frame != 3 || got.Stage != "gather" || !got.Area.In(near) {
		t.Errorf("got %+v", *got)
	}
}

func TestARecorderTakesOnlyItsModelsKindOfFrame(t *testing.T) {
	f := panning(image.Pt(4, 4), 1)[0]
	temporal := must(NewRecorder(t.Context(), io.Discard, rr.Options{Model: "temporal-fast", Device: "cpu"}))
	single := must(NewRecorder(t.Context(), io.Discard, rr.Options{Model: "fast", Device: "cpu"}))
	for _, err := range []error{
		temporal.AddFrame(t.Context(), f.Colour, rr.SourceAuto),
		single.AddRendered(t.Context(), f),
	} {
		if !errors.Is(err, rr.ErrModel) {
			t.Errorf("got %v", err)
		}
	}
	must(0, errors.Join(temporal.Close(), single.Close()))
}

// A real GPU gets both models on every kernel. A software device gets the quicker one on its plainest kernel.
func TestAHundredFramesOfTheBuiltInTemporalModelsOnVulkan(t *testing.T) {
	check := func(name string, size image.Point) func(*testing.T, rr.Options) {
		s := script{rendered: func() []rr.Rendered { return panning(size, 100) }}
		recorded := sync.OnceValue(func() []byte { return s.record(t, rr.Options{Model: name, Device: "cpu"}) })
		return func(t *testing.T, o rr.Options) {
			if report, err := Verify(t.Context(), bytes.NewReader(recorded()), o); err != nil || report.Frames != 100 {
				t.Errorf("%s: %v, after %+v", name, err, report)
			}
		}
	}
	isHardware := func(kind string) bool { return kind != "cpu" && kind != "software" }
	onHardware := 0
	for _, name := range weights.TemporalNames() {
		onHardware += eachKernel(t, isHardware, check(name, image.Pt(203, 117)))
	}
	if onHardware == 0 {
		check("temporal-fast", image.Pt(8, 7))(t, rr.Options{Device: "0", Kernel: "portable-f32"})
	}
}
