// Package vk is a small Vulkan binding for compute work on storage buffers. It loads Vulkan at run time and needs no
// Vulkan headers. Structures that hold pointers are built on the C stack, so the collector cannot touch a call's
// arguments. The API is a set of interfaces, so that callers build without cgo too; Load then reports ErrNoLoader.
package vk

import (
	"context"
	"errors"
	"image"
	"time"
	"unsafe"
)

// The two ways in which a machine can lack Vulkan.
var (
	ErrNoLoader = errors.New("no Vulkan loader")
	ErrNoDriver = errors.New("no Vulkan driver")
)

// ErrHidden means that the window takes no frames for now.
var ErrHidden = errors.New("the window is hidden")

// Options configures an Instance. The zero value is for production.
type Options struct {
	// Extensions are the instance extensions to enable, such as those that a window needs.
	Extensions []string
	// Surface, unless nil, makes the VkSurfaceKHR of the instance's one window.
	Surface func(instance unsafe.Pointer) (uint64, Result)
	// Validate, unless nil, turns on the validation layer with its synchronisation checks and receives its messages.
	Validate func(message string)
	// Fail, unless nil, is asked before every call that can fail. Any answer but Success replaces the call.
	Fail func(call string) Result
}

// Instance is a connection to the machine's drivers.
type Instance interface {
	// Adapters lists the devices that have Vulkan 1.1 and a compute queue, in the loader's order.
	Adapters() []Adapter
	// Open creates a logical device on Adapters()[index], with every feature that the Adapter reports.
	Open(index int, options DeviceOptions) (Device, error)
	// Objects counts the live Vulkan objects, the instance included.
	Objects() int
	// Close destroys the instance, unless a device has hung. Its devices must be closed.
	Close()
}

// DeviceOptions holds what is only enabled on request.
type DeviceOptions struct {
	Statistics bool   // the compiler's figures for Device.Statistics, if the adapter has them
	Cache      []byte // an earlier Device.Cache
}

// Device is a logical device. It is safe for concurrent use.
type Device interface {
	// NewScope returns an empty owner of objects.
	NewScope() Scope
	// NewSwapchain returns a swapchain of no size for the window. The Adapter must say that it Presents.
	NewSwapchain() Swapchain
	// Cache returns the pipeline cache's contents.
	Cache() ([]byte, error)
	// Statistics returns what the compiler says about a pipeline; nothing if they are not enabled.
	Statistics(Pipeline) ([]Statistic, error)
	// Lost reports whether the device was reset or has hung. Every call that can fail then gives DeviceLost.
	Lost() bool
	// Close destroys the device. Its scopes must be closed.
	Close()
}

// Scope creates objects and destroys them together, so that no error path has to. It is safe for concurrent use.
type Scope interface {
	Buffer(size int, where Memory) (Buffer, error)
	// Pipeline compiles a compute shader. Constants are the specialisation constants from id 0. Unless lanes is zero,
	// the shader runs in full subgroups of that size.
	Pipeline(spirv []byte, constants []uint32, lanes int) (Pipeline, error)
	// Bindings puts buffers at the bindings from 0 of set 0: up to four storage buffers, which is as many as every
	// device allows, and after the fourth a uniform buffer.
	Bindings(buffers ...Buffer) (Bindings, error)
	// Rebind replaces the buffers of bindings that no command under way uses. Commands must then be recorded again.
	Rebind(bindings Bindings, buffers ...Buffer)
	Semaphore() (Semaphore, error)
	// Commands returns an empty command buffer for a queue, with room for a number of timestamps.
	Commands(queue Queue, timestamps int) (Commands, error)
	// Close waits for the scope's commands and destroys its objects. The scope is then empty and can be used again.
	Close()
}

// Commands is a command buffer that is recorded once and submitted many times, by one goroutine at a time.
type Commands interface {
	// Record replaces the commands. They must not be under way.
	Record(func(Recorder)) error
	// Submit starts the commands once wait is signalled, and signals signal at their end. Either may be zero.
	Submit(wait, signal Semaphore) error
	// Wait returns when the commands are not under way. A device that takes too long gives Timeout.
	Wait(ctx context.Context) error
	// Intervals gives the times between consecutive timestamps of the last run: zeros if the queue has no clock.
	Intervals(times []time.Duration) error
}

// Swapchain shows buffers in the window, for one goroutine at a time.
type Swapchain interface {
	// Resize returns the size that the window really has, zero if it is minimised, and whether its pixels are BGRA.
	Resize(want image.Point) (size image.Point, blueFirst bool, err error)
	// Present shows rows of four-byte pixels at the next refresh. After OutOfDate, call Resize.
	Present(ctx context.Context, pixels Buffer) error
	Close()
}

// Recorder appends commands.
type Recorder interface {
	Dispatch(p Pipeline, b Bindings, push *Push, groups image.Point)
	Copy(dst, src Buffer, spans ...Span)
	// Barrier makes all that came before on this queue visible to all that follows.
	Barrier()
	// HostBarrier makes the copies that came before visible to the host.
	HostBarrier()
	// Timestamp reads the device's clock when all that came before has finished, if the commands have room for that.
	Timestamp()
}

// Span is a run of bytes to copy, and its offsets in the two buffers.
type Span struct{ To, From, Bytes int }

// Push is the push constants of the one pipeline layout: as many as every device allows.
type Push = [32]uint32

// Handles of objects that a Scope owns.
type (
	// Pipeline is a compiled compute shader.
	Pipeline uint64
	// Bindings is a descriptor set.
	Bindings uint64
	// Semaphore orders two submissions.
	Semaphore uint64
)

// Buffer is a storage buffer that every queue may use.
type Buffer struct {
	Size   int
	Bytes  []byte // its contents, if it is in HostMemory
	handle uint64
	serial uint64 // drivers hand out a freed buffer's handle again
}

// Is reports whether b and other are one buffer.
func (b Buffer) Is(other Buffer) bool { return b.serial == other.serial }

// Memory says where a buffer lives.
type Memory int

// The kinds of memory.
const (
	DeviceMemory Memory = iota
	HostMemory          // mapped and coherent; cached where possible, since uncached reads are very slow
)

// Queue names a queue by its job. Jobs share a queue where the device has too few.
type Queue int

// The queues. Upload and Download only copy, on the device's copy engines if it has any. Compute also draws the
// viewer's window: with a second such queue, switching between the two cost an H100 0.3 ms a frame.
const (
	Compute Queue = iota
	Upload
	Download
	queueCount
)

// Statistic is one figure from the driver's compiler, such as a count of registers.
type Statistic struct {
	Name  string
	Value float64
}
