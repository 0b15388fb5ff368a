//go:build cgo

package main

import (
	"fmt"
	"sync"

	"twofold/rr"
)

// anyUpscaler is a *memory.Upscaler or a *memory.Sequence.
type anyUpscaler interface {
	Device() rr.Device
	Kernel() string
	Close()
}

// registry gives each upscaler the number that C holds in place of a pointer. No number is used twice, so a call on an
// upscaler that has been destroyed is an error, and cannot reach another one.
type registry struct {
	mu     sync.Mutex
	latest uintptr
	open   map[uintptr]anyUpscaler
}

var upscalers = registry{open: map[uintptr]anyUpscaler{}}

func (r *registry) add(upscaler anyUpscaler) uintptr {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.latest++
	r.open[r.latest] = upscaler
	return r.latest
}

func (r *registry) find(handle uintptr) (anyUpscaler, error) {
	if handle == 0 {
		return nil, fmt.Errorf("%w: the upscaler is NULL", rr.ErrOption)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	upscaler, found := r.open[handle]
	if !found {
		return nil, rr.ErrClosed
	}
	return upscaler, nil
}

func (r *registry) remove(handle uintptr) (anyUpscaler, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	upscaler, found := r.open[handle]
	delete(r.open, handle)
	return upscaler, found
}
