package tracks

import (
	"maps"
	"regexp"
	"slices"
	"strconv"

	"twofold/internal/media/video/ffmpeg"
)

// Metadata says which tags carry over.
type Metadata int

// The choices.
const (
	SafeMetadata Metadata = iota // all but the place where the video was taken
	AllMetadata
	NoMetadata
)

const keepingHint = " (--metadata all keeps it)"

var (
	// placeTag matches the names under which phones, cameras and containers store a place.
	placeTag = regexp.MustCompile(`(?i)location|gps|latitude|longitude|altitude|coordinates|xyz|xmp`)
	// placeInText matches the subtitles in which drones and dashboard cameras log their way.
	placeInText = regexp.MustCompile(`(?i)GPS ?\(|\[(latitude|longitude)|\$G[PN](RMC|GGA)`)
)

// applePlace is where an iPhone stores it. The muxer of MP4 writes only the tag "location".
const applePlace = "com.apple.quicktime.location.ISO6709"

// carryTags adds the options for the file's tags, its chapters, and the picture's language.
func (p *planner) carryTags() {
	if p.Metadata == NoMetadata {
		p.Outputs = append(p.Outputs, "-map_metadata", "-1", "-map_chapters", "-1")
		return
	}
	input := strconv.Itoa(original)
	p.Outputs = append(p.Outputs, "-map_metadata", input, "-map_chapters", input)
	if language := p.File.Streams[p.Clock.Video].Tags.Get("language"); language != "" {
		p.Outputs = append(p.Outputs, "-metadata:s:v:0", "language="+language)
	}
	tags := p.File.Format.Tags
	if place := tags.Get(applePlace); p.Metadata == AllMetadata && place != "" && tags.Get("location") == "" {
		p.Outputs = append(p.Outputs, "-metadata", "location="+place)
	}
	p.dropPlace(tags, "-metadata")
}

func (p *planner) carryStreamTags(s ffmpeg.Stream, number string) {
	option := "-metadata:s:" + number
	if p.Metadata != NoMetadata {
		p.dropPlace(s.Tags, option)
	} else if s.Type == "attachment" { // it cannot be written without them
		p.Outputs = append(p.Outputs,
			option, "filename="+s.Tags.Get("filename"), option, "mimetype="+s.Tags.Get("mimetype"))
	}
}

func (p *planner) dropPlace(tags ffmpeg.Tags, option string) {
	const note = "the place where it was taken is left out" + keepingHint
	for _, name := range slices.Sorted(maps.Keys(tags)) {
		if p.Metadata == SafeMetadata && placeTag.MatchString(name) {
			p.Outputs = append(p.Outputs, option, name+"=") // an empty value removes a tag
			if !slices.Contains(p.Notes, note) {
				p.Notes = append(p.Notes, note)
			}
		}
	}
}
