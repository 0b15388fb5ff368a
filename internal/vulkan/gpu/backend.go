package gpu

import (
	"context"
	"fmt"
	"sync"

	"twofold/internal/network/backend"
	"twofold/internal/network/plan"
	"twofold/internal/vulkan/kernels"
	"twofold/internal/vulkan/vk"
)

// maxSlots lets one frame upload and one be read back while a third is computed.
const maxSlots = 3

// Backend is a backend.Backend on a logical device of its own, so that its loss leaves other back ends usable.
type Backend struct {
	device   vk.Device
	limits   plan.Limits
	programs *programs
	copier   copier

	busy chan struct{} // holds a token for each slot in use
	mu   sync.Mutex
	idle []*slot // a stack, so that a lone caller always gets the same arena
}

// Open makes a back end for a variant on Devices()[index]. It compiles and allocates nothing yet.
func (d *Driver) Open(index int, variant kernels.Variant) (*Backend, error) {
	adapter := d.instance.Adapters()[index]
	caps := capsOf(adapter)
	if err := variant.Runs(caps); err != nil {
		return nil, fmt.Errorf("%s: %w", adapter.Name, err)
	}
	cache := openCache(fmt.Sprintf("%x-%s", adapter.CacheUUID, variant.Name))
	device, err := d.instance.Open(index, vk.DeviceOptions{Float8: variant.Kernel == "fp8", Statistics: d.statistics, Cache: cache.load()})
	if err != nil {
		return nil, classify(err)
	}
	return &Backend{
		device:   device,
		limits:   plan.Limits{Arena: int(min(adapter.MaxBuffer, adapter.Memory/(2*maxSlots)))},
		programs: newPrograms(device, variant, caps, cache),
		copier:   startCopier(),
		busy:     make(chan struct{}, maxSlots),
	}, nil
}

// Limits implements backend.Backend.
func (b *Backend) Limits() plan.Limits { return b.limits }

// Run implements backend.Backend.
func (b *Backend) Run(ctx context.Context, job *backend.Job) error {
	return b.withSlot(ctx, func(s *slot) error { return s.run(ctx, job) })
}

// withSlot lends a slot to use.
func (b *Backend) withSlot(ctx context.Context, use func(*slot) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	select {
	case b.busy <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	s := b.takeSlot()
	defer b.returnSlot(s)
	err := use(s)
	if err != nil && err != ctx.Err() { //nolint:errorlint // a failed call during a cancellation is still a failure
		// A semaphore may be left signalled, or a buffer half made.
		s.free()
	}
	return classify(err)
}

func (b *Backend) takeSlot() *slot {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.idle) == 0 {
		return &slot{Backend: b, scope: b.device.NewScope()}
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
	b.programs.scope.Close()
	b.device.Close()
}

// once runs commands that are not worth keeping.
func once(ctx context.Context, device vk.Device, record func(vk.Recorder)) error {
	scope := device.NewScope()
	defer scope.Close()
	commands, err := scope.Commands(vk.Compute, 0)
	if err != nil {
		return err
	}
	return vk.Execute(ctx, commands, 0, record)
}

// Constant puts data, which must not be empty, into a new buffer of scope in the device's memory.
func Constant(ctx context.Context, device vk.Device, scope vk.Scope, data []byte) (vk.Buffer, error) {
	buffer, err := scope.Buffer(len(data), vk.DeviceMemory)
	if err != nil {
		return buffer, err
	}
	temporary := device.NewScope()
	defer temporary.Close()
	staging, err := temporary.Buffer(len(data), vk.HostMemory)
	if err != nil {
		return buffer, err
	}
	copy(staging.Bytes, data)
	return buffer, once(ctx, device, func(r vk.Recorder) {
		r.Copy(buffer, 0, staging, 0, len(data))
		r.Barrier()
	})
}

// Read returns a copy of a part of a buffer, once the compute queue has finished with it.
func Read(ctx context.Context, device vk.Device, buffer vk.Buffer, offset, size int) ([]byte, error) {
	scope := device.NewScope()
	defer scope.Close()
	staging, err := scope.Buffer(size, vk.HostMemory)
	if err != nil {
		return nil, err
	}
	err = once(ctx, device, func(r vk.Recorder) {
		r.Barrier()
		r.Copy(staging, 0, buffer, offset, size)
		r.HostBarrier()
	})
	if err != nil {
		return nil, err
	}
	return append([]byte(nil), staging.Bytes...), nil
}
