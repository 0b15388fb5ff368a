package plan_test

import (
	"fmt"
	"image"
	"math/rand/v2"
	"slices"
	"strings"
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

func overlap(a, b *plan.Resource) bool {
	return max(a.Offset, b.Offset) < min(a.Offset+a.Bytes, b.Offset+b.Bytes)
}

func TestNothingIsOverwrittenBeforeItsLastReader(t *testing.T) {
	for n, c := range samples(40, 2000) {
		form := plan.Form{
			Format:  c.format,
			Display: n%3 == 0,
			Fusion:  plan.Fusion{Gather: n&1 > 0, Expand: n&2 > 0, Head: n&4 > 0},
		}
		p := plan.NewPass(c.model, form, c.size)
		written := []*plan.Resource{p.Input}
		survives := func(r *plan.Resource, reader string) {
			at := slices.Index(written, r)
			overwrites := func(later *plan.Resource) bool { return overlap(later, r) }
			if at < 0 || slices.ContainsFunc(written[at+1:], overwrites) {
				t.Fatalf("%v, %+v: %+v is not there for %s", c, form, r, reader)
			}
		}
		for _, s := range p.Stages {
			written = append(written, s.Output)
			for _, input := range s.Inputs {
				survives(input, s.Name)
			}
			end := s.Output.Offset + s.Output.Bytes
			inArena := s.Output.Lifetime != plan.External
			if s.Output.Offset%plan.Alignment != 0 || end > p.Bytes || inArena != (end <= p.Arena) {
				t.Fatalf("%v: %s writes %+v beside an arena of %d bytes", c, s.Name, s.Output, p.Arena)
			}
		}
		for _, external := range p.Externals() {
			survives(external, "the caller")
		}
		if p.Output.Size != c.size.Mul(2) || p.Output.Format != form.OutputFormat() {
			t.Fatalf("%v: the output is %+v", c, p.Output)
		}
	}
}

func TestStagesReadWhatTheyShould(t *testing.T) {
	video := frame.Format{Layout: frame.YCbCr420, Depth: 8}
	all := plan.Fusion{Gather: true, Expand: true, Head: true}
	for _, c := range []struct {
		outline string
		form    plan.Form
		want    string
	}{
		{"bv^", plan.Form{Format: frame.RGBA8},
			"gather(input) block1(gather) merge2(block1) expand3(merge2 block1) head(expand3 input)"},
		{"bv^b", plan.Form{Format: frame.RGBA8, Fusion: all},
			"gather+block1(input) merge2(block1) expand3+block4+head(merge2 block1 input)"},
		{"b", plan.Form{Format: video, Fusion: all},
			"unpack(input) gather+block1+head(unpack unpack) pack(head unpack)"},
		{"", plan.Form{Format: video, Display: true, Fusion: all},
			"unpack(input) preview(unpack) gather(unpack) head(gather unpack) show(head)"},
	} {
		var stages []string
		for _, s := range plan.NewPass(model.Random(1, 1, c.outline), c.form, image.Pt(9, 7)).Stages {
			var inputs []string
			for _, input := range s.Inputs {
				inputs = append(inputs, input.Name)
			}
			stages = append(stages, fmt.Sprintf("%s(%s)", s.Name, strings.Join(inputs, " ")))
		}
		if got := strings.Join(stages, " "); got != c.want {
			t.Errorf("%q, %+v:\n got %s\nwant %s", c.outline, c.form, got, c.want)
		}
	}
}

func TestDeadResourcesAreReused(t *testing.T) {
	size := image.Pt(64, 64)
	tokens := size.X * size.Y * model.Channels
	for outline, grids := range map[string]float64{"bbbbbbbb": 2, "bbvbbbbbb^bb": 2.5} {
		got := plan.NewPass(model.Random(1, 1, outline), plan.Form{Format: frame.RGBA8}, size).Arena
		if most := int(grids * float64(tokens)); got > most {
			t.Errorf("%q takes %d bytes, and %d are enough", outline, got, most)
		}
	}
}

func TestStagesCountTheirWork(t *testing.T) {
	p := plan.NewPass(model.Random(1, 2, "bbv^"), plan.Form{Format: frame.RGBA8}, image.Pt(25, 9))
	const tokens, lower, block = 13 * 5, 7 * 3, 32*288 + 4*32*32 + 2*64*32 + 2*64*32
	for i, want := range []int64{
		tokens * 32 * 48,
		tokens * block,
		tokens * block,
		lower * 32 * 128,
		lower * 128 * 32,
		tokens * 48 * 32,
	} {
		if got := p.Stages[i].MACs; got != want {
			t.Errorf("%s: %d multiply-adds, want %d", p.Stages[i].Name, got, want)
		}
	}
	plain, shifted := p.Stages[1].Windows(), p.Stages[2].Windows()
	if plain != image.Pt(2, 1) || shifted != image.Pt(3, 2) {
		t.Errorf("%v windows, and %v when shifted", plain, shifted)
	}
}
