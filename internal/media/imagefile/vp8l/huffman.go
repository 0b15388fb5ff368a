package vp8l

import (
	"cmp"
	"encoding/binary"
	"math/bits"
	"slices"
)

// bitWriter packs values into bytes, the lowest bit first.
type bitWriter struct {
	data    []byte
	pending uint64
	count   int // of the pending bits, under 32
}

// write appends a value of up to 32 bits.
func (w *bitWriter) write(value uint32, count int) {
	w.pending |= uint64(value) << w.count
	w.count += count
	if w.count >= 32 {
		w.data = binary.LittleEndian.AppendUint32(w.data, uint32(w.pending))
		w.pending >>= 32
		w.count -= 32
	}
}

func (w *bitWriter) flag(set bool) {
	if set {
		w.write(1, 1)
	} else {
		w.write(0, 1)
	}
}

func (w *bitWriter) join(other *bitWriter) {
	for word := range slices.Chunk(other.data, 4) {
		w.write(binary.LittleEndian.Uint32(word), 32)
	}
	w.write(uint32(other.pending), other.count)
}

// finish pads to a whole byte and returns all bytes.
func (w *bitWriter) finish() []byte {
	return append(w.data, binary.LittleEndian.AppendUint32(nil, uint32(w.pending))[:(w.count+7)/8]...)
}

// codeword is a symbol's bits, in the order of writing.
type codeword struct {
	bits   uint32
	length int
}

func (w *bitWriter) put(c codeword) { w.write(c.bits, c.length) }

// codeLengths returns the lengths of a Huffman code for the symbols that occur.
// Rare ones are counted as ever less rare until no length passes the limit.
func codeLengths(counts []int, limit int) []int {
	type tree struct {
		weight  int
		symbols []int
	}
	byWeight := func(a, b tree) int { return cmp.Compare(a.weight, b.weight) }
	for floor := 1; ; floor *= 2 {
		var forest []tree
		for symbol, count := range counts {
			if count > 0 {
				forest = append(forest, tree{max(count, floor), []int{symbol}})
			}
		}
		lengths := make([]int, len(counts))
		if len(forest) < 2 { // the format wants a length for a lone symbol too
			lengths[slices.Index(counts, slices.Max(counts))] = 1
		}
		slices.SortStableFunc(forest, byWeight)
		for len(forest) > 1 {
			joined := tree{forest[0].weight + forest[1].weight, slices.Concat(forest[0].symbols, forest[1].symbols)}
			for _, symbol := range joined.symbols {
				lengths[symbol]++
			}
			at, _ := slices.BinarySearchFunc(forest[2:], joined, byWeight)
			forest = slices.Insert(forest[2:], at, joined)
		}
		if slices.Max(lengths) <= limit {
			return lengths
		}
	}
}

// canonicalCode returns the code that lengths stand for. A lone symbol takes no bits.
func canonicalCode(lengths []int) []codeword {
	code := make([]codeword, len(lengths))
	next, used := uint32(0), 0
	for length := 1; length <= slices.Max(lengths); length++ {
		for symbol := range lengths {
			if lengths[symbol] == length {
				code[symbol] = codeword{bits.Reverse32(next) >> (32 - length), length} // its top bit is written first
				next++
				used++
			}
		}
		next <<= 1
	}
	if used == 1 {
		clear(code)
	}
	return code
}
