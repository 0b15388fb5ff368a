package model

import (
	"errors"
	"fmt"
	"regexp"
)

// Limits on a model's shape.
const (
	MaxLayers  = 128
	MaxLevels  = 3
	MaxHidden  = 256
	HiddenStep = 32
)

var layerName = regexp.MustCompile(`^[a-z0-9_]{1,32}$`)

func checkShape(token int, shapes []Shape) error {
	if token != 1 && token != 2 {
		return fmt.Errorf("a token of %d pixels a side; it must be 1 or 2", token)
	}
	if len(shapes) < 2 || len(shapes) > MaxLayers {
		return fmt.Errorf("%d stages; there must be 2 to %d", len(shapes), MaxLayers)
	}
	level := 0
	seen := map[string]bool{}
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
		level += s.Kind.descent()
		if level < 0 || level > MaxLevels || s.Kind == Head && level != 0 {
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
