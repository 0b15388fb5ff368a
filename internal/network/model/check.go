package model

import (
	"errors"
	"fmt"
	"math"
	"regexp"

	"twofold/internal/network/exact"
)

// Limits on a model's shape.
const (
	MaxLayers  = 128
	MaxLevels  = 3
	MaxHidden  = 256
	HiddenStep = 32
)

// ErrInexact marks weights with which the result could depend on the order of a sum.
var ErrInexact = errors.New("the model is not exact")

var layerName = regexp.MustCompile(`^[a-z0-9_]{1,32}$`)

func checkShape(token int, shapes []Shape) error {
	if token != 1 && token != 2 {
		return fmt.Errorf("a token of %d pixels a side; it must be 1 or 2", token)
	}
	if len(shapes) < 2 || len(shapes) > MaxLayers {
		return fmt.Errorf("%d stages; there must be 2 to %d", len(shapes), MaxLayers)
	}
	level, seen := 0, map[string]bool{}
	for i, s := range shapes {
		if !layerName.MatchString(s.Name) || seen[s.Name] {
			return fmt.Errorf("stage name %q is repeated, or is not 1 to 32 of a-z, 0-9 and _", s.Name)
		}
		seen[s.Name] = true
		if err := s.check(); err != nil {
			return fmt.Errorf("stage %s: %w", s.Name, err)
		}
		if (s.Kind == Gather) != (i == 0) || (s.Kind == Head) != (i == len(shapes)-1) {
			return fmt.Errorf("stage %s: the first stage must be the only gather, and the last the only head", s.Name)
		}
		if level += s.Kind.descent(); level < 0 || level > MaxLevels || s.Kind == Head && level != 0 {
			return fmt.Errorf("stage %s: merges and expansions must pair up, at most %d deep", s.Name, MaxLevels)
		}
	}
	return nil
}

func (s Shape) check() error {
	switch s.Kind {
	case Gather, Merge, Expand, Head:
		if s.Shift != 0 || s.Hidden != 0 {
			return errors.New("only a block has a shift and a hidden width")
		}
	case Block:
		if s.Shift != 0 && s.Shift != Window/2 {
			return fmt.Errorf("shift %d; it must be 0 or %d", s.Shift, Window/2)
		}
		if s.Hidden < HiddenStep || s.Hidden > MaxHidden || s.Hidden%HiddenStep != 0 {
			return fmt.Errorf("hidden width %d; it must be a multiple of %d up to %d", s.Hidden, HiddenStep, MaxHidden)
		}
	default:
		return fmt.Errorf("unknown kind %q", s.Kind)
	}
	return nil
}

// Prove shows that every sum of the model is exact in float32, in any order and for any picture: each term is a
// multiple of exact.SumStep, and the absolute values add up to less than exact.MaxSum.
func (m *Model) Prove() error {
	for _, t := range m.tensors() {
		for i, v := range t.values {
			if within := max(v, -v) <= t.grid.limit; !within || t.grid.round(v) != v {
				return fmt.Errorf("%w: %s[%d] is %v, which is not %s", ErrInexact, t.name, i, v, t.grid.rule)
			}
		}
	}
	for i := range m.Layers {
		if worst := m.Layers[i].LargestSum(); worst >= exact.MaxSum {
			return fmt.Errorf("%w: a sum in stage %s can reach %.2f, and must stay below %d",
				ErrInexact, m.Layers[i].Name, worst, exact.MaxSum)
		}
	}
	return nil
}

// LargestSum bounds the absolute values of the terms of any one of the layer's sums, added up. The sums inside
// attention and the norm involve no weights, and are exact by construction.
func (l *Layer) LargestSum() float64 {
	largest := func(m *Matrix, start func(row int) float64) float64 {
		worst := 0.0
		for r := range m.Rows {
			worst = max(worst, start(r)+m.reach(r))
		}
		return worst
	}
	nothing := func(int) float64 { return 0 }
	switch l.Kind {
	case Gather:
		return largest(&l.Linear, func(r int) (hint float64) {
			for s := range Sources {
				hint = max(hint, math.Abs(float64(l.Hint[s*Channels+r])))
			}
			return hint
		})
	case Expand:
		return largest(&l.Linear, func(r int) float64 { return exact.MaxActivation * math.Abs(float64(l.Skip[r%Channels])) })
	case Block:
		// The residual runs on as one sum through Out and Down.
		worst := largest(&l.Down, func(r int) float64 { return exact.MaxActivation + l.Out.reach(r) })
		for _, m := range []*Matrix{&l.Conv, &l.Query, &l.Key, &l.Value, &l.Up} {
			worst = max(worst, largest(m, nothing))
		}
		return worst
	default:
		return largest(&l.Linear, nothing)
	}
}

// reach bounds what one row contributes to a sum.
func (m *Matrix) reach(row int) float64 {
	sum := math.Abs(float64(m.Bias[row]))
	for _, w := range m.Row(row) {
		sum += exact.MaxActivation * math.Abs(float64(w))
	}
	return sum
}
