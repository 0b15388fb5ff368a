// Package video reads, upscales and writes video as a stream of frames. It handles Y4M itself; everything else goes
// through the user's ffmpeg and ffprobe, with the frames and their timestamps on pipes.
package video

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"twofold/internal/media/video/pipe"
	"twofold/internal/media/video/y4m"
	"twofold/internal/pixels/frame"
)

// Info describes the frames that a Reader gives. They are planar YCbCr and upright, and only Y4M's can be interlaced.
type Info struct {
	y4m.Header
	Frames int64    // an estimate; -1 if there is none
	Lossy  bool     // the codec usually leaves artefacts
	Notes  []string // what the user should know about how the input is read
}

// Reader gives the frames of a video in order.
type Reader struct {
	Info
	tick   y4m.Ratio // the unit of the input's timestamps, in seconds
	colour colour
	file   *probe // nil for Y4M

	read func(dst frame.Frame) (time.Duration, error)
	stop func()
}

// Read fills dst, which has the reader's format and size, and returns the frame's timestamp. It returns io.EOF only
// at the end of a sound input.
func (r *Reader) Read(dst frame.Frame) (time.Duration, error) { return r.read(dst) }

// Close releases the file, and returns when any child process has ended. It may interrupt a Read.
func (r *Reader) Close() { r.stop() }

// Open opens a video file, or a named pipe of Y4M. Ending ctx ends any child process.
func Open(ctx context.Context, path string) (*Reader, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	closeFile := func() { _ = file.Close() } // nothing was written
	head := make([]byte, 512)
	if n, _ := file.ReadAt(head, 0); IsVideo(head[:n]) && !isY4M(head) { // a pipe gives nothing to ReadAt
		closeFile()
		return decode(ctx, path)
	}
	Widen(file)
	r, err := OpenStream(file)
	if err != nil {
		closeFile()
		return nil, err
	}
	r.stop = closeFile
	return r, nil
}

// OpenStream opens Y4M. Other containers must be files, as they are read more than once.
func OpenStream(in io.Reader) (*Reader, error) {
	head := make([]byte, len(y4m.Magic))
	if _, err := io.ReadFull(in, head); err != nil {
		return nil, fmt.Errorf("no video: %w", err)
	}
	if !isY4M(head) {
		return nil, errors.New("only Y4M video can come through a pipe: name the file, or pipe `ffmpeg -i FILE -f yuv4mpegpipe -`")
	}
	stream, err := y4m.NewReader(io.MultiReader(bytes.NewReader(head), in))
	if err != nil {
		return nil, err
	}
	r := &Reader{
		Info: Info{Header: stream.Header, Frames: -1}, tick: y4m.Ratio{Num: stream.Rate.Den, Den: stream.Rate.Num},
		colour: colour{}.completed(stream.Size), stop: func() {},
	}
	if file, ok := in.(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			r.Frames = stream.FramesIn(info.Size())
		}
	}
	count := int64(-1)
	r.read = func(dst frame.Frame) (time.Duration, error) {
		count++
		return toDuration(count, r.tick), stream.Read(dst)
	}
	return r, nil
}

// toDuration turns ticks into time without overflow. toTicks undoes it exactly, for ticks of 1/den seconds.
func toDuration(ticks int64, tick y4m.Ratio) time.Duration {
	return time.Duration(rescale(ticks*int64(tick.Num), int64(tick.Den), int64(time.Second)))
}

func toTicks(t time.Duration, den int) int64 {
	return rescale(int64(t), int64(time.Second), int64(den))
}

// rescale converts a count that is not negative from one rate to another, to the nearest.
func rescale(n, from, to int64) int64 { return n/from*to + (n%from*to+from/2)/from }

// Widen enlarges the buffer of a pipe that may bring video. Anything but a pipe is left alone.
func Widen(stream any) { pipe.Widen(stream) }
