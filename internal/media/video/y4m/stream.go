package y4m

import (
	"bufio"
	"errors"
	"fmt"
	"io"

	"twofold/internal/pixels/frame"
)

const frameLine = "FRAME\n"

// Reader reads a stream.
type Reader struct {
	Header
	in          *bufio.Reader
	headerBytes int64
	count       int64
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
	return &Reader{Header: header, in: in, headerBytes: int64(len(line))}, nil
}

// FramesIn returns how many frames a stream of so many bytes holds, unless they have parameters of their own.
func (r *Reader) FramesIn(bytes int64) int64 {
	return (bytes - r.headerBytes) / int64(len(frameLine)+FrameBytes(r.Format, r.Size))
}

// Read fills dst, which has the header's format and size. It returns io.EOF after the last whole frame, and allocates
// nothing.
func (r *Reader) Read(dst frame.Frame) error {
	r.count++
	line, err := r.in.ReadSlice('\n')
	switch {
	case errors.Is(err, io.EOF) && len(line) == 0:
		return io.EOF
	case errors.Is(err, bufio.ErrBufferFull), err == nil && !startsFrame(line):
		return fmt.Errorf("frame %d does not start with FRAME: the Y4M stream is damaged", r.count)
	case err == nil:
		err = ReadPlanes(r.in, dst)
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("the Y4M stream is cut off in frame %d", r.count)
	}
	return err
}

func startsFrame(line []byte) bool {
	start := line[:min(len(line), len(frameLine))]
	return string(start) == frameLine || string(start) == "FRAME "
}

// Writer writes a stream of progressive frames.
type Writer struct{ out *bufio.Writer }

// NewWriter starts a stream. The header goes out with the first frame.
func NewWriter(w io.Writer, h Header) *Writer {
	out := bufio.NewWriter(w)
	_, _ = out.WriteString(h.line()) // bufio keeps an error for the next Flush
	return &Writer{out}
}

// Write passes a whole frame on, so that a live reader is not kept waiting. It allocates nothing.
func (w *Writer) Write(src frame.Frame) error {
	_, _ = w.out.WriteString(frameLine)
	if err := WritePlanes(w.out, src); err != nil {
		return err
	}
	return w.out.Flush()
}
