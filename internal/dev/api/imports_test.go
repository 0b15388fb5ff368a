package api

import (
	"slices"
	"strings"
	"testing"
)

// layers lists the folders of the product from the bottom up. A package may import its own layer and those before it.
var layers = []string{
	"internal/pixels",
	"internal/network",
	"internal/media/atomicfile",
	"internal/cpu",
	"rr/shaders",
	"internal/vulkan/vk",
	"internal/vulkan/kernels",
	"internal/vulkan/program",
	"internal/vulkan/staging",
	"internal/engine",
	"internal/mpv",
	"rr/weights",
	"rr",
	"replay",
	"internal/media",
	"internal/dev/scene",
	"internal/app",
	"", // commands, integrations and tools
}

func layerOf(path string) int {
	return slices.IndexFunc(layers, func(folder string) bool {
		return folder == "" || strings.HasPrefix(path+"/", "twofold/"+folder+"/")
	})
}

func TestImportsPointOneWay(t *testing.T) {
	packages := goList(t, "-f", "{{.ImportPath}} {{join .Imports \" \"}}", "twofold/...")
	if len(packages) < len(layers) {
		t.Fatalf("only found %v", packages)
	}
	for _, line := range packages {
		paths := strings.Fields(line)
		if strings.HasSuffix(paths[0], "test") {
			continue // It serves tests alone.
		}
		for _, imported := range paths[1:] {
			if strings.HasPrefix(imported, "twofold/") && layerOf(imported) > layerOf(paths[0]) {
				t.Errorf("%s imports %s, which lies above it", paths[0], imported)
			}
		}
	}
}

// A program that uses the library then builds with no go.sum, and downloads nothing.
func TestTheLibraryNeedsNoOtherModule(t *testing.T) {
	for _, system := range []string{"linux", "windows", "darwin"} {
		t.Setenv("GOOS", system)
		modules := goList(t, "-deps", "-f", "{{with .Module}}{{.Path}}{{end}}", "twofold/rr/...", "twofold/replay")
		if modules = slices.Compact(modules); !slices.Equal(modules, []string{"twofold"}) {
			t.Errorf("on %s, the library needs %q", system, modules)
		}
	}
}
