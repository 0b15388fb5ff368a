package video

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"sync"
	"time"

	"twofold/internal/media/atomicfile"
	"twofold/internal/media/video/clock"
	"twofold/internal/media/video/ffmpeg"
	"twofold/internal/media/video/fields"
	"twofold/internal/media/video/ratio"
	"twofold/internal/media/video/tracks"
	"twofold/internal/pixels/frame"
	"twofold/rr"
)

// Job is one video to upscale.
type Job struct {
	Clip     *Clip
	Fields   fields.Choice
	Start    time.Duration
	Duration time.Duration // zero means to the end
	Filter   string        // a chain of ffmpeg's filters, which comes before the network

	Upscaler *rr.Upscaler
	Wrap     bool // the upscaler's edges wrap
	// Size chooses the output's size for a picture with pixels of a shape. With SquarePixels, it has made up for that.
	Size         func(in image.Point, aspect ratio.Ratio) (image.Point, error)
	SquarePixels bool

	Out Output
	// Key identifies the input's content and every setting, so that stored work is known to be this job's. If it is
	// nil, the job starts afresh and stores nothing.
	Key func() (string, error)

	// The calls of one of these may overlap those of another.
	Note     func(message string)                               // is told what does not carry over as it is
	Observe  func(rr.Frame) error                               // sees each frame before the network does
	Progress func(total int64, unit string) (step, done func()) // starts a count; total is zero if not known
}

// Output says where frames go.
type Output struct {
	Format   string   // one of Formats
	Encode   []string // ffmpeg's options in place of the default encoding, unless nil
	Metadata tracks.Metadata
	Stamp    string // text that the file must hold, where players and remuxers pass over it

	Stream io.Writer // takes the output in place of Path, unless nil
	Path   string
	// Produce has fill write a temporary file, and then gives that Path's name, even after a DamageError.
	Produce func(fill func(temporary string) error) error
}

// Result describes what a job has written.
type Result struct {
	In, Out image.Point
	Frames  int
}

// run is the state of a job.
type run struct {
	*Job
	ctx       context.Context
	session   *ffmpeg.Session
	version   ffmpeg.Version
	workspace *workspace
	span      clock.Span
	shown     clock.Span // the span, from the frame that is on the screen at its start
	options   ffmpeg.Options
	turn      string // the filter that stands the frames upright, if the decoder must not
	filter    string // that, and then the user's

	survey   *survey // nil for Y4M that needs none, or can have none
	stream   *source // the stored frames of a clip that can be read only once
	damage   *damage
	findings findings

	colour   colour        // that all frames get before the user's filters
	canvas   look          // holds any frame that comes from those
	output   look          // the canvas at the output's size
	rates    []ratio.Ratio // of the output, the most frequent first
	progress progress
}

// Run writes the output. After a DamageError it has done so too.
func (j *Job) Run(ctx context.Context) (result Result, err error) {
	r := &run{Job: j, ctx: ctx, session: ffmpeg.NewSession(ctx), workspace: &workspace{}, damage: &damage{}}
	r.span = clock.Span{From: j.Start, To: clock.Forever}
	if j.Duration > 0 {
		r.span.To = j.Start + j.Duration
	}
	r.shown = r.span
	r.options = ffmpeg.ParseOptions(j.Out.Encode)
	r.turn = j.Clip.turnAfterFields(j.Fields)
	r.filter = ffmpeg.Chain(r.turn, j.Filter)
	defer func() {
		r.session.Close()
		if r.workspace.close(err == nil || errors.As(err, new(DamageError))) {
			j.Note("the work so far is kept in " + r.workspace.folder + ", and the same command goes on from there")
		}
	}()
	for _, step := range []func() error{r.openWorkspace, r.findOut, r.layOut, r.write} {
		if err = step(); err != nil {
			break
		}
	}
	return Result{r.canvas.Size, r.output.Size, r.progress.Frames}, err
}

// needsFFmpeg reports whether a job on Y4M does.
func (r *run) needsFFmpeg() bool { return r.Out.Format != Y4M || r.filter != "" || r.judgesFields() }

func (r *run) judgesFields() bool { return r.Clip.judgesFields(r.Fields) }

func (r *run) openWorkspace() (err error) {
	r.version = r.Clip.version
	if r.Clip.file == nil && r.needsFFmpeg() {
		if r.version, err = r.session.Version(); err != nil {
			return err
		}
	}
	if r.Out.Stream != nil {
		return nil
	}
	if old, err := atomicfile.Inspect(r.Out.Path); err != nil || old != nil && !old.Mode().IsRegular() {
		return err
	}
	var key func() (string, error)
	if r.Key != nil && r.Clip.CanSeek() && r.againstPieces() == "" {
		key = sync.OnceValues(func() (string, error) {
			job, err := r.Key()
			return fmt.Sprintln(workspaceVersion, job, r.version.Report), err
		})
	}
	w, err := openWorkspace(r.Out.Path, key)
	r.workspace = cmp.Or(w, r.workspace)
	return err
}

// workspaceVersion must change with what is stored, and with any change in the frames that a job makes.
const workspaceVersion = 2

// reading starts a pass over the clip, in a session that the caller closes.
func (r *run) reading(samples frame.Format, found *damage) reading {
	pass := reading{Clip: r.Clip, session: ffmpeg.NewSession(r.ctx), samples: samples, damage: found}
	pass.unturned = r.turn != ""
	if r.Clip.file != nil {
		pass.clock, pass.shapes = r.survey.Index.Clock, r.survey.Index.Shapes
	}
	return pass
}

func (r *run) samples() frame.Format {
	if r.survey != nil {
		return r.survey.Samples
	}
	return r.Clip.samples
}

// estimateFrames returns how many stored frames a span has, or zero.
func (r *run) estimateFrames(span clock.Span) int64 {
	end := r.Clip.Duration
	if r.Clip.file != nil {
		end = r.survey.Index.Clock.End(r.Clip.video.Index)
	}
	return max(r.Clip.rate.Inverse().Ticks(min(end, span.To)-span.From), 0)
}

// findOut learns what the frames are like, by a survey or else from the first of them.
func (r *run) findOut() error {
	if !r.Clip.CanSeek() || r.Clip.file == nil && !r.judgesFields() {
		return r.lookAtFirstFrame()
	}
	if err := r.runSurvey(); err != nil {
		return err
	}
	r.damage = &r.survey.Damage
	first, end := r.survey.inSpan(r.shown)
	if first == end {
		return r.noFrames()
	}
	r.findings = r.survey.findings(first, end, r.Clip)
	return nil
}

func (r *run) lookAtFirstFrame() error {
	const lookahead = 100
	frames := reading{Clip: r.Clip, samples: r.Clip.samples, damage: r.damage}.readY4M(0)
	if r.judgesFields() {
		frames = judgedAhead(frames, r.Fields, lookahead)
	}
	first, err := frames.peek()
	if isEnd(err) {
		return r.noFrames()
	}
	r.findings = findingsOf(first, int(r.estimateFrames(r.span)))
	if !r.Clip.CanSeek() {
		r.stream = frames
	}
	return err
}

func (r *run) noFrames() error {
	var found DamageError
	switch {
	case errors.As(r.damage.within(clock.Span{To: clock.Forever}), &found):
		return fmt.Errorf("%w that can be decoded: %s", errNoFrames, found.text)
	case r.Start > 0 || r.Duration > 0:
		return fmt.Errorf("%w in the part from %s", errNoFrames, FormatTime(r.Start))
	}
	return errNoFrames
}
