package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"twofold/internal/vulkan/kernels"
	"twofold/internal/vulkan/vk"
)

// What a kernel needs is found by asking Variant.Runs about made-up devices, so that the rules are written only there.

// features is a set of the names that data.h gives to features.
type features map[string]bool

func (f *features) add(names ...string) {
	if *f == nil {
		*f = features{}
	}
	for _, name := range names {
		(*f)[name] = true
	}
}

func (f features) String() string {
	if len(f) == 0 {
		return "0"
	}
	return strings.Join(slices.Sorted(maps.Keys(f)), " | ")
}

const mostLanes = 128

// halves is the product that a kernel may need beside its own.
var halves = vk.MatrixShape{M: 16, N: 16, K: 16, Operands: vk.Float16}

var elementNames = map[vk.Element]string{
	0: "TFVK_NO_ELEMENT", vk.Float16: "TFVK_HALVES", vk.E4M3: "TFVK_E4M3", vk.Int8: "TFVK_BYTES",
}

// ablest returns a device that runs every variant.
func ablest() vk.Adapter {
	a := vk.Adapter{
		Vendor: vk.NVIDIA, Version: vk.Version13, SharedMemory: 64 << 10, MinLanes: 1, MaxLanes: mostLanes,
		Float16: true, Int8: true, DotProducts: true, RoundEven16: true, RoundEven32: true, MemoryModel: true,
	}
	sides := []int{1, 2, 4, 8, 16, 32, 64}
	for _, operands := range []vk.Element{vk.Float16, vk.E4M3, vk.Int8} {
		for i := range len(sides) * len(sides) * len(sides) {
			m, n, k := sides[i%len(sides)], sides[i/len(sides)%len(sides)], sides[i/len(sides)/len(sides)]
			a.Matrices = append(a.Matrices, vk.MatrixShape{M: m, N: n, K: k, Operands: operands})
		}
	}
	return a
}

// deviceFor returns a device that runs a variant, with no more products than that takes.
func deviceFor(v kernels.Variant) vk.Adapter {
	a := ablest()
	shape, _ := v.Shape(a)
	a.Matrices = []vk.MatrixShape{shape, halves}
	return a
}

// runsWith reports whether a variant runs on a device for it that has been changed.
func runsWith(v kernels.Variant, change func(*vk.Adapter)) bool {
	a := deviceFor(v)
	change(&a)
	return v.Runs(a) == nil
}

// kernel returns a tfvk_kernel. The models must have been written, since their shaders add to what it needs.
func (g *generator) kernel(index int) (entry string, err error) {
	v, needs := g.variants[index], &g.needs[index]
	for name, without := range map[string]func(*vk.Adapter){
		"TFVK_FLOAT16":       func(a *vk.Adapter) { a.Float16 = false },
		"TFVK_INT8":          func(a *vk.Adapter) { a.Int8 = false },
		"TFVK_DOT_PRODUCTS":  func(a *vk.Adapter) { a.DotProducts = false },
		"TFVK_ROUND_EVEN_16": func(a *vk.Adapter) { a.RoundEven16 = false },
		"TFVK_MEMORY_MODEL":  func(a *vk.Adapter) { a.MemoryModel = false },
	} {
		if !runsWith(v, without) {
			needs.add(name)
		}
	}
	var shapes []string
	if v.Body != kernels.Plain {
		needs.add("TFVK_MATRICES", "TFVK_SUBGROUP_SIZES", "TFVK_FULL_SUBGROUPS")
		if shapes, err = usableShapes(v); err != nil {
			return "", err
		}
	}

	version := vk.Version11
	for !runsWith(v, func(a *vk.Adapter) { a.Version = version }) {
		version += vk.Version12 - vk.Version11
	}
	sharedBytes := 0
	for !runsWith(v, func(a *vk.Adapter) { a.SharedMemory = sharedBytes }) {
		sharedBytes += 1 << 10
	}
	vendor := vk.NVIDIA
	if runsWith(v, func(a *vk.Adapter) { a.Vendor = 0 }) {
		vendor = 0
	}
	yieldsTo := 0
	for i, other := range g.variants {
		if slices.Contains(v.YieldsTo, other.Name) {
			yieldsTo |= 1 << i
		}
	}
	return braces(quoted(v.Name), quoted(v.Kernel), *needs, uint32(version), sharedBytes, uint32(vendor),
		g.file.array("tfvk_usable_shape", shapes), yieldsTo), nil
}

// usableShapes returns a tfvk_usable_shape for each product that a variant can be built on.
func usableShapes(v kernels.Variant) (entries []string, err error) {
	for _, shape := range ablest().Matrices {
		for _, companion := range []vk.MatrixShape{{}, halves} {
			a := deviceFor(v)
			a.Matrices = []vk.MatrixShape{shape, companion}
			usable := 0
			for lanes := 1; lanes <= mostLanes; lanes *= 2 {
				usable |= lanesWithin(v, a, lanes, lanes)
			}
			if usable == 0 {
				continue
			}
			wanted, found := wantedLanes(v, a, usable)
			if !found {
				return nil, fmt.Errorf("%s: no one size of subgroup explains its choices for %v", v.Name, shape)
			}
			entries = append(entries, braces(shapeOf(shape), shapeOf(companion), wanted, usable))
			break
		}
	}
	return entries, nil
}

// lanesWithin returns the size of subgroup with which a variant uses a device's first product, if the device has those
// from least to most. It returns 0 if the variant does not use it.
func lanesWithin(v kernels.Variant, a vk.Adapter, least, most int) int {
	a.MinLanes, a.MaxLanes = least, most
	if used, _ := v.Shape(a); used != a.Matrices[0] || v.Runs(a) != nil {
		return 0
	}
	return v.SubgroupSize(a)
}

// wantedLanes returns the size with which the library's rule makes the variant's choice, for every range of sizes.
func wantedLanes(v kernels.Variant, a vk.Adapter, usable int) (wanted int, found bool) {
	for wanted = 1; wanted <= mostLanes; wanted *= 2 {
		agrees := true
		for least := 1; least <= mostLanes; least *= 2 {
			for most := least; most <= mostLanes; most *= 2 {
				agrees = agrees && min(max(wanted, least), most)&usable == lanesWithin(v, a, least, most)
			}
		}
		if agrees {
			return wanted, true
		}
	}
	return 0, false
}

func shapeOf(s vk.MatrixShape) string { return braces(s.M, s.N, s.K, elementNames[s.Operands]) }

// capabilities gives the features that an engine must enable for each capability that SPIR-V may declare.
var capabilities = map[uint32][]string{
	1:    nil,                      // Shader
	9:    {"TFVK_FLOAT16"},         // Float16
	39:   {"TFVK_INT8"},            // Int8
	61:   nil,                      // GroupNonUniform
	65:   {"TFVK_SUBGROUP_TYPES"},  // GroupNonUniformShuffle, which is used on halves
	4212: {"TFVK_FLOAT8"},          // Float8EXT
	4213: {"TFVK_FLOAT8_MATRICES"}, // Float8CooperativeMatrixEXT
	5345: {"TFVK_MEMORY_MODEL"},    // VulkanMemoryModel
	6018: {"TFVK_DOT_PRODUCTS"},    // DotProductInput4x8BitPacked
	6019: {"TFVK_DOT_PRODUCTS"},    // DotProduct
	6022: {"TFVK_MATRICES"},        // CooperativeMatrixKHR
}

// addNeedsOf adds what a module declares. It begins with a header, and then one instruction for each capability:
//
//	magic  version  generator  bound  0  |  2<<16 | 17  capability  |  ...
func (f *features) addNeedsOf(module kernels.Module) error {
	const headerWords, opCapability = 5, 2<<16 | 17
	words := wordsOf(module.SPIRV())
	for i := headerWords; words[i] == opCapability; i += 2 {
		names, known := capabilities[words[i+1]]
		if !known {
			return fmt.Errorf("%s declares the capability %d, whose feature is unknown", module.Name, words[i+1])
		}
		f.add(names...)
	}
	if module.Vulkan >= vk.Version13 {
		f.add("TFVK_MAINTENANCE4") // for the way in which such a module may state the size of its workgroup
	}
	return nil
}
