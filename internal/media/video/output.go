package video

import (
	"context"
	"fmt"
	"image"
	"io"
	"maps"
	"math/big"
	"slices"
	"sync"
	"time"

	"twofold/internal/media/atomicfile"
	"twofold/internal/media/video/pipe"
	"twofold/internal/media/video/y4m"
	"twofold/internal/pixels/frame"
)

// Y4M is the format that needs no ffmpeg, and the only one for a stream.
const Y4M = "y4m"

// Formats lists what can be written, by extension.
func Formats() []string { return append(slices.Sorted(maps.Keys(containers)), Y4M) }

// Output says where frames go.
type Output struct {
	Format string    // one of Formats
	Path   string    // appears only when it is whole
	Stream io.Writer // takes Y4M in place of Path, unless nil
	Encode []string  // ffmpeg's options in place of the default encoding, unless nil
}

// sink takes a frame and its timestamp.
type sink func(src frame.Frame, stamp time.Duration) error

// write has produce send the frames to the output.
func (j *Job) write(ctx context.Context, produce func(sink) error) (err error) {
	e := encoding{in: j.In, container: containers[j.Out.Format], options: j.Out.Encode, header: j.header(), note: j.Note}
	if j.In.file != nil {
		if e.last, err = j.In.file.inspectEnd(ctx); err != nil {
			return err
		}
	}
	switch {
	case j.Out.Stream != nil:
		return j.writeY4M(j.Out.Stream, produce)
	case j.Out.Format == Y4M:
		return atomicfile.Write(j.Out.Path, func(w io.Writer) error { return j.writeY4M(w, produce) })
	}
	if even := image.Pt(max(j.Size.X&^1, 2), max(j.Size.Y&^1, 2)); even != j.Size && j.Out.Encode == nil {
		j.Note(fmt.Sprintf("the encoding needs an even size: the output is %dx%d", even.X, even.Y))
		j.Size, e.header.Size = even, even
	}
	return atomicfile.Produce(j.Out.Path, func(path string) error { return e.run(ctx, path, produce) })
}

// header describes the output. If it is stretched by more than rounding, its pixels' aspect makes up for that.
func (j *Job) header() y4m.Header {
	h, from, to := j.In.Header, j.In.Size, j.Size
	h.Size = to
	if skew := from.X*to.Y - from.Y*to.X; max(skew, -skew) > max(from.X, from.Y) {
		aspect := big.NewRat(int64(h.Aspect.Num), int64(h.Aspect.Den))
		aspect.Mul(aspect, big.NewRat(int64(from.X*to.Y), int64(from.Y*to.X)))
		h.Aspect = y4m.Ratio{Num: int(aspect.Num().Int64()), Den: int(aspect.Denom().Int64())}
	}
	return h
}

var matrixNames = [...]string{frame.BT709: "BT.709", frame.BT601: "BT.601", frame.BT2020: "BT.2020"}

func (j *Job) writeY4M(w io.Writer, produce func(sink) error) error {
	if matrix, assumed := j.In.Format.Matrix, y4m.UsualMatrix(j.Size); matrix != assumed {
		j.Note(fmt.Sprintf("Y4M has no colour tags: tell its reader that the matrix is %s (%s), or it may assume %s",
			matrixNames[matrix], j.In.colour.Matrix, matrixNames[assumed]))
	}
	if p := j.In.file; p != nil && p.has("audio", "subtitle") {
		j.Note("Y4M holds only the picture: sound and subtitles are left out")
	}
	noteRate := sync.OnceFunc(func() {
		j.Note(fmt.Sprintf("the frame rate varies, and Y4M has no timestamps: every frame is kept, at %.5g a second", j.In.Rate.Float()))
	})
	w, release := pipe.Writer(w)
	defer release()
	out, count, start := y4m.NewWriter(w, j.header()), 0, time.Duration(0)
	return produce(func(src frame.Frame, stamp time.Duration) error {
		if count == 0 {
			start = stamp
		}
		if late := (stamp-start).Seconds()*j.In.Rate.Float() - float64(count); max(late, -late) > 1 {
			noteRate()
		}
		count++
		return out.Write(src)
	})
}
