package model_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"twofold/internal/network/exact"
	"twofold/internal/network/model"
)

func TestFaultyShapesAreRefused(t *testing.T) {
	stages := func(middle ...model.Shape) []model.Shape {
		for i := range middle {
			if middle[i].Name == "" {
				middle[i].Name = fmt.Sprint("s", i)
			}
		}
		first := []model.Shape{{Name: "in", Kind: model.Gather}}
		last := []model.Shape{{Name: "out", Kind: model.Head}}
		return slices.Concat(first, middle, last)
	}
	block := model.Shape{Kind: model.Block, Hidden: model.MaxHidden}
	merge, expand := model.Shape{Kind: model.Merge}, model.Shape{Kind: model.Expand}
	for i, c := range []struct {
		shapes []model.Shape
		words  string
	}{
		{nil, "0 stages"},
		{stages(slices.Repeat([]model.Shape{block}, model.MaxLayers-1)...), "129 stages"},
		{stages(block)[1:], "only gather"},
		{stages(block)[:2], "only head"},
		{stages(model.Shape{Kind: model.Gather}), "only gather"},
		{stages(merge), "pair up"},
		{stages(expand, merge), "pair up"},
		{stages(merge, merge, merge, merge, expand, expand, expand, expand), "at most 3 deep"},
		{stages(model.Shape{Name: "in", Kind: model.Block, Hidden: 32}), "repeated"},
		{stages(model.Shape{Name: "a.b", Kind: model.Block, Hidden: 32}), `"a.b"`},
		{stages(model.Shape{Kind: model.Block, Hidden: 32, Shift: 2}), "shift 2"},
		{stages(model.Shape{Kind: model.Block, Hidden: 48}), "hidden width 48"},
		{stages(model.Shape{Kind: model.Block}), "hidden width 0"},
		{stages(model.Shape{Kind: model.Merge, Shift: 4}, expand), "only a block"},
	} {
		_, err := model.New(exact.Format1, 1, c.shapes)
		wantError(t, fmt.Sprint("case ", i), err, c.words)
	}

	largest, err := model.New(exact.Format1, 2, stages(slices.Repeat([]model.Shape{block}, model.MaxLayers-2)...))
	if err != nil {
		t.Fatal(err)
	}
	if size := len(marshal(t, largest)); size > model.MaxFileBytes {
		t.Errorf("the largest model takes %d bytes, and could not be read", size)
	}
}

// load makes a matrix's last row reach the given sum, with mixed signs.
func load(m *model.Matrix, sum int) {
	row := m.Row(m.Rows - 1)
	for i, left := 0, float32(sum)/4; left > 0; i++ {
		w := float32(8)
		for w > left {
			w /= 2
		}
		row[i], left = w*float32(1-i%2*2), left-w
	}
}

func TestProofRefusesEverySumAtTheBound(t *testing.T) {
	type layer = *model.Layer
	const gather, block, merge, expand, head, last = 0, 1, 2, 3, 4, model.Channels - 1
	var shapes []model.Shape
	for _, l := range model.RandomIn(exact.Format1, 1, 1, "bv^").Layers {
		shapes = append(shapes, l.Shape)
	}
	for what, c := range map[string]struct {
		layer int
		fill  func(l layer, sum int)
	}{
		"gather and hint":  {gather, func(l layer, sum int) { load(&l.Linear, sum-9); l.Hint[len(l.Hint)-1] = -9 }},
		"conv and bias":    {block, func(l layer, sum int) { load(&l.Conv, sum-9); l.Conv.Bias[last] = -9 }},
		"query":            {block, func(l layer, sum int) { load(&l.Query, sum) }},
		"key":              {block, func(l layer, sum int) { load(&l.Key, sum) }},
		"value":            {block, func(l layer, sum int) { load(&l.Value, sum) }},
		"up":               {block, func(l layer, sum int) { load(&l.Up, sum) }},
		"running residual": {block, func(l layer, sum int) { load(&l.Out, 200); load(&l.Down, sum-200-4) }},
		"merge":            {merge, func(l layer, sum int) { load(&l.Linear, sum) }},
		"expand and skip":  {expand, func(l layer, sum int) { load(&l.Linear, sum-8); l.Skip[last] = -2 }},
		"head":             {head, func(l layer, sum int) { load(&l.Linear, sum) }},
	} {
		for _, sum := range []int{exact.MaxSum - 1, exact.MaxSum} {
			m, err := model.New(exact.Format1, 1, shapes)
			if err != nil {
				t.Fatal(err)
			}
			c.fill(&m.Layers[c.layer], sum)
			if err := m.Prove(); sum == exact.MaxSum {
				wantError(t, what, err, "stage "+shapes[c.layer].Name+" can reach 512.00")
			} else if err != nil {
				t.Errorf("%s: %v", what, err)
			}
		}
	}
}

func TestProofRefusesValuesOffTheirGrids(t *testing.T) {
	for words, change := range map[string]func(l *model.Layer){
		"conv.weight[5] is 1.0625":    func(l *model.Layer) { l.Conv.W[5] = 1.0625 },
		"down.weight[0] is 0.0019531": func(l *model.Layer) { l.Down.W[0] = 0x1p-9 },
		"up.bias[1] is 0.1":           func(l *model.Layer) { l.Up.Bias[1] = 0.1 },
		"position[2] is 0.0625":       func(l *model.Layer) { l.Position[2] = 0.0625 },
		"position[3] is -8.125":       func(l *model.Layer) { l.Position[3] = -8.125 },
	} {
		m := model.RandomIn(exact.Format1, 1, 1, "b")
		change(&m.Layers[1])
		err := m.Prove()
		wantError(t, words, err, "block1."+words)
		if !errors.Is(err, model.ErrInexact) {
			t.Errorf("%v is no ErrInexact", err)
		}
	}
}

// The bound is the right one: just inside it the order of a sum never matters, and a little beyond it, it does.
func TestOrderMattersOnlyBeyondTheBound(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for bias, wantExact := range map[float32]bool{500: true, exact.MaxSum: false} {
		m := model.RandomIn(exact.Format1, 1, 1, "")
		head := &m.Layers[1].Linear
		terms := []float32{bias}
		head.Bias[0] = bias
		for i := range head.Row(0) {
			head.Row(0)[i] = 0x3p-8
			terms = append(terms, 0x3p-8*0xfp-7)
		}
		sums := map[float32]bool{}
		for range 50 {
			random.Shuffle(len(terms), func(i, j int) { terms[i], terms[j] = terms[j], terms[i] })
			var sum float32
			for _, term := range terms {
				sum += term
			}
			sums[sum] = true
		}
		if err := m.Prove(); (err == nil) != wantExact || (len(sums) == 1) != wantExact {
			t.Errorf("bias %v: %d different sums, and the proof says %v", bias, len(sums), err)
		}
	}
}
