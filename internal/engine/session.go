package engine

import (
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"sync"

	"twofold/internal/network/backend"
	"twofold/internal/network/model"
	"twofold/internal/network/plan"
	"twofold/internal/pixels/frame"
)

// maxPlans bounds the plans that are kept, so that a folder of many sizes runs in flat memory.
const maxPlans = 16

// session is an open back end and what has been learnt about it.
type session struct {
	choice  Choice
	backend backend.Backend

	checking sync.Mutex
	vouched  map[use]bool

	planning sync.Mutex
	limits   plan.Limits
	shrunk   bool
	plans    []cachedPlan // the latest last
}

// use is what decides which pipelines a frame needs.
type use struct {
	model  *model.Model
	format frame.Format
}

// shape is what decides a frame's plan.
type shape struct {
	use
	size image.Point
	tile int
}

type cachedPlan struct {
	shape shape
	plan  *plan.Plan
}

func openSession(c Choice) (*session, error) {
	b, err := c.Variant.open()
	if err != nil {
		return nil, err
	}
	return &session{choice: c, backend: b, vouched: map[use]bool{}, limits: b.Limits()}, nil
}

// vouch returns nil if the pipelines for a model and a format have passed the self-check, now or in an earlier run.
func (s *session) vouch(ctx context.Context, m *model.Model, format frame.Format) error {
	s.checking.Lock()
	defer s.checking.Unlock()
	if s.choice.Variant.hardware == "" || s.vouched[use{m, format}] {
		return nil
	}
	err := trial{s, use{m, format}}.recall(ctx)
	s.vouched[use{m, format}] = err == nil
	return err
}

// planFor keeps recent plans, since back ends know a pass that they have recorded by its address.
func (s *session) planFor(wanted shape) (*plan.Plan, error) {
	s.planning.Lock()
	defer s.planning.Unlock()
	if i := slices.IndexFunc(s.plans, func(c cachedPlan) bool { return c.shape == wanted }); i >= 0 {
		found := s.plans[i]
		s.plans = append(slices.Delete(s.plans, i, i+1), found)
		return found.plan, nil
	}
	p, err := plan.New(wanted.model, wanted.format, wanted.size, wanted.tile, s.limits)
	if errors.Is(err, plan.ErrNoRoom) {
		return nil, fmt.Errorf("%w: %w", backend.ErrOutOfMemory, err)
	} else if err != nil {
		return nil, err
	}
	if len(s.plans) == maxPlans {
		s.plans = slices.Delete(s.plans, 0, 1)
	}
	s.plans = append(s.plans, cachedPlan{wanted, p})
	return p, nil
}

// shrink keeps plans to half of an arena that could not be had, and reports whether this is the first time.
func (s *session) shrink(arena int) (first bool) {
	s.planning.Lock()
	defer s.planning.Unlock()
	first = !s.shrunk
	s.limits.Arena, s.plans, s.shrunk = min(s.limits.Arena, arena/2), nil, true
	return first
}
