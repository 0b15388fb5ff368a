//go:build cgo

package vk

import "testing"

func TestTheComputeFamily(t *testing.T) {
	var (
		universal = family{flags: computes | draws | copies, clockBits: 64}
		computing = family{flags: computes | copies, clockBits: 64}
		copying   = family{flags: copies, clockBits: 64}
	)
	clockless := func(f family) family { return family{flags: f.flags} }
	for _, c := range []struct {
		what     string
		families families
		window   bool
		want     int
	}{
		{"one family", families{universal}, false, 0},
		{"one that only computes", families{universal, copying, computing}, false, 2},
		{"a window", families{computing, universal}, true, 1},
		{"no clock where it only computes", families{universal, clockless(computing)}, false, 0},
		{"a clock in the second such", families{universal, clockless(computing), computing}, false, 2},
		{"no clock at all", families{clockless(universal), clockless(computing)}, false, 1},
		{"a window without a clock", families{computing, clockless(universal)}, true, 1},
		{"a window, and nothing draws", families{copying, computing}, true, 1},
		{"nothing computes", families{copying}, false, -1},
	} {
		if got := c.families.forCompute(c.window); got != c.want {
			t.Errorf("%s: family %d, not %d", c.what, got, c.want)
		}
	}
}
