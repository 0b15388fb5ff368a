package y4m

import (
	"errors"
	"image"
	"io"

	"twofold/internal/pixels/frame"
)

// FrameBytes returns the size of a raw frame: its planes in turn, without padding.
func FrameBytes(f frame.Format, size image.Point) int {
	total := 0
	for p := range f.Planes() {
		plane := f.PlaneRect(p, image.Rectangle{Max: size})
		total += plane.Dx() * plane.Dy() * f.PixelBytes()
	}
	return total
}

// ReadPlanes fills dst from a raw frame. Any end of the input is io.ErrUnexpectedEOF.
func ReadPlanes(r io.Reader, dst frame.Frame) error {
	err := eachRun(dst, func(run []byte) (int, error) { return io.ReadFull(r, run) })
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}

// WritePlanes writes src as a raw frame.
func WritePlanes(w io.Writer, src frame.Frame) error { return eachRun(src, w.Write) }

// eachRun passes a frame's bytes in runs as long as its padding allows. A whole plane at once bypasses bufio's buffer,
// so the pixels are not copied on their way.
func eachRun(f frame.Frame, move func([]byte) (int, error)) error {
	for p := range f.Format.Planes() {
		plane := f.Planes[p]
		runs := f.Rows(p)
		length := len(f.Row(p, 0))
		if plane.Stride == length {
			runs, length = 1, runs*length
		}
		for i := range runs {
			if _, err := move(plane.Pix[i*plane.Stride:][:length]); err != nil {
				return err
			}
		}
	}
	return nil
}
