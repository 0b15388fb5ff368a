//go:build cgo

package main

import (
	"fmt"
	"sync"

	"twofold/integrations/c/host/memory"
	"twofold/rr"
)

// registry gives each upscaler the number that C holds in place of a pointer. No number is used twice, so a call on an
// upscaler that has been destroyed is an error, and cannot reach another one.
type registry struct {
	mu     sync.Mutex
	latest uintptr
	open   map[uintptr]*memory.Upscaler
}

var upscalers = registry{open: map[uintptr]*memory.Upscaler{}}

func (r *registry) add(upscaler *memory.Upscaler) uintptr {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.latest++
	r.open[r.latest] = upscaler
	return r.latest
}

func (r *registry) find(handle uintptr) (*memory.Upscaler, error) {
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

func (r *registry) remove(handle uintptr) (*memory.Upscaler, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	upscaler, found := r.open[handle]
	delete(r.open, handle)
	return upscaler, found
}
