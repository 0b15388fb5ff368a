package cli

import (
	"context"
	"sync"

	"twofold/rr"
)

// setUpError is a failure to open the device. It is no fault
// of any input.
type setUpError struct{ error }

func (e setUpError) Unwrap() error { return e.error }

func (c *command) options() rr.Options {
	return rr.Options{
		Model:     c.model,
		ModelData: c.modelFile,
		Strength:  c.strength,
		Source:    c.source,
		Edge:      c.edge,
		Alpha:     c.alpha,
		Device:    c.device,
		Kernel:    c.kernel,
		Tile:      c.tile,
		MaxPixels: c.size.maxPixels,
		Notify:    func(message string) { c.console.notef("%s", message) },
	}
}

// opening is an upscaler that is set up once, in the background, and not before
// an input has been found to need it.
type opening struct {
	start    func()
	cancel   context.CancelFunc
	finished sync.WaitGroup
	upscaler *rr.Upscaler
	err      error
}

func newOpening(ctx context.Context, options rr.Options) *opening {
	ctx, cancel := context.WithCancel(ctx)
	o := &opening{cancel: cancel}
	o.start = sync.OnceFunc(func() {
		o.finished.Go(func() { o.upscaler, o.err = rr.New(ctx, options) })
	})
	return o
}

// open waits for the upscaler.
func (o *opening) open() (*rr.Upscaler, error) {
	o.start()
	o.finished.Wait()
	if o.err != nil {
		return nil, setUpError{o.err}
	}
	return o.upscaler, nil
}

// opened returns the upscaler if it was ever started and came up, and else nil.
func (o *opening) opened() *rr.Upscaler {
	o.cancel()
	o.finished.Wait()
	return o.upscaler
}

func (o *opening) close() {
	if upscaler := o.opened(); upscaler != nil {
		upscaler.Close()
	}
}
