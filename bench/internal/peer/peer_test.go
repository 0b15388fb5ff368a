package peer

import (
	"strings"
	"testing"
)

func TestEveryPassBecomesCompute(t *testing.T) {
	const texture = "//!TEXTURE LUT\n//!SIZE 1\n//!FORMAT r8\nff\n"
	source := "// licence\n//!HOOK LUMA\n//!BIND LUMA\nvec4 hook() {}\n" +
		"//!HOOK LUMA\n//!COMPUTE 8 8\nvoid hook() {}\n" + texture
	got, err := asCompute(strings.ReplaceAll(source, "\n", "\r\n"))
	if err != nil {
		t.Fatal(err)
	}
	counts := map[string]int{passName: 2, "//!COMPUTE": 2, "//!COMPUTE 8 8": 1, "imageStore": 1, texture: 1}
	for part, want := range counts {
		if n := strings.Count(got, part); n != want {
			t.Errorf("%q appears %d times, want %d, in\n%s", part, n, want, got)
		}
	}
	if _, err := asCompute("void main() {}"); err == nil {
		t.Error("plain GLSL was accepted")
	}
}
