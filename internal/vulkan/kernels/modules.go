package kernels

import (
	"crypto/sha256"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"twofold/internal/vulkan/vk"
	"twofold/rr/shaders"
)

// Module is one compiled shader: a source of rr/shaders with its defines.
type Module struct {
	Name    string
	Source  string
	Defines []string
	Vulkan  vk.Version
}

// The sources that each variant compiles for itself.
const (
	blockSource  = "block/rr2_w.comp"
	mergeSource  = "stages/merge.comp"
	expandSource = "stages/expand.comp"
	headSource   = "stages/head.comp"
	sumsSource   = "probes/sums.comp"
	peakSource   = "probes/peak.comp"

	temporalGatherSource = "temporal/temporal_gather.comp"
	temporalHeadSource   = "temporal/temporal_head.comp"
)

// The sources that variants share.
const (
	gatherSource = "stages/gather.comp"
	unpackSource = "pixels/unpack.comp"
	packSource   = "pixels/pack.comp"
	showSource   = "pixels/show.comp"
	meansSource  = "probes/means.comp"
	copySource   = "probes/copy.comp"

	prepareSource = "temporal/prepare.comp"
	warpSource    = "temporal/warp.comp"

	// ComposeSource and EnlargeSource are the viewer's.
	ComposeSource = "viewer/compose.comp"
	EnlargeSource = "viewer/enlarge.comp"
)

var (
	ownSources = []string{
		blockSource, mergeSource, expandSource, headSource, sumsSource, peakSource,
		temporalGatherSource, temporalHeadSource,
	}
	commonSources = []string{
		unpackSource, packSource, showSource, copySource, prepareSource, warpSource, ComposeSource, EnlargeSource,
	}
	// These multiply in floats whatever the variant, and differ only in how they round to half precision.
	roundingSources = []string{gatherSource, meansSource}
	// The lanes body has these in block/lanes. It fuses the other layers, and borrows their shaders for when it cannot.
	lanesSources = []string{blockSource, mergeSource, sumsSource}
	// For these it borrows from the body for any matrices.
	onPlainMatrices = []string{peakSource, temporalHeadSource}
)

// Modules lists everything that is compiled.
func Modules() (all []Module) {
	for _, v := range slices.Concat(variants, emulations) {
		for _, source := range slices.Concat(ownSources, commonSources, roundingSources) {
			module := v.module(source)
			if !slices.ContainsFunc(all, func(m Module) bool { return m.Name == module.Name }) {
				all = append(all, module)
			}
		}
	}
	return all
}

// owner returns the variant whose defines and weights a source has when v uses it.
func (v Variant) owner(source string) Variant {
	switch {
	case slices.Contains(commonSources, source):
		return Variant{Name: "common", Operands: vk.Float16, floatsOnly: true}
	case slices.Contains(roundingSources, source) && v.floatsOnly:
		return Variant{Name: "common-f32", Operands: vk.Float16, floatsOnly: true, tiled: true}
	case slices.Contains(roundingSources, source):
		return Variant{Name: "common-f16", Operands: vk.Float16, tiled: true}
	case source == temporalGatherSource:
		return v.forFineOperands()
	case v.Body != Lanes || slices.Contains(lanesSources, source):
		return v
	case slices.Contains(onPlainMatrices, source) && !v.emulated && v.holdsBytes():
		return Named("coopmat-int8")
	case slices.Contains(onPlainMatrices, source) && !v.emulated:
		return Named("coopmat-f16")
	default:
		return Named("portable-f16")
	}
}

func (v Variant) module(source string) Module {
	owner := v.owner(source)
	name := owner.Name + "." + strings.TrimSuffix(path.Base(source), ".comp")
	if owner.Body == Lanes {
		source = path.Join("block/lanes", path.Base(source))
	}
	return Module{Name: name, Source: source, Defines: owner.Defines(), Vulkan: owner.vulkan()}
}

// Defines returns what the variant's sources are compiled with, each as NAME=VALUE.
func (v Variant) Defines() (defines []string) {
	flag := func(name string, on bool) {
		if on {
			defines = append(defines, name+"=1")
		}
	}
	flag("FLOAT16", !v.floatsOnly)
	flag("INT8", v.Operands == vk.Int8)
	flag("FP8", v.Operands == vk.E4M3)
	flag("MATRICES", v.Body == Matrices)
	flag("STAGED", v.Body == Matrices || v.tiled || v.staged)
	flag("TILED", v.tiled)
	flag("PAIRED", v.paired)
	flag("NARROW", v.narrow)
	flag("EMULATED", v.emulated)
	return defines
}

// File returns where the module's SPIR-V lies in rr/shaders.
func (m Module) File() string { return "spv/" + m.Name + ".spv" }

// SPIRV returns the embedded module. A test opens every one, so a missing file is a broken build.
func (m Module) SPIRV() []byte {
	data, err := shaders.Files.ReadFile(m.File())
	if err != nil {
		panic(err)
	}
	return data
}

// Common returns the SPIR-V of a source that has no variants.
func Common(source string) []byte { return Variant{}.module(source).SPIRV() }

// Fingerprint returns a hash of all the shaders.
var Fingerprint = sync.OnceValue(func() string {
	hash := sha256.New()
	for _, module := range Modules() {
		hash.Write(module.SPIRV())
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
})
