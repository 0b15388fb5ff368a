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
	Pass       *plan.Pass
	Parameters model.Parameters
	Src        frame.Frame     // the picture, in the pass's size and format
	Keep       image.Rectangle // the part of the upscaled picture that is wanted, in output pixels
	Dst        frame.Frame     // receives Keep
	Preview    frame.Frame     // receives KeptInput, if the pass makes a preview

	// These are for a temporal model. Src has two values of Motion and one of Depth for each pixel, row by row.
	Motion, Depth []float32
	// History is read unless the parameters say Reset. It is replaced if the job succeeds, and only then.
	History *History

	// Times, unless nil, receives the time that each stage took on the device.
	Times []time.Duration
	// Trace, unless nil, is given the bytes of each stage's output, in order. They are valid during the call.
	Trace func(stage *plan.Stage, output []byte)
}

// KeptInput returns the input pixels under Keep.
func (j *Job) KeptInput() image.Rectangle {
	return image.Rectangle{Min: j.Keep.Min.Div(2), Max: j.Keep.Max.Div(2)}
}

// Backend runs one model with one kernel on one device. Every back end gives the same bytes.
type Backend interface {
	// Memory returns the most bytes that a pass may take.
	Memory() int
	// Run returns when job.Dst is written. It is safe for concurrent use, and concurrent calls overlap as far as
	// the device allows. Running a pass that it has recently run allocates nothing.
	Run(ctx context.Context, job *Job) error
	// Close frees everything. No Run may be under way.
	Close()
}

// RunOnHost does a job for a back end that computes in the host's memory, which holds the Bytes of the pass.
func RunOnHost(ctx context.Context, job *Job, memory []byte, runStage func(*plan.Stage)) error {
	pass := job.Pass
	frame.Copy(pass.Input.Frame(memory), job.Src)
	if pass.History != nil {
		job.CopyGeometry(pass.Input.Of(memory))
		if !job.Parameters.Reset {
			copy(pass.History.Of(memory), job.History.Bytes)
		}
	}
	for i := range pass.Stages {
		stage := &pass.Stages[i]
		start := time.Now()
		runStage(stage)
		if err := ctx.Err(); err != nil {
			return err
		}
		if job.Times != nil {
			job.Times[i] = time.Since(start)
		}
		if job.Trace != nil {
			job.Trace(stage, stage.Output.Of(memory))
		}
	}
	frame.Copy(job.Dst, pass.Output.Frame(memory).Sub(job.Keep))
	if pass.Preview != nil {
		frame.Copy(job.Preview, pass.Preview.Frame(memory).Sub(job.KeptInput()))
	}
	if pass.History != nil {
		copy(job.History.Replace(pass), pass.History.Of(memory))
	}
	return nil
}
