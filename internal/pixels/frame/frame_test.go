package frame_test

import (
	"bytes"
	"image"
	"slices"
	"testing"

	"twofold/internal/pixels/frame"
)

var formats = []frame.Format{
	frame.RGBA8, frame.RGBA16,
	{Layout: frame.YCbCr444, Depth: 8}, {Layout: frame.YCbCr422, Depth: 10}, {Layout: frame.YCbCr420, Depth: 8},
}

func TestPackedLayout(t *testing.T) {
	type plane struct{ stride, rowBytes, rows int }
	want := [][]plane{
		{{20, 20, 3}},
		{{40, 40, 3}},
		{{8, 5, 3}, {8, 5, 3}, {8, 5, 3}},
		{{12, 10, 3}, {8, 6, 3}, {8, 6, 3}},
		{{8, 5, 3}, {4, 3, 2}, {4, 3, 2}},
	}
	for i, format := range formats {
		size := image.Pt(5, 3)
		memory := make([]byte, frame.PackedBytes(format, size))
		f, offset := frame.Packed(format, size, memory), 0
		var got []plane
		for p := range format.Planes() {
			got = append(got, plane{f.Planes[p].Stride, len(f.Row(p, 0)), f.Rows(p)})
			if &f.Row(p, 0)[0] != &memory[offset] {
				t.Errorf("%+v: plane %d does not start at byte %d", format, p, offset)
			}
			offset += got[p].stride * got[p].rows
		}
		if !slices.Equal(got, want[i]) || offset != len(memory) {
			t.Errorf("%+v: planes %v in %d bytes, want %v", format, got, len(memory), want[i])
		}
	}
}

func filled(format frame.Format, size image.Point, value byte) frame.Frame {
	return frame.Packed(format, size, bytes.Repeat([]byte{value}, frame.PackedBytes(format, size)))
}

func TestCopyingIntoAPartWritesThatPartOnly(t *testing.T) {
	for _, format := range formats {
		for _, part := range []image.Rectangle{image.Rect(0, 0, 1, 1), image.Rect(2, 4, 6, 6), image.Rect(4, 2, 9, 7)} {
			whole := frame.New(format, image.Pt(9, 7))
			frame.Copy(whole.Sub(part), filled(format, part.Size(), 1))
			for p := range format.Planes() {
				for y := range whole.Rows(p) {
					for i, v := range whole.Row(p, y) {
						if at := image.Pt(i/format.PixelBytes(), y); (v == 1) != at.In(format.PlaneRect(p, part)) {
							t.Fatalf("%+v, part %v: plane %d holds %d at %v", format, part, p, v, at)
						}
					}
				}
			}
		}
	}
}

func TestMirror(t *testing.T) {
	for n, want := range map[int][]int{
		1: {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0},
		2: {1, 1, 0, 0, 1, 1, 0, 0, 1, 1, 0, 0, 1, 1, 0},
		3: {0, 0, 1, 2, 2, 1, 0, 0, 1, 2, 2, 1, 0, 0, 1},
	} {
		for i := range want {
			if got := frame.Mirror(i-7, n); got != want[i] {
				t.Errorf("Mirror(%d, %d) = %d, want %d", i-7, n, got, want[i])
			}
		}
	}
}
