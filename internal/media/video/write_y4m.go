package video

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"twofold/internal/media/atomicfile"
	"twofold/internal/media/video/ffmpeg"
	"twofold/internal/media/video/pipe"
	"twofold/internal/media/video/ratio"
	"twofold/internal/media/video/y4m"
	"twofold/internal/pixels/frame"
)

// y4mSink writes frames at one rate.
type y4mSink struct {
	*run
	file   *os.File // nil unless the job can be resumed
	writer *y4m.Writer
	header y4m.Header
	// fills is set where stretches of the clip have different rates. Frames are then repeated to keep their times.
	fills     bool
	notedRate bool
}

// y4mPiece is the name under which the output grows, in the workspace.
const y4mPiece = "frames.y4m"

func (r *run) writeY4M() error {
	s := &y4mSink{run: r, fills: len(r.rates) > 1 || r.stream != nil && r.judgesFields()}
	s.header = y4m.Header{
		Size:   r.output.Size,
		Format: r.output.Colour.format(r.samples()),
		Rate:   r.fastestRate(),
		Aspect: r.output.Aspect,
	}
	s.noteLosses()
	if r.workspace.key != nil {
		return s.writeResumably()
	}
	return r.produce(func(path string) error {
		if path == "" {
			return s.writeTo(r.Out.Stream)
		}
		return atomicfile.Fill(path, s.writeTo)
	})
}

func (r *run) fastestRate() ratio.Ratio {
	return slices.MinFunc(r.rates, func(a, b ratio.Ratio) int { return int(a.Period() - b.Period()) })
}

func (s *y4mSink) noteLosses() {
	names := [...]string{frame.BT709: "BT.709", frame.BT601: "BT.601", frame.BT2020: "BT.2020"}
	if matrix, assumed := s.header.Format.Matrix, y4m.UsualMatrix(s.header.Size); matrix != assumed {
		s.Note(fmt.Sprintf("Y4M has no colour tags: tell its reader that the matrix is %s (%s), or it may assume %s",
			names[matrix], s.output.Colour.Matrix, names[assumed]))
	}
	isLost := func(s ffmpeg.Stream) bool { return s.Type == "audio" || s.Type == "subtitle" }
	if s.Clip.file != nil && slices.ContainsFunc(s.Clip.file.Streams, isLost) {
		s.Note("Y4M holds only the picture: sound and subtitles are left out")
	}
}

func (s *y4mSink) writeTo(w io.Writer) error {
	w, release := pipe.Writer(w)
	defer release()
	if s.progress.Frames == 0 {
		w = &headed{w, s.header.Line(s.Out.Stamp)}
	}
	s.writer = y4m.NewWriter(w)
	return s.render(s)
}

// headed writes a header before the first bytes, so that a job without frames writes nothing.
type headed struct {
	io.Writer
	header string
}

func (h *headed) Write(data []byte) (int, error) {
	if h.header != "" {
		if _, err := io.WriteString(h.Writer, h.header); err != nil {
			return 0, err
		}
		h.header = ""
	}
	return h.Writer.Write(data)
}

// writeResumably lets the file grow in the workspace, and moves it when it is whole.
func (s *y4mSink) writeResumably() (err error) {
	path := s.workspace.path(y4mPiece)
	if s.file, err = os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o666); err != nil {
		return err
	}
	defer s.file.Close()
	var length int64
	if info, err := s.file.Stat(); err == nil && s.workspace.load(progressFile, &s.progress) {
		length = s.progress.Pieces[0].Bytes
		if info.Size() < length {
			s.progress, length = progress{}, 0
		}
	}
	if err := s.file.Truncate(length); err != nil {
		return err
	}
	if _, err := s.file.Seek(length, io.SeekStart); err != nil {
		return err
	}
	if err := errors.Join(s.writeTo(s.file), s.file.Sync(), s.file.Close()); err != nil {
		return err
	}
	return s.produce(func(temporary string) error { return move(path, temporary) })
}

// move replaces a file that is open. Windows does not allow that, so there it is filled.
func move(from, to string) error {
	if os.Rename(from, to) == nil {
		return nil
	}
	file, err := os.Open(from)
	if err != nil {
		return err
	}
	defer file.Close()
	return atomicfile.Fill(to, func(w io.Writer) error {
		_, err := io.Copy(w, file)
		return err
	})
}

func (s *y4mSink) put(src frame.Frame, c cue) error {
	tick := s.header.Rate.Inverse()
	if s.progress.Frames == 0 {
		s.progress.First = c.time
	}
	since := c.time - s.progress.First
	end := s.progress.NextTick + 1
	if s.fills {
		end = tick.Ticks(since + c.rate.Period())
	} else if late := tick.Ticks(since) - s.progress.NextTick; max(late, -late) > 1 && !s.notedRate {
		s.notedRate = true
		s.Note(fmt.Sprintf("the frame rate varies, and Y4M has no timestamps: every frame is kept, at %.5g a second",
			s.header.Rate.Float()))
	}
	for ; s.progress.NextTick < end; s.progress.NextTick++ {
		if err := s.writer.Write(src); err != nil {
			return err
		}
	}
	return nil
}

func (s *y4mSink) secure() error {
	length, err := s.file.Seek(0, io.SeekCurrent)
	s.progress.Pieces = []piece{{Name: y4mPiece, Bytes: length}}
	return errors.Join(err, s.file.Sync())
}
