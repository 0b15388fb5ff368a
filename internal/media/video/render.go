package video

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"sync"
	"time"

	"twofold/internal/media/video/ffmpeg"
	"twofold/internal/media/video/y4m"
	"twofold/internal/pixels/frame"
)

// progress says how far the output is. It is stored with the last frame that is safely on the disk.
type progress struct {
	Frames   int
	First    time.Duration // the time of the first frame
	Last     time.Duration // and of that one
	Sum      uint32        // of its pixels before the network
	NextTick int64         // the earliest that the output can give the next frame
	Pieces   []piece
	Finished bool // all frames are in the pieces
}

// sink takes the output's frames.
type sink interface {
	put(src frame.Frame, c cue) error
	// secure gets all frames so far onto the disk, and enters them in the progress.
	secure() error
}

// errEnough ends the frames early, because the output wants no more.
var errEnough = errors.New("ffmpeg stopped before the last frame")

// frames returns those for the network, beginning at or before a time of the output.
func (r *run) frames(pass reading, from time.Duration) (frames *source, err error) {
	entry := r.shown.From
	if from > 0 {
		entry = r.Start + from
	}
	if r.survey != nil {
		entry = r.survey.entryBefore(entry)
	}
	frames = r.stream
	if frames == nil {
		if frames, err = pass.decode(entry); err != nil {
			return nil, err
		}
	}
	if r.survey != nil {
		frames = r.asSurveyed(frames)
	}
	frames = wholePictures(pass.session, frames, &r.colour).within(r.shown).edited(func(c *cue) (bool, error) {
		c.time = max(c.time-r.Start, 0)
		return true, nil
	})
	return userFiltered(pass.session, frames, r.filter), nil
}

// asSurveyed gives frames their scans, and checks that they go as far as they did in the survey.
func (r *run) asSurveyed(frames *source) *source {
	s, reached := r.survey, time.Duration(-1)
	end := s.Frames[len(s.Frames)-1].Time
	next := func() (cue, error) {
		c, err := frames.peek()
		switch {
		case isEnd(err) && reached < end && (reached < end-sameFault || s.Damage.Count == 0):
			return c, fmt.Errorf("the frames end at %s, though they went on to %s before",
				FormatTime(reached), FormatTime(end))
		case err != nil:
			return c, err
		}
		reached, c.scan = c.time, s.scans[s.nearest(c.time)]
		if rate, known := r.findings.rates[c.scan]; known {
			c.rate = rate
		}
		return c, nil
	}
	return &source{samples: frames.samples, next: next, fill: frames.read}
}

// remainingFrames returns the frames that come after the stored progress, and the session of their processes.
//
// It first tries to seek, and trusts that only if it meets the last finished frame again, at the same time and with
// the same pixels. Otherwise it decodes from the start, which gives the same frames by construction.
func (r *run) remainingFrames() (*source, *ffmpeg.Session, error) {
	open := func(from time.Duration) (*source, *ffmpeg.Session, error) {
		pass := r.reading(r.samples(), nil)
		if r.survey == nil {
			pass.damage = r.damage
		}
		frames, err := r.frames(pass, from)
		return frames, pass.session, err
	}
	if r.progress.Frames == 0 {
		return open(0)
	}
	last := r.progress.Last
	startingAt := func(frames *source, t time.Duration) *source {
		return frames.edited(func(c *cue) (bool, error) { return c.time >= t, nil })
	}
	if ffmpeg.IsFramewise(r.filter) {
		frames, session, err := open(last)
		if err == nil {
			frames = startingAt(frames, last)
			if c, pixels, err := frames.load(); err == nil && c.time == last && checksum(pixels) == r.progress.Sum {
				return frames, session, nil
			}
		}
		session.Close()
	}
	frames, session, err := open(0)
	if err != nil {
		return nil, session, err
	}
	return startingAt(frames, last+1), session, nil
}

func checksum(f frame.Frame) uint32 {
	sum := crc32.NewIEEE()
	_ = y4m.WritePlanes(sum, f) // a hash never fails
	return sum.Sum32()
}

// flight is a frame on its way through the network.
type flight struct {
	cue
	saves bool // the progress is stored after it
	sum   uint32
}

// render sends all remaining frames through the network to a sink.
func (r *run) render(out sink) error {
	if r.progress.Frames > 0 {
		r.Note(fmt.Sprintf("resuming at %s, after the %d frames of an earlier run",
			FormatTime(r.progress.Last), r.progress.Frames))
	}
	frames, session, err := r.remainingFrames()
	defer session.Close()
	if err != nil {
		return err
	}
	step, done := r.Progress(int64(max(r.findings.pictures()-r.progress.Frames, 0)), "frames")
	defer done()
	for {
		first, err := frames.peek()
		if isEnd(err) && r.progress.Frames == 0 {
			return r.noFrames()
		} else if err != nil {
			return unlessEnd(err)
		}
		if err := r.renderAlike(frames, first.look, out, step); err != nil {
			return err
		}
	}
}

// renderAlike does frames until their size or shape changes.
func (r *run) renderAlike(frames *source, l look, out sink, step func()) error {
	var mutex sync.Mutex
	var flights []flight
	read := func(dst frame.Frame) error {
		c, err := frames.peek()
		if err == nil && c.look != l {
			return io.EOF
		}
		if err == nil {
			err = frames.read(dst)
		}
		if err != nil {
			return err
		}
		f := flight{cue: c, saves: r.workspace.isDue()}
		if f.saves {
			f.sum = checksum(dst)
		}
		mutex.Lock()
		flights = append(flights, f)
		mutex.Unlock()
		return r.Observe(dst)
	}
	write := func(src frame.Frame) error {
		mutex.Lock()
		f := flights[0]
		flights = append(flights[:0], flights[1:]...)
		mutex.Unlock()
		if err := out.put(src, f.cue); err != nil {
			return err
		}
		r.progress.Frames++
		step()
		if !f.saves {
			return nil
		}
		r.progress.Last, r.progress.Sum = f.time, f.sum
		return r.saveProgress(out)
	}
	return r.newEnlarger(l).run(r.ctx, read, write)
}

func (r *run) saveProgress(out sink) error {
	if err := out.secure(); err != nil {
		return err
	}
	if r.survey != nil && !r.survey.stored {
		if err := r.workspace.save(surveyFile, r.survey); err != nil {
			return err
		}
		r.survey.stored = true
	}
	return r.workspace.save(progressFile, r.progress)
}

// write makes the output, and returns any damage that the input has.
func (r *run) write() error {
	if r.Out.Format == Y4M {
		return r.writeY4M()
	}
	return r.writeEncoded()
}

// produce has fill write the output, to a file or, for a stream, to "".
func (r *run) produce(fill func(path string) error) error {
	fillAndJudge := func(path string) error {
		if err := fill(path); err != nil {
			return err
		}
		return r.damage.within(r.span)
	}
	if r.Out.Stream != nil {
		return fillAndJudge("")
	}
	return r.Out.Produce(fillAndJudge)
}
