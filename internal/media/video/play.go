package video

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"twofold/internal/media/video/clock"
	"twofold/internal/media/video/ffmpeg"
	"twofold/internal/media/video/fields"
	"twofold/internal/media/video/ratio"
	"twofold/internal/pixels/frame"
	"twofold/rr"
)

// Picture is a whole frame, as a player shows it.
type Picture struct {
	Pixels frame.Frame // the caller's to keep
	Aspect ratio.Ratio // of a pixel
	Time   time.Duration
	Number int      // counted from 0; an estimate from its time
	Notes  []string // what the user should know about how the clip is read; each comes once
}

// Player gives a clip's pictures at once, and from any time.
type Player struct {
	clip    *Clip
	choice  fields.Choice
	session *ffmpeg.Session // for the index
	index   func() (*index, error)
	indexed chan struct{}

	pass   *ffmpeg.Session
	frames *source
	damage *damage
	noted  map[string]bool
}

// Play starts at the beginning. Ending ctx ends any child process.
func (c *Clip) Play(ctx context.Context, choice fields.Choice) (*Player, error) {
	choice = cmp.Or(choice, fields.Auto)
	p := &Player{clip: c, choice: choice, session: ffmpeg.NewSession(ctx), noted: map[string]bool{}}
	if !c.judgesFields(choice) {
		p.choice = fields.AsProgressive
	}
	if c.file != nil && c.file.IsBroadcast() {
		// Only its packets tell its length, and where a time lies. They are read while it already plays.
		p.indexed = make(chan struct{})
		p.index = sync.OnceValues(func() (*index, error) {
			return c.readIndex(p.session, clock.Span{To: clock.Forever})
		})
		go func() {
			defer close(p.indexed)
			_, _ = p.index() // a failure shows at the first seek
		}()
	}
	if err := p.Seek(0); err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

// Duration returns the clip's length as far as that is known, or zero.
func (p *Player) Duration() time.Duration {
	if x := p.finishedIndex(); x != nil {
		return x.Clock.End(p.clip.video.Index)
	}
	return p.clip.Duration
}

// finishedIndex returns the index if that need not be waited for, and else nil.
func (p *Player) finishedIndex() *index {
	select {
	case <-p.indexed:
		x, _ := p.index()
		return x
	default:
		return nil
	}
}

// Seek goes on with the first picture at or after a time. The clip must be able to seek, unless nothing has been read.
func (p *Player) Seek(t time.Duration) error {
	// The fields are judged by the frames on either side, and the filters need one before too.
	const lookahead, runUp = 20, time.Second
	if p.pass != nil {
		p.pass.Close()
	}
	p.pass = ffmpeg.NewSession(p.session.Context())
	p.damage = &damage{}
	turn := p.clip.turnAfterFields(p.choice)
	pass := reading{Clip: p.clip, session: p.pass, samples: p.clip.samples, damage: p.damage, unturned: turn != ""}
	if p.index != nil && t > 0 {
		x, err := p.index()
		if err != nil {
			return err
		}
		pass.clock = x.Clock
	} else if p.clip.file != nil {
		pass.clock = clock.Steady(p.clip.file.Format.Start.Duration, p.clip.video.Index)
	}
	frames, err := pass.decode(max(t-runUp, 0))
	if err != nil {
		return err
	}
	frames = wholePictures(p.pass, judgedAhead(frames, p.choice, lookahead), nil)
	p.frames = userFiltered(p.pass, frames.within(clock.Span{From: t, To: clock.Forever}), turn)
	return nil
}

// Next returns the next picture, or io.EOF. It plays on through damage.
func (p *Player) Next() (Picture, error) {
	c, err := p.frames.peek()
	if err != nil {
		return Picture{}, err
	}
	picture := Picture{
		Pixels: rr.NewFrame(c.Colour.format(p.frames.samples), c.Size),
		Aspect: c.Aspect,
		Time:   c.time,
		Number: int(c.rate.Inverse().Ticks(max(c.time, 0))),
	}
	if x := p.finishedIndex(); x != nil {
		picture.Aspect = x.Shapes.at(c.time, c.Aspect)
	}
	found := findingsOf(c, 1)
	for _, note := range append(p.clip.notes(), found.fieldsNote(p.choice)) {
		if note != "" && !p.noted[note] {
			p.noted[note] = true
			picture.Notes = append(picture.Notes, note)
		}
	}
	err = p.frames.read(picture.Pixels)
	if isEnd(err) && p.damage.Cut != nil {
		err = fmt.Errorf("it is cut off %s", p.damage.Cut.Reason)
	}
	return picture, err
}

// Close returns when any child process has ended.
func (p *Player) Close() {
	p.session.Close()
	if p.pass != nil {
		p.pass.Close()
	}
}
