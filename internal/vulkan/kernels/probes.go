package kernels

// Probe is a dispatch that measures a ceiling of the device.
type Probe struct {
	Shader     Shader
	Weights    []byte
	ArenaBytes int
	Push       Push
	Groups     int
	Work       int64 // multiply-adds, or bytes read plus bytes written
}

// Peak returns a dispatch of nothing but multiply-adds in the units that the variant uses, in that many workgroups.
func (v Variant) Peak(c Caps, groups int) Probe {
	const rounds, chains, threads = 1024, 8, 64
	b := &blob{Variant: v.owner("peak")}
	value := func(o, i int) float32 { return float32((o*7+i*3)%15-7) / 8 }
	perChain := threads
	if b.tile > 0 {
		b.operand(value, 2*b.tile, b.tile)
		perChain = threads / b.Lanes * b.tile * b.tile * b.tile
	} else {
		b.columns(value, 4, threads)
	}
	return Probe{
		Shader: v.shader("peak", c, rounds), Weights: b.bytes, ArenaBytes: quad, Groups: groups,
		Work: int64(groups) * rounds * chains * int64(perChain),
	}
}

// Copy returns a dispatch that copies that many mebibytes, at most 255, within the arena.
func Copy(c Caps, mebibytes int) Probe {
	const groupBytes = 4096
	bytes := mebibytes << 20
	return Probe{
		Shader: row(common).shader("copy", c), Weights: make([]byte, quad), ArenaBytes: 2 * bytes,
		Push: Push{2: uint32(bytes)}, Groups: bytes / groupBytes, Work: 2 * int64(bytes),
	}
}
