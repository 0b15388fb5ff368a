package fields

import (
	"image"
	"math/rand/v2"
	"strings"
	"testing"

	"twofold/internal/dev/scene"
	"twofold/internal/pixels/frame"
)

var (
	street = scene.Render(640, 360, 0)
	size   = image.Pt(160, 96)
)

// shot is a view that moves across the street, with grain.
type shot struct {
	from, step image.Point // the step is for each moment
	grain      int
	random     *rand.Rand
}

// film returns frames whose top and bottom field show the moments that a function gives.
func (s shot) film(count int, moments func(frame int) (top, bottom int)) (frames []frame.Frame) {
	for i := range count {
		f := frame.New(frame.Format{Layout: frame.YCbCr420, Depth: 8}, size)
		top, bottom := moments(i)
		for y := range size.Y {
			corner := s.from.Add(s.step.Mul([]int{top, bottom}[y%2]))
			for x := range size.X {
				at := corner.Add(image.Pt(x, y)).Mod(street.Rect)
				f.Row(0, y)[x] = street.NRGBAAt(at.X, at.Y).G/4*3 + byte(s.random.IntN(s.grain+1))
			}
		}
		frames = append(frames, f)
	}
	return frames
}

// scans gives, for a letter, the moments of a frame's fields. A capital letter has its bottom field first.
var scans = map[byte]func(i int) (top, bottom int){
	'p': func(i int) (int, int) { return i, i },
	'i': func(i int) (int, int) { return 2 * i, 2*i + 1 },
	'I': func(i int) (int, int) { return 2*i + 1, 2 * i },
	't': func(i int) (int, int) { return (4*i + 1) / 5, (4*i + 3) / 5 },
	'T': func(i int) (int, int) { return (4*i + 3) / 5, (4*i + 1) / 5 },
	's': func(i int) (int, int) { return i, i + 1 },
}

// judged returns a letter for each frame.
func judged(frames []frame.Frame, choice Choice, marked Scan) string {
	var meter Meter
	judge := NewJudge(choice)
	for _, f := range frames {
		judge.Add(meter.Measure(f, marked))
	}
	var letters strings.Builder
	for _, scan := range judge.Take(len(frames)) {
		letter := "pits"[scan.Kind : scan.Kind+1]
		if scan.BottomFirst {
			letter = strings.ToUpper(letter)
		}
		letters.WriteString(letter)
	}
	return letters.String()
}

func TestEveryScanIsFoundWhateverTheFileSays(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 12 {
		s := shot{
			from:   image.Pt(random.IntN(200), 100+random.IntN(100)),
			step:   image.Pt(2+random.IntN(10), random.IntN(3)-1),
			grain:  random.IntN(6),
			random: random,
		}
		marked := Scan{Kind: Kind(random.IntN(2)), BottomFirst: random.IntN(2) == 0}
		for _, letter := range []byte("piItTs") {
			if got := judged(s.film(15, scans[letter]), Auto, marked); strings.Trim(got, string(letter)) != "" {
				t.Errorf("%c from %v by %v, marked %+v, was taken for %s", letter, s.from, s.step, marked, got)
			}
		}
	}
}

func TestScrollingStillAndGrainyFramesStayWhole(t *testing.T) {
	for _, s := range []shot{{step: image.Pt(0, 1)}, {step: image.Pt(0, 2)}, {step: image.Pt(0, -4)}, {}, {grain: 60}} {
		s.from, s.random = image.Pt(100, 150), rand.New(rand.NewPCG(2, 2))
		if got := judged(s.film(40, scans['p']), Auto, Scan{Kind: Interlaced}); strings.Trim(got, "p") != "" {
			t.Errorf("a step of %v with grain %d was taken for %s", s.step, s.grain, got)
		}
	}
}

func TestAChangeOfScanIsFoundAtTheCut(t *testing.T) {
	var frames []frame.Frame
	var want string
	for i, letter := range []byte("pitIp") {
		s := shot{from: image.Pt(90*i, 200-20*i), step: image.Pt(4, 0), random: rand.New(rand.NewPCG(3, 3))}
		frames = append(frames, s.film(20, scans[letter])...)
		want += strings.Repeat(string(letter), 20)
	}
	if got := judged(frames, Auto, Scan{Kind: Interlaced}); got != want {
		t.Errorf("got\n%s, want\n%s", got, want)
	}
}

func TestStillFramesGoWithTheirNeighboursAndAChoiceOverrules(t *testing.T) {
	s := shot{from: image.Pt(100, 150), step: image.Pt(4, 0), random: rand.New(rand.NewPCG(4, 4))}
	frames := s.film(60, func(i int) (int, int) {
		if i < 40 {
			return 0, 0
		}
		return scans['T'](i - 40)
	})
	for choice, want := range map[Choice]string{
		Auto: "T", AsTelecine: "T", AsProgressive: "p", AsInterlaced: "I", AsTopFirst: "i", AsBottomFirst: "I",
	} {
		if got := judged(frames, choice, Scan{}); strings.Trim(got, want) != "" {
			t.Errorf("%s gave %s", choice, got)
		}
	}
}
