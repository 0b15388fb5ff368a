package video

import (
	"slices"
	"sort"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"twofold/internal/media/video/clock"
	"twofold/internal/media/video/fields"
	"twofold/internal/media/video/ratio"
	"twofold/internal/media/video/tracks"
	"twofold/internal/pixels/frame"
)

// survey is what a first pass over the input has shown. Its exported fields are stored, for a job that is resumed.
type survey struct {
	Index   *index // nil for Y4M
	Samples frame.Format
	Looks   []look
	Frames  []surveyed
	Sounds  map[int]tracks.Sound
	Damage  damage
	Done    bool

	scans  []fields.Scan // one for each frame
	stored bool          // in the workspace, and complete
}

// surveyed is one stored frame.
type surveyed struct {
	Time     time.Duration
	Look     int
	Damaged  bool
	Evened   bool
	Evidence fields.Evidence
}

// surveyMargin is how far the survey looks beyond the span, so that a short one has its fields judged as the whole has.
const surveyMargin = 2 * time.Second

// runSurvey makes the survey, or completes one that an earlier run has stored.
func (r *run) runSurvey() (err error) {
	s := &survey{Samples: r.Clip.samples}
	r.survey = s
	r.workspace.load(surveyFile, s)
	if s.Index == nil && r.Clip.file != nil {
		if s.Index, err = r.Clip.readIndex(r.session, r.span); err != nil {
			return err
		}
	}
	if s.Index != nil {
		r.shown.From = s.Index.FirstShown
	}
	if !s.Done {
		if err := r.lookAndListen(); err != nil {
			return err
		}
	}
	if len(s.Frames) == 0 {
		return nil
	}
	judge := fields.NewJudge(r.Fields)
	for _, f := range s.Frames {
		judge.Add(f.Evidence)
	}
	s.scans = judge.Take(len(s.Frames))
	return nil
}

func (r *run) lookAndListen() error {
	s, sounds := r.survey, map[int]tracks.Sound{}
	var group errgroup.Group
	var mutex sync.Mutex
	for _, stream := range r.soundStreams() {
		group.Go(func() error {
			sound, err := tracks.Listen(r.session, r.Clip.file, s.Index.Clock, stream, r.span)
			mutex.Lock()
			defer mutex.Unlock()
			sounds[stream] = sound
			return err
		})
	}
	if err := r.lookAtFrames(); err != nil {
		return err
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for _, stream := range r.soundStreams() {
		for _, at := range sounds[stream].Losses {
			s.Damage.add(at, "part of the sound could not be decoded")
		}
	}
	s.Sounds, s.Done = sounds, true
	if s.Index != nil {
		return s.Index.addDamage(r.Clip, &s.Damage)
	}
	return nil
}

// soundStreams lists those that may go to the output.
func (r *run) soundStreams() (streams []int) {
	if r.Clip.file == nil || r.Out.Format == Y4M || r.options.Has("an", "") {
		return nil
	}
	for _, s := range r.Clip.file.Streams {
		if s.Type == "audio" && r.survey.Index.Clock.Tracks[s.Index] != nil {
			streams = append(streams, s.Index)
		}
	}
	return streams
}

func (r *run) lookAtFrames() error {
	s, span := r.survey, r.shown.Widened(surveyMargin)
	var meter fields.Meter
	known := time.Duration(-1)
	if n := len(s.Frames); n > 0 { // the last one is read again, to compare the next with
		known, span.From = s.Frames[n-1].Time, s.Frames[n-1].Time
	}
	reading := r.reading(r.Clip.samples, &s.Damage)
	defer reading.session.Close()
	frames, err := reading.decode(span.From)
	if err != nil {
		return err
	}
	frames = frames.within(span)
	step, done := r.Progress(r.estimateFrames(span), "frames surveyed")
	defer done()
	for {
		complaints := s.Damage.Count
		c, pixels, err := frames.load()
		if err != nil {
			return unlessEnd(err)
		}
		f := surveyed{Time: c.time, Damaged: s.Damage.Count > complaints, Evened: c.evened}
		if r.Fields != fields.AsProgressive {
			f.Evidence = meter.Measure(pixels, c.marked)
		}
		if c.time > known {
			s.add(f, c, r.Clip)
		}
		step()
		if r.workspace.isDue() {
			if err := r.workspace.save(surveyFile, s); err != nil {
				return err
			}
		}
	}
}

func (s *survey) add(f surveyed, c cue, clip *Clip) {
	f.Look = slices.Index(s.Looks, c.look)
	if f.Look < 0 {
		f.Look, s.Looks = len(s.Looks), append(s.Looks, c.look)
	}
	s.Frames = append(s.Frames, f)
	if clip.file == nil || c.stored == clip.video.PixelFormat || f.Damaged {
		return
	}
	if pixels, known := clip.file.PixelFormat(c.stored); known {
		needed := samplesFor(pixels)
		s.Samples.Depth = max(s.Samples.Depth, needed.Depth)
		s.Samples.Layout = min(s.Samples.Layout, needed.Layout) // the fuller ones come first
	}
}

// nearest returns the number of the frame at a time. After damage, a second decoding may not give the very same frames.
func (s *survey) nearest(t time.Duration) int {
	i := sort.Search(len(s.Frames), func(i int) bool { return s.Frames[i].Time >= t })
	if i == len(s.Frames) || i > 0 && t-s.Frames[i-1].Time < s.Frames[i].Time-t {
		i--
	}
	return i
}

// entryBefore returns a time from which the filters give the frames at t just as they do from the start.
func (s *survey) entryBefore(t time.Duration) time.Duration {
	const runUp = 3 * fields.CycleFrames
	entry := max(s.nearest(t)-runUp, 0)
	start := entry
	for start > 0 && s.scans[start-1] == s.scans[entry] && s.Frames[start-1].Look == s.Frames[entry].Look {
		start--
	}
	return s.Frames[entry-(entry-start)%fields.CycleFrames].Time
}

// inSpan returns the numbers of a span's first frame, and of that after its last.
func (s *survey) inSpan(span clock.Span) (first, end int) {
	for first < len(s.Frames) && span.StartsAfter(s.Frames[first].Time) {
		first++
	}
	end = first
	for end < len(s.Frames) && !span.EndsBy(s.Frames[end].Time) {
		end++
	}
	return first, end
}

// filmRate is that of a film on NTSC video.
var filmRate = ratio.New(24000, 1001)

// storedRate returns the rate of the frames with one scan. Headers may state that of the fields, or of other frames.
func (s *survey) storedRate(scan fields.Scan, clip *Clip) ratio.Ratio {
	var steps []time.Duration
	for i := 1; i < len(s.Frames); i++ {
		if s.scans[i] == scan {
			steps = append(steps, s.Frames[i].Time-s.Frames[i-1].Time)
		}
	}
	if len(steps) == 0 || clip.file == nil {
		return clip.rate
	}
	slices.Sort(steps)
	usual := steps[len(steps)/2]
	likely := []ratio.Ratio{clip.rate, clip.rate.Times(1, 2), filmRate, filmRate.Times(5, 4), clip.video.BaseRate}
	for _, rate := range likely {
		if rate.Known() && (rate.Period()-usual).Abs() <= time.Millisecond {
			return rate
		}
	}
	return clip.rate
}
