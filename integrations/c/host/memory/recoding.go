package memory

import (
	"math/bits"
	"sync"
)

// recoding gives what each pair of bytes becomes, both read with the low byte first.
type recoding [1 << 16]uint16

type recodings struct{ toFrame, fromFrame *recoding }

type recodingKey struct {
	format *Format
	depth  int
}

var knownRecodings sync.Map // from recodingKey to recodings

// recodings returns the tables for the picture's samples. Those of 8 bits need none.
func (p Picture) recodings() recodings {
	if p.depth == 8 {
		return recodings{}
	}
	key := recodingKey{p.format, p.depth}
	known, found := knownRecodings.Load(key)
	if !found {
		known, _ = knownRecodings.LoadOrStore(key, newRecodings(p.format, p.depth))
	}
	return known.(recodings)
}

func newRecodings(format *Format, depth int) recodings {
	r := recodings{new(recoding), new(recoding)}
	shift := 0
	if format.highBits {
		shift = 16 - depth
	}
	white := 1<<depth - 1
	for v := range len(r.toFrame) {
		if format.IsYCbCr() {
			r.toFrame[v] = uint16(v >> shift)
			r.fromFrame[v] = uint16(v << shift)
			continue
		}
		// Deep RGB always has 16 bits in a frame, with the high byte first.
		stretched := (min(v, white)*0xffff + white/2) / white
		r.toFrame[v] = bits.ReverseBytes16(uint16(stretched))
		r.fromFrame[bits.ReverseBytes16(uint16(v))] = uint16((v*white + 0xffff/2) / 0xffff)
	}
	return r
}
