package tracks

import (
	"regexp"
	"slices"
	"strconv"
	"time"

	"twofold/internal/media/video/clock"
	"twofold/internal/media/video/ffmpeg"
)

// Sound is what decoding a sound track showed.
type Sound struct {
	Decodes                     bool
	RateChanges, ChannelsChange bool
	MostChannels                int
	Losses                      []time.Duration // where packets in the middle could not be decoded
}

var soundFrame = regexp.MustCompile(`n:\d+ pts:(-?\d+) .* channels:(\d+) .*rate:(\d+)`)

// listener reads ashowinfo's line for each frame, and the complaints between them.
type listener struct {
	Sound
	times    *clock.Follower
	span     clock.Span
	rate     string
	frames   int
	lost     bool
	finished chan struct{}
}

// Listen decodes a span of a sound track.
func Listen(session *ffmpeg.Session, file *ffmpeg.File, c *clock.Clock, stream int, span clock.Span) (Sound, error) {
	const usualFrame = 25 * time.Millisecond
	l := &listener{times: c.Follow(stream, usualFrame, 0), span: span, finished: make(chan struct{})}
	p, err := session.Start(ffmpeg.Command{OnLine: l.hear, Args: slices.Concat(
		[]string{"-copyts", "-max_error_rate", "1"},
		file.ShiftedInput(0, c.SeekOptions(span.From-clock.Preroll)...),
		[]string{"-map", "0:" + strconv.Itoa(stream), "-af", "asettb=1/1000,ashowinfo", "-f", "null", "-"},
	)})
	if err != nil {
		return Sound{}, err
	}
	ended := make(chan error, 1)
	go func() { ended <- p.Wait() }()
	select {
	case <-l.finished:
		p.Stop()
	case err = <-ended:
	}
	if p.GaveUp() { // as it does without a decoder
		err = nil
	}
	return l.Sound, err
}

func (l *listener) hear(line ffmpeg.Line) {
	// A capture begins and ends within a packet, and tags at either end of a file can look like bad packets too.
	const framesToSettle = 3
	match := soundFrame.FindStringSubmatch(line.Text)
	if match == nil || l.times == nil {
		l.lost = l.lost || line.ReportsLoss() && l.frames >= framesToSettle
		return
	}
	l.Decodes = true
	l.frames++
	milliseconds, _ := strconv.ParseInt(match[1], 10, 64)
	t := l.times.Time(time.Duration(milliseconds)*time.Millisecond, true)
	if l.span.EndsBy(t) {
		l.times = nil
		close(l.finished)
	} else if l.span.Contains(t) {
		l.add(t, match[2], match[3])
	}
	l.lost = false
}

func (l *listener) add(t time.Duration, channelCount, rate string) {
	channels, _ := strconv.Atoi(channelCount)
	if l.rate != "" {
		l.RateChanges = l.RateChanges || rate != l.rate
		l.ChannelsChange = l.ChannelsChange || channels != l.MostChannels
	}
	l.rate, l.MostChannels = rate, max(l.MostChannels, channels)
	if l.lost {
		l.Losses = append(l.Losses, t)
	}
}
