//go:build !cgo

package vk

import "fmt"

// Load always fails, since Vulkan cannot be called without cgo.
func Load(Options) (Instance, error) {
	return nil, fmt.Errorf("%w: this program was built without cgo", ErrNoLoader)
}
