// Package backend is the contract between the engine and whatever runs a plan.
package backend

import (
	"context"
	"errors"
	"image"
	"time"

	"twofold/internal/network/model"
	"twofold/internal/network/plan"
	"twofold/internal/pixels/frame"
)

// Failures that the engine can work around.
var (
	ErrOutOfMemory = errors.New("out of device memory")
	ErrDeviceLost  = errors.New("device lost")
	ErrInexact     = errors.New("wrong result in the self-check")
)

// Job is one pass over one picture. A tile of a larger frame is a picture of its own.
type Job struct {
	Pass   *plan.Pass
	Source model.Source
	Src    frame.Frame     // the picture, in the pass's size and format
	Keep   image.Rectangle // the part of the upscaled picture that is wanted, in output pixels
	Dst    frame.Frame     // receives Keep

	// Times, unless nil, receives the time that each stage took on the device.
	Times []time.Duration
	// Trace, unless nil, is given the bytes of each stage's Out region, in order. They are valid during the call.
	Trace func(stage int, out []byte)
}

// Backend runs passes with one kernel on one device. Every back end gives the same bytes.
type Backend interface {
	// Limits returns what a plan for this back end must respect.
	Limits() plan.Limits
	// Run returns when job.Dst is written. It is safe for concurrent use, and concurrent calls overlap as far as
	// the device allows. Running a pass that it has recently run allocates nothing.
	Run(ctx context.Context, job *Job) error
	// Close frees everything. No Run may be under way.
	Close()
}
