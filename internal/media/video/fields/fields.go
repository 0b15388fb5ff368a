// Package fields finds out, by looking at frames, how their lines were filled, and names the ffmpeg filters that give
// whole pictures back.
//
// A frame's even lines are its top field, and its odd lines its bottom field. Discs and broadcasts may fill the two
// from different moments, which shows as a comb on whatever moves. The flags in a file say little about that.
//
// The repairs are ffmpeg's own. The looking is not left to its idet filter, which takes scrolling text and testsrc2
// for interlaced, overlooks a small moving thing, and misses most repeated fields once they have been compressed.
package fields

import "errors"

// Kind is the way in which pictures were spread over fields.
type Kind uint8

const (
	// Progressive frames are whole pictures.
	Progressive Kind = iota
	// Interlaced frames hold two moments, one in each field.
	Interlaced
	// Telecined frames hold four pictures in every five, of which two fields are repeats.
	Telecined
	// Shifted frames hold pictures whose second field may be in the next frame, in no rhythm that drops a frame.
	Shifted
)

// CycleFrames is the length of telecine's rhythm. Its filters count from the first frame that they are given.
const CycleFrames = 5

// Scan is what a stretch of frames turned out to be.
type Scan struct {
	Kind        Kind
	BottomFirst bool // false for Progressive
}

func (s Scan) String() string {
	if s.Kind == Progressive {
		return "progressive"
	}
	name := map[Kind]string{Interlaced: "interlaced", Telecined: "telecined", Shifted: "shifted by a field"}[s.Kind]
	if s.BottomFirst {
		return name + ", bottom field first"
	}
	return name + ", top field first"
}

// Yield returns how many pictures the filters make from how many frames.
func (s Scan) Yield() (pictures, frames int) {
	switch s.Kind {
	case Interlaced:
		return 2, 1
	case Telecined:
		return CycleFrames - 1, CycleFrames
	}
	return 1, 1
}

// Filters returns the chain of ffmpeg filters that makes whole pictures from samples of so many bits. It is empty for
// progressive frames.
func (s Scan) Filters(depth int) string {
	order := "tff"
	if s.BottomFirst {
		order = "bff"
	}
	// A cut can leave a field without its partner. fieldmatch looks for that at changes of scene, and marks the frame.
	match := "fieldmatch=mode=pc_n_ub:order=" + order + ",bwdif=mode=send_frame:deint=interlaced:parity=" + order
	if depth > 8 {
		// fieldmatch compares only 8 bits, but can take the lines from a second input. Its look for combs then crashes,
		// and it loses the last frame, so it gets that twice.
		match = "tpad=stop=1:stop_mode=clone,split[shallow][deep];[shallow]format=yuv420p[guide];" +
			"[guide][deep]fieldmatch=ppsrc=1:combmatch=none:order=" + order
	}
	switch s.Kind {
	case Interlaced:
		return "bwdif=mode=send_field:deint=all:parity=" + order
	case Telecined:
		return match + ",decimate"
	case Shifted:
		return match
	}
	return ""
}

// Choice is what the user says about the fields. It limits the scans that can be found.
type Choice string

// The choices. Those that name no order leave that to be found.
const (
	Auto          Choice = "auto"
	AsProgressive Choice = "progressive"
	AsInterlaced  Choice = "interlaced"
	AsTopFirst    Choice = "tff"
	AsBottomFirst Choice = "bff"
	AsTelecine    Choice = "telecine"
)

// Choices lists them all.
var Choices = []Choice{Auto, AsProgressive, AsInterlaced, AsTopFirst, AsBottomFirst, AsTelecine}

// MarshalText returns the choice's name.
func (c Choice) MarshalText() ([]byte, error) { return []byte(c), nil }

// UnmarshalText accepts the name of a choice.
func (c *Choice) UnmarshalText(text []byte) error {
	for _, choice := range Choices {
		if string(text) == string(choice) {
			*c = choice
			return nil
		}
	}
	return errors.New("give auto, progressive, interlaced, tff, bff or telecine")
}

func (c Choice) allows(s Scan) bool {
	switch c {
	case AsProgressive:
		return s.Kind == Progressive
	case AsInterlaced:
		return s.Kind == Interlaced
	case AsTopFirst:
		return s == Scan{Kind: Interlaced}
	case AsBottomFirst:
		return s == Scan{Kind: Interlaced, BottomFirst: true}
	case AsTelecine:
		return s.Kind == Telecined
	}
	return true
}
