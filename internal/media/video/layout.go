package video

import (
	"cmp"
	"fmt"
	"image"
	"math"
	"slices"

	"twofold/internal/media/video/ffmpeg"
	"twofold/internal/media/video/ratio"
)

// layOut settles the output's size, shape, colour and rate.
func (r *run) layOut() (err error) {
	looks := r.findings.looksBySize()
	r.colour, r.rates = looks[0].Colour, r.findings.pictureRates()
	for i := range looks {
		looks[i].Colour = r.colour
	}
	looks = slices.Compact(looks)
	if r.filter != "" {
		if err := r.tryFilter(looks); err != nil {
			return fmt.Errorf("--filter: %w", err)
		}
	}
	r.canvas = canvas(looks)
	size, err := r.Size(r.canvas.Size, r.canvas.Aspect)
	if err != nil {
		return err
	}
	r.output = r.canvas.resized(size)
	if r.SquarePixels {
		r.output.Aspect = ratio.One
	}

	notes := slices.Concat(r.Clip.notes(), r.findings.colourNotes(r.colour))
	if note := r.findings.fieldsNote(r.Fields); note != "" && r.judgesFields() {
		notes = append(notes, note)
	}
	if r.Clip.file != nil {
		notes = append(notes, r.survey.Index.notes()...)
	}
	if len(looks) > 1 {
		notes = append(notes, "the frames change in size or shape: each is fitted into one picture that holds them all")
	}
	if even := image.Pt(max(size.X&^1, 2), max(size.Y&^1, 2)); even != size && r.Out.Format != Y4M && r.options == nil {
		notes = append(notes, fmt.Sprintf("the encoding needs an even size: the output is %dx%d", even.X, even.Y))
		r.output.Size = even
	}
	for _, note := range notes {
		r.Note(note)
	}
	return nil
}

// tryFilter replaces looks, and the rates, with what the user's filters make of black frames like them.
func (r *run) tryFilter(looks []look) error {
	const unknownLength = 1000
	for i, l := range looks {
		session := ffmpeg.NewSession(r.ctx)
		black := blankSource(cue{look: l, rate: r.rates[0]}, r.samples(), cmp.Or(r.findings.pictures(), unknownLength))
		first, err := userFiltered(session, black, r.filter).peek()
		session.Close()
		if isEnd(err) { // they choose frames by their content
			continue
		} else if err != nil {
			return err
		}
		looks[i] = first.look
		if i == len(looks)-1 && first.rate != r.rates[0] {
			r.rates = []ratio.Ratio{first.rate}
		}
	}
	return nil
}

// canvas returns the smallest picture that holds frames of all these looks at their displayed shape. It has the pixels
// and the colour of the first.
func canvas(looks []look) look {
	c := looks[0]
	for _, l := range looks[1:] {
		width := int(math.Round(float64(l.Size.X) * l.Aspect.Float() / c.Aspect.Float()))
		if float64(width) > float64(c.Size.X)*(1+sameShape) || l.Size.X > c.Size.X {
			c.Size.X = max(c.Size.X, width)
		}
		c.Size.Y = max(c.Size.Y, l.Size.Y)
	}
	return c
}

// sameShape is the share by which two shapes may differ through rounding, as 854x480 and 1280x720 do.
const sameShape = 0.01

// resized returns the look at another size. If that stretches it by more than rounding, its pixels make up for that.
func (l look) resized(size image.Point) look {
	from := l.Size
	if skew := from.X*size.Y - from.Y*size.X; max(skew, -skew) > max(from.X, from.Y) {
		l.Aspect = l.Aspect.Times(from.X*size.Y, from.Y*size.X)
	}
	l.Size = size
	return l
}

// shape returns the displayed width over the height.
func (l look) shape() float64 { return ratio.New(l.Size.X, l.Size.Y).Float() * l.Aspect.Float() }

// placeIn returns where a frame goes in an output of a size that shows the canvas: as large as fits, in the middle.
// The corners are even, so that they do not split chroma samples.
func (l look) placeIn(canvas look, size image.Point) image.Rectangle {
	even := func(length float64) int { return max(2*int(math.Round(length/2)), 2) }
	inner := size
	switch wider := l.shape() / canvas.shape(); {
	case wider > 1+sameShape:
		inner.Y = min(even(float64(size.Y)/wider), size.Y)
	case wider < 1-sameShape:
		inner.X = min(even(float64(size.X)*wider), size.X)
	}
	corner := size.Sub(inner).Div(4).Mul(2)
	return image.Rectangle{corner, corner.Add(inner)}
}
