//go:build placebo

package peer

import (
	"fmt"
	"image"
	"os"
	"path/filepath"
	"testing"

	"twofold/bench/internal/protocol"
	"twofold/internal/dev/scene"
)

// doubler loads a fragment shader that repeats each pixel of a stage four times, when a condition holds.
func doubler(t *testing.T, stage, when string) Shader {
	t.Helper()
	path := filepath.Join(t.TempDir(), "doubler.glsl")
	source := fmt.Sprintf(`//!HOOK %s
//!BIND HOOKED
//!WIDTH HOOKED.w 2 *
//!HEIGHT HOOKED.h 2 *
//!WHEN %s
vec4 hook() { return HOOKED_tex((floor(HOOKED_pos * HOOKED_size) + 0.5) * HOOKED_pt); }
`, stage, when)
	if err := os.WriteFile(path, []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	s, err := Open(path, "")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s
}

func TestTheShaderAloneMakesThePicture(t *testing.T) {
	colour := scene.Render(37, 21, 0)
	for stage, src := range map[string]*image.NRGBA{"MAIN": colour, "LUMA": protocol.Grey(colour)} {
		s := doubler(t, stage, "1")
		got, err := s.Upscale(src)
		if err != nil {
			t.Fatal(err)
		}
		for i := range len(got.Pix) / 4 {
			if x, y := i%74, i/74; got.NRGBAAt(x, y) != src.NRGBAAt(x/2, y/2) {
				t.Fatalf("%s: pixel %d,%d is %v, want %v", stage, x, y, got.NRGBAAt(x, y), src.NRGBAAt(x/2, y/2))
			}
		}
		if took, err := s.Repeat(); err != nil || took <= 0 {
			t.Errorf("%s: a repeat took %v: %v", stage, took, err)
		}
	}
}

func TestAShaderThatNeverRunsIsAnError(t *testing.T) {
	if _, err := doubler(t, "LUMA", "0").Upscale(scene.Render(8, 8, 0)); err == nil {
		t.Error("libplacebo's own scaling was passed off as the shader's")
	}
}
