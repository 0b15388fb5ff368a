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
)

// maxPlans bounds the plans that are kept, so that a folder of many sizes runs in flat memory.
const maxPlans = 16

// kernel is a choice whose back end is open, and what has been learnt about it.
type kernel struct {
	Choice
	model   *model.Model
	backend backend.Backend
	losses  int // of its device, before it was opened

	checking sync.Mutex
	checked  map[plan.Form]bool

	planning sync.Mutex
	memory   int // bytes for a pass
	shrunk   bool
	plans    []keptPlan // the latest last
}

// planKey is all that decides a frame's plan.
type planKey struct {
	form plan.Form
	size image.Point
	tile int
}

type keptPlan struct {
	key  planKey
	plan *plan.Plan
}

func openKernel(ctx context.Context, c Choice, m *model.Model, losses int) (*kernel, error) {
	b, err := c.Variant.open(ctx, m, losses)
	if err != nil {
		return nil, err
	}
	return &kernel{
		Choice:  c,
		model:   m,
		backend: b,
		losses:  losses,
		checked: map[plan.Form]bool{},
		memory:  b.Memory(),
	}, nil
}

// formOf returns the form in which the kernel runs a task.
func (k *kernel) formOf(task *Task) plan.Form {
	form := plan.Form{Format: task.Src.Format, Display: task.Screen != nil}
	if !task.Unfused {
		form.Fusion = k.Variant.fusionFor(k.model)
	}
	return form
}

// check returns nil if the pipelines for a form have passed the self-check, now or in an earlier run.
func (k *kernel) check(ctx context.Context, form plan.Form) error {
	k.checking.Lock()
	defer k.checking.Unlock()
	if !k.Variant.needsCheck() || k.checked[form] {
		return nil
	}
	err := checkOnce(ctx, k.Variant, k.model, form, k.losses)
	k.checked[form] = err == nil
	return err
}

// planFor keeps recent plans, since back ends know a pass that they have recorded by its address.
func (k *kernel) planFor(key planKey) (*plan.Plan, error) {
	k.planning.Lock()
	defer k.planning.Unlock()
	if i := slices.IndexFunc(k.plans, func(kept keptPlan) bool { return kept.key == key }); i >= 0 {
		found := k.plans[i]
		k.plans = append(slices.Delete(k.plans, i, i+1), found)
		return found.plan, nil
	}
	p, err := plan.New(k.model, key.form, key.size, key.tile, k.memory)
	if errors.Is(err, plan.ErrNoRoom) {
		return nil, fmt.Errorf("%w: %w", backend.ErrOutOfMemory, err)
	} else if err != nil {
		return nil, err
	}
	if len(k.plans) == maxPlans {
		k.plans = slices.Delete(k.plans, 0, 1)
	}
	k.plans = append(k.plans, keptPlan{key, p})
	return p, nil
}

// shrink keeps plans to half of the memory that could not be had, and reports whether this is the first time.
func (k *kernel) shrink(refused int) (first bool) {
	k.planning.Lock()
	defer k.planning.Unlock()
	first = !k.shrunk
	k.shrunk = true
	k.memory = min(k.memory, refused/2)
	k.plans = nil
	return first
}
