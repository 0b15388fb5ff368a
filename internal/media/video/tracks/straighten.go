package tracks

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"twofold/internal/media/video/ffmpeg"
)

// straighten copies a stream whose timestamps jump into a scratch file, with the times at which it is played. Left to
// itself, ffmpeg would close the jumps of each stream separately, and the sound would drift further at every one.
func (p *planner) straighten(s ffmpeg.Stream) (t track, err error) {
	// NUT keeps the exact times of sound, and Matroska the durations of subtitles.
	// The unit of time is the one that the muxer will choose, since ffmpeg 5.1 mixes the two up if they differ.
	type way struct{ muxer, codec, tick string }
	ways := []way{{"nut", "copy", "1/" + s.SampleRate}, {"nut", "pcm_s32le", "1/" + s.SampleRate}}
	if s.Type != "audio" {
		ways = []way{{"matroska", "copy", "1/1000"}, {"nut", "copy", "1/90000"}}
	}
	path := filepath.Join(p.Folder, "stream-"+strconv.Itoa(s.Index))
	for _, way := range ways {
		err = p.Session.Run(ffmpeg.Command{Args: slices.Concat(
			[]string{"-y", "-copyts", "-max_error_rate", "1"}, p.File.ShiftedInput(0),
			[]string{"-map", "0:" + strconv.Itoa(s.Index), "-c", way.codec, "-copyinkf", "-bsf", p.shifter(s.Index)},
			[]string{"-frames", strconv.FormatInt(p.Clock.Tracks[s.Index].Packets, 10)},
			[]string{"-time_base", way.tick, "-f", way.muxer, ffmpeg.FileURL(path)},
		)})
		if err == nil {
			break
		}
	}
	if err != nil {
		return t, err
	}
	file, err := p.Session.Probe(path)
	if err != nil || len(file.Streams) == 0 {
		return t, cmp.Or(err, errors.New("its scratch copy is empty"))
	}
	return track{file, file.Streams[0], s}, nil
}

// shifter returns a bitstream filter that adds each run's offset to its packets, which it counts in N.
func (p *planner) shifter(stream int) string {
	shifts := p.Clock.Shifts(stream)
	terms := []string{ffmpeg.Seconds(shifts[0].Offset)}
	for i, shift := range shifts[1:] {
		change := ffmpeg.Seconds(shift.Offset - shifts[i].Offset)
		terms = append(terms, fmt.Sprintf(`gte(N\,%d)*(%s)`, shift.FirstPacket, change))
	}
	return `setts=ts=max(0\,TS+(` + strings.Join(terms, "+") + ")/TB)"
}
