package plan_test

import (
	"fmt"
	"image"
	"math/rand/v2"
	"testing"

	"twofold/internal/network/model"
	"twofold/internal/network/plan"
	"twofold/internal/pixels/frame"
)

var formats = []frame.Format{
	frame.RGBA8, frame.RGBA16,
	{Layout: frame.YCbCr420, Depth: 8}, {Layout: frame.YCbCr422, Depth: 10}, {Layout: frame.YCbCr444, Depth: 16},
}

// sample is a model, a format and a size.
type sample struct {
	model   *model.Model
	outline string
	format  frame.Format
	size    image.Point
}

func (s sample) String() string {
	return fmt.Sprintf("%q, token %d, %+v, %v", s.outline, s.model.Token, s.format, s.size)
}

// samples returns seeded cases for many shapes of network, with sides from 1 to most.
func samples(each, most int) (all []sample) {
	random := rand.New(rand.NewPCG(1, 2))
	side := func() int { return 1 + random.IntN(most>>random.IntN(6)) }
	for _, outline := range []string{"", "b", "bbb", "v^", "bbvbb^bb", "vb^bvb^", "bvbvb^b^b", "vvvbb^^^"} {
		for token := 1; token <= 2; token++ {
			m := model.Random(1, token, outline)
			for i := range each {
				all = append(all, sample{m, outline, formats[i%len(formats)], image.Pt(side(), side())})
			}
		}
	}
	return all
}

func overlap(a, b plan.Region) bool {
	return max(a.Offset, b.Offset) < min(a.Offset+a.Bytes, b.Offset+b.Bytes)
}

// sources returns, for each stage, which earlier results it must find in In and Skip. Result 0 is the input, and result
// i+1 that of stage i. A stage with no Skip has its In twice.
func sources(p *plan.Pass) (reads [][2]int) {
	var waiting []int
	for i, s := range p.Stages {
		skip := i
		switch s.Kind {
		case model.Gather, model.Merge:
			waiting = append(waiting, i)
		case model.Expand, model.Head:
			skip, waiting = waiting[len(waiting)-1], waiting[:len(waiting)-1]
		case plan.Pack:
			skip = 1
		}
		reads = append(reads, [2]int{i, skip})
	}
	return reads
}

func TestNothingIsOverwrittenBeforeItsLastReader(t *testing.T) {
	for _, c := range samples(40, 2000) {
		p := plan.NewPass(c.model, c.format, c.size)
		results := []plan.Region{p.Input}
		for i, reads := range sources(p) {
			s := p.Stages[i]
			if s.In != results[reads[0]] || reads[1] != i && s.Skip != results[reads[1]] {
				t.Fatalf("%v: %s reads the wrong regions", c, s.Name)
			}
			results = append(results, s.Out)
			for _, read := range reads {
				for _, later := range results[read+1:] {
					if overlap(later, results[read]) {
						t.Fatalf("%v: %+v is written over %+v, which %s reads", c, later, results[read], s.Name)
					}
				}
			}
			if s.Out.Offset%plan.Alignment != 0 || s.Out.Offset+s.Out.Bytes > p.Arena {
				t.Fatalf("%v: %s writes %+v in an arena of %d bytes", c, s.Name, s.Out, p.Arena)
			}
		}
		if out := p.Output; out != results[len(results)-1] || out.Size != c.size.Mul(2) || out.Format != c.format {
			t.Fatalf("%v: the output is %+v", c, out)
		}
	}
}

func TestDeadRegionsAreReused(t *testing.T) {
	size := image.Pt(64, 64)
	tokens := size.X * size.Y * model.Channels
	for outline, grids := range map[string]float64{"bbbbbbbb": 2, "bbvbbbbbb^bb": 2.5} {
		got := plan.NewPass(model.Random(1, 1, outline), frame.RGBA8, size).Arena
		if most := frame.PackedBytes(frame.RGBA8, size) + int(grids*float64(tokens)); got > most {
			t.Errorf("%q takes %d bytes, and %d are enough", outline, got, most)
		}
	}
}

func TestStagesCountTheirWork(t *testing.T) {
	p := plan.NewPass(model.Random(1, 2, "bbv^"), frame.RGBA8, image.Pt(25, 9))
	const tokens, lower, block = 13 * 5, 7 * 3, 32*288 + 4*32*32 + 2*64*32 + 2*64*32
	for i, want := range []int64{tokens * 32 * 48, tokens * block, tokens * block, lower * 32 * 128, lower * 128 * 32, tokens * 48 * 32} {
		if got := p.Stages[i].MACs(); got != want {
			t.Errorf("%s: %d multiply-adds, want %d", p.Stages[i].Name, got, want)
		}
	}
	if plain, shifted := p.Stages[1].Windows(), p.Stages[2].Windows(); plain != image.Pt(2, 1) || shifted != image.Pt(3, 2) {
		t.Errorf("%v windows, and %v when shifted", plain, shifted)
	}
}
