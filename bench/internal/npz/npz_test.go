package npz

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"twofold/bench/internal/npz/npztest"
)

func TestEveryTypeGivesItsNumbers(t *testing.T) {
	halves := []uint16{0x3c00, 0xc100, 0x0001, 0x7bff, 0xfc00, 0x7e00}
	for want, file := range map[string][]byte{
		"[2 1] [3 255]": npztest.Encode("|u1", []byte{3, 255}, 2, 1),
		"[6] [1 -2.5 5.9604645e-08 65504 -Inf NaN]": npztest.Encode("<f2", halves, 6),
		"[] [0.25]":      npztest.Encode("<f4", []float32{0.25}),
		"[1 2] [-7 0.5]": npztest.Encode("<f8", []float64{-7, 0.5}, 1, 2),
	} {
		array, err := parse(bytes.NewReader(file))
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(array.Shape, array.Floats()); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestFaultsAreNamed(t *testing.T) {
	good := npztest.Encode("|u1", []byte{1, 2}, 2)
	for _, c := range []struct {
		file []byte
		want string
	}{
		{good[1:], "NumPy's format"},
		{good[:len(good)-1], "does not fit"},
		{npztest.Encode("|u1", []byte{1, 2, 3}, 2), "does not fit"},
		{npztest.Encode(">f4", []float32{1}, 1), "little-endian"},
		{bytes.Replace(good, []byte("False"), []byte("True "), 1), "C order"},
		{npztest.Encode("<f8", []byte{}, 1<<29, 1<<29, 1<<29), "too large"},
	} {
		if _, err := parse(bytes.NewReader(c.file)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q gave %v, want %q", c.file, err, c.want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(npztest.Encode("<f2", []uint16{1, 2, 3, 4}, 2, 2))
	f.Add(npztest.Encode("|u1", []byte{}, 0, 3))
	f.Fuzz(func(t *testing.T, file []byte) {
		array, err := parse(bytes.NewReader(file))
		if err != nil {
			return
		}
		count := 1
		for _, side := range array.Shape {
			count *= side
		}
		if got := len(array.Floats()); got != count {
			t.Errorf("a shape of %v has %d numbers", array.Shape, got)
		}
	})
}
