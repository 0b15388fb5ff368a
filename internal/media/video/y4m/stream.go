package y4m

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"twofold/internal/pixels/frame"
)

// FrameLine comes before every frame.
const FrameLine = "FRAME\n"

// ErrCutOff means that a stream ends within a frame.
var ErrCutOff = errors.New("the Y4M stream is cut off")

// Reader reads a stream.
type Reader struct {
	Header
	in   *bufio.Reader
	line string // the header as it was read
}

// NewReader reads the header.
func NewReader(r io.Reader) (*Reader, error) {
	in := bufio.NewReader(r)
	line, err := in.ReadSlice('\n')
	if errors.Is(err, io.EOF) || errors.Is(err, bufio.ErrBufferFull) {
		return nil, errors.New("the Y4M header has no end")
	} else if err != nil {
		return nil, err
	}
	header, err := parseHeader(string(line))
	if err != nil {
		return nil, err
	}
	return &Reader{Header: header, in: in, line: string(line)}, nil
}

// Offset returns where frame n begins in the stream, unless frames have parameters of their own.
func (r *Reader) Offset(n int64) int64 {
	return int64(len(r.line)) + n*int64(len(FrameLine)+FrameBytes(r.Format, r.Size))
}

// At returns a reader with the same header that goes on from another place, where a frame should begin.
func (r *Reader) At(rest io.Reader) *Reader {
	return &Reader{Header: r.Header, in: bufio.NewReader(rest), line: r.line}
}

// Read fills dst, which has the header's format and size. It returns io.EOF after the last whole frame. skipped counts
// the bytes before the frame, or before the end, that were no part of one. Read allocates nothing.
func (r *Reader) Read(dst frame.Frame) (skipped int64, err error) {
	if skipped, err = r.findFrame(); err != nil {
		return skipped, err
	}
	if err = ReadPlanes(r.in, dst); errors.Is(err, io.ErrUnexpectedEOF) {
		err = ErrCutOff
	}
	return skipped, err
}

func (r *Reader) findFrame() (skipped int64, err error) {
	for {
		line, err := r.in.ReadSlice('\n')
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
		case errors.Is(err, io.EOF) && len(line) > 0:
			return skipped, ErrCutOff
		case err != nil:
			return skipped, err
		case skipped == 0 && bytes.HasPrefix(line, []byte("FRAME ")):
			return 0, nil
		case bytes.HasSuffix(line, []byte(FrameLine)):
			return skipped + int64(len(line)-len(FrameLine)), nil
		case string(line) == r.line: // two streams were joined
			continue
		}
		skipped += int64(len(line))
	}
}

// Writer writes frames, after a header that the caller has written.
type Writer struct{ out *bufio.Writer }

// NewWriter returns a writer.
func NewWriter(w io.Writer) *Writer { return &Writer{bufio.NewWriter(w)} }

// Write passes a whole frame on, so that a live reader is not kept waiting. It allocates nothing.
func (w *Writer) Write(src frame.Frame) error {
	_, _ = w.out.WriteString(FrameLine) // bufio keeps an error for the next Flush
	if err := WritePlanes(w.out, src); err != nil {
		return err
	}
	return w.out.Flush()
}
