package vk

import (
	"context"
	"slices"
)

// Run starts commands once wait (unless zero) is signalled, and waits for them.
func Run(ctx context.Context, commands Commands, wait Semaphore) error {
	if err := commands.Submit(wait, 0); err != nil {
		return err
	}
	return commands.Wait(ctx)
}

// Execute records commands and runs them.
func Execute(ctx context.Context, commands Commands, wait Semaphore, record func(Recorder)) error {
	if err := commands.Record(record); err != nil {
		return err
	}
	return Run(ctx, commands, wait)
}

// once runs commands that are not worth keeping, on the compute queue.
func once(ctx context.Context, device Device, record func(Recorder)) error {
	scope := device.NewScope()
	defer scope.Close()
	commands, err := scope.Commands(Compute, 0)
	if err != nil {
		return err
	}
	return Execute(ctx, commands, 0, record)
}

// Write copies spans of data into a buffer, for all later commands of the compute queue.
func Write(ctx context.Context, device Device, buffer Buffer, data []byte, spans ...Span) error {
	scope := device.NewScope()
	defer scope.Close()
	staging, err := scope.Buffer(len(data), HostMemory)
	if err != nil {
		return err
	}
	copy(staging.Bytes, data)
	return once(ctx, device, func(r Recorder) {
		r.Barrier()
		r.Copy(buffer, staging, spans...)
		r.Barrier()
	})
}

// Constant puts data, which must not be empty, into a new buffer of scope in the device's memory.
func Constant(ctx context.Context, device Device, scope Scope, data []byte) (Buffer, error) {
	buffer, err := scope.Buffer(len(data), DeviceMemory)
	if err != nil {
		return Buffer{}, err
	}
	return buffer, Write(ctx, device, buffer, data, Span{Bytes: len(data)})
}

// Read returns a copy of a part of a buffer, once the compute queue has finished with it.
func Read(ctx context.Context, device Device, buffer Buffer, offset, size int) ([]byte, error) {
	scope := device.NewScope()
	defer scope.Close()
	staging, err := scope.Buffer(size, HostMemory)
	if err != nil {
		return nil, err
	}
	err = once(ctx, device, func(r Recorder) {
		r.Barrier()
		r.Copy(staging, buffer, Span{From: offset, Bytes: size})
		r.HostBarrier()
	})
	if err != nil {
		return nil, err
	}
	return slices.Clone(staging.Bytes), nil
}
