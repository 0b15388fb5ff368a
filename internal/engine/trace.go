package engine

import (
	"context"
	"image"

	"twofold/internal/network/plan"
)

// Tracer sees every stage of every tile of a frame.
type Tracer interface {
	// Begin is called before each attempt at the frame, since a fallback starts it again.
	Begin()
	// See is called for one stage after another. Tiles overlap in time.
	See(Traced)
}

// Traced is the result of one stage on one tile. Within Keep it is the same however the frame is cut.
type Traced struct {
	Stage    *plan.Stage
	Out      []byte          // the stage's Out region, valid during the call
	In, Keep image.Rectangle // in the frame's input pixels; with Wrap, In reaches beyond the frame
}

type tracerKey struct{}

// WithTracer returns a context whose frames are traced. It reaches through the public API without being part of it.
func WithTracer(ctx context.Context, t Tracer) context.Context {
	return context.WithValue(ctx, tracerKey{}, t)
}

func tracerOf(ctx context.Context) Tracer {
	t, _ := ctx.Value(tracerKey{}).(Tracer)
	return t
}

func traceTile(t Tracer, pass *plan.Pass, in, keep image.Rectangle) func(int, []byte) {
	return func(stage int, out []byte) { t.See(Traced{&pass.Stages[stage], out, in, keep}) }
}
