package ffmpeg

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Version describes the user's ffmpeg.
type Version struct {
	Report string // all that it says about its build
	// library is the version of libavformat. Unlike the program's own, that is a number in any build.
	library []int
}

// The versions of libavformat in some releases of ffmpeg.
var (
	release5dot1 = []int{59, 27}
	release6     = []int{60, 0}
	release7dot1 = []int{61, 7}
)

var (
	programVersion = regexp.MustCompile(`version (\S+)`)
	libraryVersion = regexp.MustCompile(`libavformat +(\d+)\. *(\d+)`)
)

// Version asks ffmpeg. It fails if that is too old for us.
func (s *Session) Version() (Version, error) {
	var report strings.Builder
	if err := s.Run(Command{Args: []string{"-version"}, Stdout: &report}); err != nil {
		return Version{}, err
	}
	v := Version{Report: report.String()}
	program, library := programVersion.FindStringSubmatch(v.Report), libraryVersion.FindStringSubmatch(v.Report)
	if program != nil && library != nil {
		major, _ := strconv.Atoi(library[1])
		minor, _ := strconv.Atoi(library[2])
		v.library = []int{major, minor}
		if v.isBefore(release5dot1) {
			return v, fmt.Errorf("ffmpeg %s is too old: video needs 5.1 or later", program[1])
		}
	}
	return v, nil
}

func (v Version) isBefore(library []int) bool {
	return v.library != nil && slices.Compare(v.library, library) < 0
}

// KeepsFirstShape reports whether ffmpeg may give all frames of a stream the pixel shape of the first.
func (v Version) KeepsFirstShape() bool { return !v.isBefore(release6) }

// SitesFrames reports whether the chroma's siting must be set on the frames, since the encoder's option may be ignored.
func (v Version) SitesFrames() bool { return !v.isBefore(release7dot1) }
