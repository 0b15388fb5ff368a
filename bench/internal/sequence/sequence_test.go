package sequence

import (
	"bytes"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"twofold/bench/internal/npz/npztest"
	"twofold/bench/internal/protocol"
	"twofold/bench/internal/quality"
	"twofold/internal/dev/testenv"
	"twofold/rr"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const width, height = 10, 8

// greys returns frames that each have one level, at the input's size times a scale.
func greys(scale int, levels ...byte) []byte {
	var pix []byte
	for _, level := range levels {
		pix = append(pix, bytes.Repeat([]byte{level}, scale*height*scale*width*3)...)
	}
	return npztest.Encode("|u1", pix, len(levels), scale*height, scale*width, 3)
}

// stillGrey returns the arrays of three frames, with the truth for two.
func stillGrey() map[string][]byte {
	return map[string][]byte{
		"colour": greys(1, 100, 100, 100),
		"motion": npztest.Encode("<f2", make([]uint16, 3*height*width*2), 3, height, width, 2),
		"depth":  npztest.Encode("<f4", slices.Repeat([]float32{1}, 3*height*width), 3, height, width),
		"jitter": npztest.Encode("<f8", make([]float64, 6), 3, 2),
		"truth":  greys(2, 100, 100),
	}
}

func load(t *testing.T, arrays map[string][]byte) (*Clip, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "clip.npz")
	npztest.Save(t, path, arrays)
	return Load(path)
}

func TestScoresOfKnownErrors(t *testing.T) {
	arrays := stillGrey()
	arrays["plain"] = greys(1, 104, 104)
	arrays["peer"] = greys(2, 102, 98)
	arrays["camera"] = npztest.Encode("<i8", []int64{1}, 1)
	clip, err := load(t, arrays)
	if err != nil {
		t.Fatal(err)
	}
	s, err := rr.NewSequence(t.Context(), rr.Options{Model: "temporal-fast", Device: "cpu"})
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	results, err := clip.Score(t.Context(), []Method{SingleFrame(quality.Lanczos), Temporal("ours", s)})
	if err != nil {
		t.Fatal(err)
	}
	offBy := func(levels float64) float64 {
		luma := levels * 219 / 255
		return protocol.PSNR(luma * luma)
	}
	want := []Result{{"clip", "peer", offBy(2), 4}, {"clip", "Lanczos", offBy(4), 0}, {"clip", "ours", offBy(0), 0}}
	near := func(a, b Result) bool {
		return a.Method == b.Method && math.Abs(a.Luma-b.Luma)+math.Abs(a.Flicker-b.Flicker) < 1e-3
	}
	if !slices.EqualFunc(results, want, near) {
		t.Errorf("got %v, want %v", results, want)
	}
}

func TestAMeanNeedsEverySequence(t *testing.T) {
	results := []Result{{"a", "whole", 30, 0}, {"b", "whole", 32, 0}, {"a", "part", 40, 0}}
	if whole, part := MeanLuma(results, "whole"), MeanLuma(results, "part"); whole != 31 || part != 0 {
		t.Errorf("the means are %v and %v, want 31 and none", whole, part)
	}
}

func TestArraysThatDoNotFitAreNamed(t *testing.T) {
	for _, c := range []struct {
		name  string
		array []byte
		want  string
	}{
		{"depth", nil, "it has no array depth"},
		{"truth", greys(2, 100), "truth has 1 frames"},
		{"truth", greys(1, 100, 100), "truth has the shape [2 8 10 3], and must have [2 16 20 3]"},
		{"jitter", npztest.Encode("<f4", make([]float32, 4), 2, 2), "jitter has the shape"},
		{"colour", npztest.Encode("<f4", make([]float32, 3*height*width*3), 3, height, width, 3), "uint8"},
		{"colour", npztest.Encode("|u1", []byte{1}), "four axes"},
	} {
		arrays := stillGrey()
		arrays[c.name] = c.array
		if c.array == nil {
			delete(arrays, c.name)
		}
		_, err := load(t, arrays)
		if err == nil || !strings.Contains(err.Error(), "clip.npz: ") || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}
