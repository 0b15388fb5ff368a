// Package staging is the Vulkan back end. It brings frames from the host to a device, submits what package program
// records, and brings the results back, or leaves them in a picture on the device.
package staging

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"twofold/internal/network/backend"
	"twofold/internal/network/model"
	"twofold/internal/vulkan/kernels"
	"twofold/internal/vulkan/program"
	"twofold/internal/vulkan/vk"
)

// maxSlots lets one frame upload and one be read back while a third is computed.
const maxSlots = 3

// Backend is a backend.Backend on a Vulkan device.
type Backend struct {
	program *program.Program
	pace    *pace
	copier  copier

	busy chan struct{} // holds a token for each slot in use
	mu   sync.Mutex
	idle []*slot // a stack, so that a lone caller always gets the same arena
}

// Open makes a back end that runs a model with a variant. Each time that the device has been lost before makes its
// submissions shorter.
func Open(ctx context.Context, d *program.Device, v kernels.Variant, m *model.Model, losses int) (*Backend, error) {
	compiled, err := program.Compile(ctx, d, v, m)
	if err != nil {
		return nil, Classify(err)
	}
	return &Backend{
		program: compiled,
		pace:    newPace(losses),
		copier:  startCopier(),
		busy:    make(chan struct{}, maxSlots),
	}, nil
}

// Memory implements backend.Backend. The slots together take at most half of the device's memory.
func (b *Backend) Memory() int {
	adapter := b.program.Device.Adapter
	return int(min(adapter.MaxBuffer, adapter.Memory/(2*maxSlots)))
}

// Run implements backend.Backend.
func (b *Backend) Run(ctx context.Context, job *backend.Job) error { return b.run(ctx, job, nil) }

func (b *Backend) run(ctx context.Context, job *backend.Job, place *Place) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	// Only a pass that cannot be cut into tiles comes here so large.
	if limit := b.program.Device.Adapter.MaxBuffer; int64(job.Pass.Arena) > limit {
		return fmt.Errorf("%w: %d bytes, and a buffer holds at most %d",
			backend.ErrOutOfMemory, job.Pass.Arena, limit)
	}
	select {
	case b.busy <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	s := b.takeSlot()
	defer b.returnSlot(s)
	err := s.run(ctx, job, place)
	if err != nil {
		// Commands may still be under way, a semaphore may be left signalled, or a buffer half made.
		s.free()
	}
	return Classify(err)
}

func (b *Backend) takeSlot() *slot {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.idle) == 0 {
		return &slot{backend: b, scope: b.program.Device.NewScope()}
	}
	s := b.idle[len(b.idle)-1]
	b.idle = b.idle[:len(b.idle)-1]
	return s
}

func (b *Backend) returnSlot(s *slot) {
	b.mu.Lock()
	b.idle = append(b.idle, s)
	b.mu.Unlock()
	<-b.busy
}

// Close implements backend.Backend.
func (b *Backend) Close() {
	for _, s := range b.idle {
		s.free()
	}
	b.copier.stop()
	b.program.Close()
}

// Classify marks the failures of Vulkan that the engine can work around.
func Classify(err error) error {
	switch {
	case errors.Is(err, vk.OutOfDeviceMemory), errors.Is(err, vk.OutOfHostMemory):
		return fmt.Errorf("%w (%w)", backend.ErrOutOfMemory, err)
	case errors.Is(err, vk.DeviceLost), errors.Is(err, vk.Timeout):
		return fmt.Errorf("%w (%w)", backend.ErrDeviceLost, err)
	}
	return err
}
