package vp8l

import "testing"

func TestCodeLengthsStayCompleteWithinTheLimit(t *testing.T) {
	counts := make([]int, 30)
	for i := range counts {
		counts[i] = 1 << i
	}
	room := 1 << 15
	for _, length := range codeLengths(counts, 15) {
		room -= 1 << (15 - length) // panics beyond the limit
	}
	if room != 0 {
		t.Errorf("%d codewords are left", room)
	}
}
