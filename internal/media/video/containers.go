package video

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// The default encodings. Both are meant to be visually lossless.
const (
	h264 = "-c:v libx264 -crf 16 -preset medium"
	vp9  = "-c:v libvpx-vp9 -crf 18 -b:v 0 -cpu-used 3 -row-mt 1"
)

// clock is the unit of a container's timestamps.
type clock int

const (
	anyClock clock = iota
	millisecondClock
	mpegClock
	frameClock // whole frames at one rate
)

// container is what we know of a kind of output file.
type container struct {
	muxer string // ffmpeg's name for it
	clock clock
	video string // the default encoding
	// holds lists the prefixes of the audio and subtitle codecs that can be copied in; if empty, all but refuses.
	holds, refuses string
	audio, text    string // the encoders for audio and for text subtitles that cannot be copied
	attachments    bool
}

var containers = map[string]container{
	"mp4": {
		muxer: "mp4", video: h264, audio: "aac", text: "mov_text",
		holds: "aac mp3 mp2 ac3 eac3 alac dts opus vorbis mov_text dvd_subtitle",
	},
	"m4v": {muxer: "mp4", video: h264, audio: "aac", text: "mov_text", holds: "aac ac3 eac3 alac mov_text"},
	"mov": {muxer: "mov", video: h264, audio: "aac", text: "mov_text", holds: "aac mp3 ac3 eac3 alac pcm_s pcm_f pcm_u8 mov_text"},
	"mkv": {
		muxer: "matroska", clock: millisecondClock, video: h264, audio: "flac", text: "ass",
		refuses: "pcm_bluray pcm_dvd mov_text dvb_teletext eia_608", attachments: true,
	},
	"webm": {muxer: "webm", clock: millisecondClock, video: vp9, audio: "libopus", text: "webvtt", holds: "opus vorbis webvtt"},
	"ts":   {muxer: "mpegts", clock: mpegClock, video: h264, audio: "aac", holds: "aac mp3 mp2 ac3 eac3 dts opus dvb_"},
	"avi":  {muxer: "avi", clock: frameClock, video: h264 + " -bf 0", audio: "ac3", holds: "mp3 mp2 ac3 pcm_s16le pcm_u8"},
}

var textSubtitles = strings.Fields("subrip ass ssa webvtt mov_text text")

func (c container) canCopy(s stream) bool {
	listed := func(list string) bool {
		return slices.ContainsFunc(strings.Fields(list), func(prefix string) bool { return strings.HasPrefix(s.Codec, prefix) })
	}
	switch s.Type {
	case "audio", "subtitle":
		return !listed(c.refuses) && (c.holds == "" || listed(c.holds))
	case "attachment":
		return c.attachments
	}
	return false
}

// carry returns the options that bring the original's other streams along, and notes on those that
// cannot come as they are.
func (c container) carry(p *probe) (args, notes []string) {
	count := 1 // the video is the first
	for _, s := range p.Streams {
		codec := ""
		switch {
		case s.Index == p.video.Index || s.Type == "data": // chapter tracks, which muxers make anew, and time codes
			continue
		case c.canCopy(s):
			codec = "copy"
		case s.Type == "audio":
			codec = c.audio
		case slices.Contains(textSubtitles, s.Codec):
			codec = c.text
		}
		name := fmt.Sprintf("stream %d (%s)", s.Index, strings.TrimSpace(s.Codec+" "+s.Type))
		if codec == "" {
			notes = append(notes, name+" is left out")
			continue
		}
		if codec != "copy" {
			notes = append(notes, name+" does not fit this container, and is converted with "+codec)
		}
		input := 1
		if s.Type == "subtitle" {
			input = 2
		}
		args = append(args, "-map", fmt.Sprintf("%d:%d", input, s.Index), "-c:"+strconv.Itoa(count), codec)
		count++
	}
	return args, notes
}
