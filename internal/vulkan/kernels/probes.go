package kernels

import (
	"image"

	"twofold/internal/network/exact"
	"twofold/internal/vulkan/vk"
)

// Probe is one dispatch outside any plan, which measures or checks a device.
type Probe struct {
	Dispatch
	Weights    []byte
	Arena      []byte // what the arena starts with; the rest is undefined
	ArenaBytes int

	Work int64  // of a measurement: multiply-adds, or bytes read plus bytes written
	Want []byte // of a check: what Stage.Result must then hold
}

// Peak returns a dispatch of nothing but multiply-adds in the units that the variant uses, in that many workgroups.
func (v Variant) Peak(a vk.Adapter, groups int) Probe {
	b := &blob{variant: v.owner(peakSource)}
	b.panel(hardMatrix(exact.Format2).Row, 0)
	const panelWork = 64 * channels * channels
	return Probe{
		Dispatch:   Dispatch{Shader: v.shader(peakSource, a, exact.Format2), Groups: image.Pt(groups, 1)},
		Weights:    b.bytes,
		ArenaBytes: quad,
		Work:       int64(groups) * peakRounds * panelWork,
	}
}

// Copy returns a dispatch that copies that many mebibytes, at most 255, within the arena.
func Copy(mebibytes int) Probe {
	const groupBytes = 4096
	bytes := mebibytes << 20
	return Probe{
		Dispatch: Dispatch{
			Shader: Shader{Module: Variant{}.module(copySource)},
			Stage:  Stage{Result: Grid{Offset: uint32(bytes)}},
			Groups: image.Pt(bytes/groupBytes, 1),
		},
		Weights:    make([]byte, quad),
		ArenaBytes: 2 * bytes,
		Work:       2 * int64(bytes),
	}
}
