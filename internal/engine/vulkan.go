package engine

import (
	"context"
	"errors"

	"twofold/internal/backend"
)

// Driver is the machine's Vulkan.
type Driver struct{}

func vulkanKernels() []string { return []string{"coopmat", "portable", "fp8"} }

func (m *machine) addVulkan(*Driver) { m.missing = errors.New("this build has no Vulkan back end") }

func lacksVulkan(error) bool { return true }

func checkSums(context.Context, backend.Backend) error { return nil }

func simdVariants() []Variant { return nil }
