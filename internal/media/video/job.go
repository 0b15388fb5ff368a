package video

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"slices"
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
	workspace *workspace
	span      clock.Span
	options   ffmpeg.Options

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
	r.options = ffmpeg.ParseOptions(j.Out.Encode)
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
func (r *run) needsFFmpeg() bool { return r.Out.Format != Y4M || r.Filter != "" || r.judgesFields() }

// judgesFields reports whether frames are looked at. Y4M that calls itself progressive is taken at its word, since it
// is how programs hand over frames that they have prepared, and it must work without ffmpeg.
func (r *run) judgesFields() bool {
	if r.Clip.file == nil && r.Fields == fields.Auto {
		return r.Clip.y4m.Interlaced
	}
	return r.Fields != fields.AsProgressive
}

func (r *run) openWorkspace() (err error) {
	version := r.Clip.version
	if r.Clip.file == nil && r.needsFFmpeg() {
		if version, err = r.session.Version(); err != nil {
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
			return fmt.Sprintln(workspaceVersion, job, version.Report), err
		})
	}
	w, err := openWorkspace(r.Out.Path, key)
	r.workspace = cmp.Or(w, r.workspace)
	return err
}

// workspaceVersion must change with what is stored, and with any change in the frames that a job makes.
const workspaceVersion = 1

// reading starts a pass over the clip, in a session that the caller closes.
func (r *run) reading(samples frame.Format, found *damage) reading {
	pass := reading{Clip: r.Clip, session: ffmpeg.NewSession(r.ctx), samples: samples, damage: found}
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
	first, end := r.survey.inSpan(r.span)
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

// layOut settles the output's size, shape, colour and rate.
func (r *run) layOut() (err error) {
	looks := r.findings.looksBySize()
	r.colour, r.rates = looks[0].Colour, r.findings.pictureRates()
	for i := range looks {
		looks[i].Colour = r.colour
	}
	looks = slices.Compact(looks)
	if r.Filter != "" {
		if err := r.tryFilter(looks); err != nil {
			return fmt.Errorf("--filter: %w", err)
		}
	}
	r.canvas = canvas(looks)
	size, err := r.Size(r.canvas.Size, r.canvas.Aspect)
	if err != nil {
		return err
	}
	r.output = r.canvas.resized(size)
	if r.SquarePixels {
		r.output.Aspect = ratio.One
	}

	notes := slices.Concat(r.Clip.notes(), r.findings.colourNotes(r.colour))
	if note := r.findings.fieldsNote(); note != "" && r.judgesFields() {
		notes = append(notes, note)
	}
	if r.Clip.file != nil {
		notes = append(notes, r.survey.Index.notes()...)
	}
	if len(looks) > 1 {
		notes = append(notes, "the frames change in size or shape: each is fitted into one picture that holds them all")
	}
	if even := image.Pt(max(size.X&^1, 2), max(size.Y&^1, 2)); even != size && r.Out.Format != Y4M && r.options == nil {
		notes = append(notes, fmt.Sprintf("the encoding needs an even size: the output is %dx%d", even.X, even.Y))
		r.output.Size = even
	}
	for _, note := range notes {
		r.Note(note)
	}
	return nil
}

// tryFilter replaces looks, and the rates, with what the user's filters make of black frames like them.
func (r *run) tryFilter(looks []look) error {
	const unknownLength = 1000
	for i, l := range looks {
		session := ffmpeg.NewSession(r.ctx)
		black := blankSource(cue{look: l, rate: r.rates[0]}, r.samples(), cmp.Or(r.findings.pictures(), unknownLength))
		first, err := userFiltered(session, black, r.Filter).peek()
		session.Close()
		if isEnd(err) { // they choose frames by their content
			continue
		} else if err != nil {
			return err
		}
		looks[i] = first.look
		if i == len(looks)-1 && first.rate != r.rates[0] {
			r.rates = []ratio.Ratio{first.rate}
		}
	}
	return nil
}
