package video

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"twofold/internal/media/video/fields"
	"twofold/internal/media/video/ratio"
)

// findings sums up the frames that a job will upscale, as they are stored.
type findings struct {
	looks  map[look]int // how many frames have each
	scans  map[fields.Scan]int
	rates  map[fields.Scan]ratio.Ratio
	marked bool // the file calls some of them interlaced
	evened bool // many of them are of a telecine by flags
}

func (s *survey) findings(first, end int, clip *Clip) findings {
	f := findings{looks: map[look]int{}, scans: map[fields.Scan]int{}, rates: map[fields.Scan]ratio.Ratio{}}
	damaged, evened := map[look]int{}, 0
	for i, frame := range s.Frames[first:end] {
		f.looks[s.Looks[frame.Look]]++
		f.scans[s.scans[first+i]]++
		f.marked = f.marked || frame.Evidence.Marked.Kind != fields.Progressive
		if frame.Damaged {
			damaged[s.Looks[frame.Look]]++
		}
		if frame.Evened {
			evened++
		}
	}
	f.evened = evened > (end-first)/4
	// A damaged header can claim any size, which must not become that of the whole output.
	sound := maps.Clone(f.looks)
	maps.DeleteFunc(sound, func(l look, frames int) bool { return 2*damaged[l] > frames })
	if len(sound) > 0 {
		f.looks = sound
	}
	for scan := range f.scans {
		f.rates[scan] = s.storedRate(scan, clip)
	}
	return f
}

// findingsOf stands in for a survey where there is none: the first frame speaks for all.
func findingsOf(first cue, frames int) findings {
	return findings{
		looks:  map[look]int{first.look: frames},
		scans:  map[fields.Scan]int{first.scan: frames},
		rates:  map[fields.Scan]ratio.Ratio{first.scan: first.rate},
		marked: first.marked.Kind != fields.Progressive,
	}
}

// looksBySize lists the looks, beginning with the largest, and among equals with the most frequent.
func (f findings) looksBySize() []look {
	return slices.SortedFunc(maps.Keys(f.looks), func(a, b look) int {
		return cmp.Or(
			cmp.Compare(b.Size.X*b.Size.Y, a.Size.X*a.Size.Y),
			cmp.Compare(f.looks[b], f.looks[a]),
			cmp.Compare(fmt.Sprint(a), fmt.Sprint(b)),
		)
	})
}

// scansByShare lists the scans, beginning with the most frequent.
func (f findings) scansByShare() []fields.Scan {
	return slices.SortedFunc(maps.Keys(f.scans), func(a, b fields.Scan) int {
		return cmp.Or(cmp.Compare(f.scans[b], f.scans[a]), cmp.Compare(a.String(), b.String()))
	})
}

// pictureRates lists the rates of the whole pictures, beginning with the most frequent.
func (f findings) pictureRates() (rates []ratio.Ratio) {
	for _, scan := range f.scansByShare() {
		if rate := f.rates[scan].Times(scan.Yield()); !slices.Contains(rates, rate) {
			rates = append(rates, rate)
		}
	}
	return rates
}

// pictures returns how many the frames will give.
func (f findings) pictures() (total int) {
	for scan, count := range f.scans {
		pictures, frames := scan.Yield()
		total += (count*pictures + frames - 1) / frames
	}
	return total
}

// remedies says what is done with each kind of frames.
var remedies = map[fields.Kind]string{
	fields.Progressive: "left whole",
	fields.Interlaced:  "deinterlaced to a frame for each field",
	fields.Telecined:   "turned back into four pictures for every five",
	fields.Shifted:     "matched up again",
}

// fieldsNote says what was found, or returns "" if the frames are progressive and nothing claimed otherwise.
func (f findings) fieldsNote(choice fields.Choice) string {
	hint := " (--fields overrides this)"
	if choice != fields.Auto {
		hint = ", as --fields asks"
	}
	scans := f.scansByShare()
	switch main := scans[0]; {
	case len(scans) > 1:
	case main.Kind != fields.Progressive:
		return fmt.Sprintf("the frames are %s, and are %s%s", main, remedies[main.Kind], hint)
	case f.evened:
		return "the frames are telecined by flags alone, and are left whole at the film's own rate"
	case f.marked:
		return "the frames are marked as interlaced, but are progressive and are left whole" + hint
	default:
		return ""
	}
	var parts []string
	for _, scan := range scans {
		parts = append(parts, fmt.Sprintf("%d are %s, and are %s", f.scans[scan], scan, remedies[scan.Kind]))
	}
	return "of the frames, " + strings.Join(parts, "; ") + hint
}

// colourNotes says what is lost of the colours. main is that of the output.
func (f findings) colourNotes(main colour) (notes []string) {
	if main.isHDR() {
		notes = append(notes, "the video is HDR: it is upscaled as coded and stays tagged so, "+
			"but mastering-display, HDR10+ and Dolby Vision metadata are lost")
	}
	for l := range f.looks {
		if l.Colour.isHDR() != main.isHDR() {
			return append(notes, "only some of the frames are HDR, and the output can have only one transfer: "+
				"upscale the parts separately, with --start and --duration")
		}
	}
	return notes
}
