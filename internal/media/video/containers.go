package video

import (
	"maps"
	"slices"

	"twofold/internal/media/video/ratio"
	"twofold/internal/media/video/tracks"
)

// Y4M is the format that needs no ffmpeg.
const Y4M = "y4m"

// Formats lists what can be written, by extension.
func Formats() []string { return append(slices.Sorted(maps.Keys(containers)), Y4M) }

// CanStream reports whether a format can be written to a pipe.
func CanStream(format string) bool { return format == Y4M || containers[format].streams }

// The default encodings. Both are meant to be visually lossless.
const (
	h264 = "-c:v libx264 -crf 16 -preset medium"
	vp9  = "-c:v libvpx-vp9 -crf 18 -b:v 0 -cpu-used 3 -row-mt 1"
)

// container is what we know of a kind of output file.
type container struct {
	muxer   string      // ffmpeg's name for it
	video   string      // the default encoding
	tick    ratio.Ratio // the unit of its timestamps; zero if we may choose
	oneRate bool        // it has no timestamps, only whole frames at one rate
	streams bool        // it needs no seeking to be written
	stamp   stamper
	tracks  tracks.Container
}

var millisecond = ratio.New(1, 1000)

var containers = map[string]container{
	"mp4": {muxer: "mp4", video: h264, stamp: stampMP4, tracks: tracksOfMP4("mp4", "pcm_")},
	"m4v": {muxer: "mp4", video: h264, stamp: stampMP4, tracks: tracksOfMP4("ipod")}, // only what Apple's players take
	"mov": {muxer: "mov", video: h264, stamp: stampMP4, tracks: tracksOfMP4("mov")},
	"mkv": {
		muxer: "matroska", video: h264, tick: millisecond, streams: true, stamp: stampMatroska,
		tracks: tracks.Container{TrialMuxer: "matroska", Audio: "flac", Text: "ass", Attachments: true},
	},
	"webm": {
		muxer: "webm", video: vp9, tick: millisecond, streams: true, stamp: stampMatroska,
		tracks: tracks.Container{TrialMuxer: "webm", Audio: "libopus", Text: "webvtt"},
	},
	"ts": {
		muxer: "mpegts", video: h264, tick: ratio.New(1, 90000), streams: true, stamp: stampTS,
		tracks: tracks.Container{TrialMuxer: "mpegts", Audio: "aac"},
	},
	"avi": {
		muxer: "avi", video: h264 + " -bf 0", oneRate: true, stamp: stampAVI,
		tracks: tracks.Container{TrialMuxer: "avi", Audio: "ac3", Unplayable: []string{"vorbis"}},
	},
}

func tracksOfMP4(trialMuxer string, unplayable ...string) tracks.Container {
	return tracks.Container{TrialMuxer: trialMuxer, Audio: "aac", Text: "mov_text", Unplayable: unplayable}
}

// isMP4 reports whether it is of the family whose unit of time we may choose.
func (c container) isMP4() bool { return !c.tick.Known() && !c.oneRate }
