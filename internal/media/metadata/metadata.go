// Package metadata holds what a picture says about itself (EXIF, XMP, IPTC, texts and its resolution), and brings that
// up to date once the picture has been turned upright and resized. Where a format keeps these is imagefile's concern.
package metadata

import (
	"image"
	"regexp"
	"slices"
	"strings"
)

// Set is the metadata of one picture. Its methods share memory between sets, and never change it.
type Set struct {
	EXIF       EXIF
	XMP        []byte // a packet
	IPTC       []byte // datasets of the Information Interchange Model
	Texts      []Text
	Resolution Resolution
}

// Text is a PNG's text or, under CommentKey, a JPEG's comment.
type Text struct {
	Key, Value string
	UTF8       bool // else Latin-1, or not known
}

// CommentKey is the Key of a plain comment.
const CommentKey = "Comment"

// Rule says how much is carried over.
type Rule int

// The rules.
const (
	KeepSafe Rule = iota // all but the place where the picture was taken
	KeepAll
	KeepNone // only the pixels' shape, without which the picture would look different
)

// Change is what was done to a picture.
type Change struct {
	// Orientation is how the stored pixels were turned upright, or 0 if the file did not say.
	Orientation Orientation
	From, To    image.Point // the upright sizes before and after
	Rule        Rule
}

// editor applies a change, and notes what it has to leave out.
type editor struct {
	Change
	resolution Resolution // after the change
	located    bool       // a place was found, and left out
	notes      []string
}

// After returns the metadata for the changed picture, and a line for each thing that was left out.
func (s Set) After(c Change) (Set, []string) {
	e := &editor{Change: c, resolution: s.Resolution.after(c)}
	if c.Rule == KeepNone {
		return Set{Resolution: e.resolution.shapeOnly()}, nil
	}
	after := Set{
		EXIF:       e.exif(s.EXIF),
		XMP:        e.xmp(s.XMP),
		IPTC:       e.iptc(s.IPTC),
		Texts:      e.texts(s.Texts),
		Resolution: e.resolution,
	}
	if e.located {
		e.note("the place where it was taken is left out; --metadata all keeps it")
	}
	return after, e.notes
}

func (e *editor) note(text string) {
	if !slices.Contains(e.notes, text) {
		e.notes = append(e.notes, text)
	}
}

// dropsPlace is called on finding a place, and reports whether to leave it out.
func (e *editor) dropsPlace() bool {
	e.located = e.located || e.Rule == KeepSafe
	return e.Rule == KeepSafe
}

// placeName matches the names that XMP's schemas, drones and editors have for a place. It goes by words and not by a
// list, since every maker has a schema of its own.
var placeName = regexp.MustCompile(`(?i)^gps|^geo|latitude|longt?itude|altitude|lrftarget|` +
	`^(sub|shot)?location|^(city|state|provincestate|country|countrycode|countryname|coverage)$`)

func (e *editor) texts(texts []Text) (kept []Text) {
	for _, text := range texts {
		// ImageMagick copies other blocks into texts such as exif:PixelXDimension, where they would now be wrong.
		block, name, isCopy := strings.Cut(text.Key, ":")
		if !isCopy {
			name = block
		}
		if placeName.MatchString(name) && e.dropsPlace() || slices.Contains(copiedBlocks, block) {
			continue
		}
		kept = append(kept, text)
	}
	return kept
}

var copiedBlocks = []string{"exif", "exifEX", "tiff", "xmp", "date", "png", "jpeg", "icc"}
