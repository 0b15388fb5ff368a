package program

import (
	"image"
	"slices"

	"twofold/internal/network/plan"
	"twofold/internal/vulkan/kernels"
	"twofold/internal/vulkan/vk"
)

// Resources is the caller's buffers: one for each external resource of the pass, which starts at its first byte, and
// the parameter block, which kernels.WriteParameters fills. Their contents may change between runs of the same
// commands.
type Resources struct {
	Input, Output, Preview vk.Buffer
	Parameters             vk.Buffer
}

// Sequence records one pass of a program, frame after frame. One goroutine at a time may use it.
type Sequence struct {
	Pass *plan.Pass

	program    *Program
	scope      vk.Scope
	arena      vk.Buffer
	dispatches []dispatch
	bindings   map[route]*binding
}

// route says where a stage reads its pixels and where it writes them: in an external resource or, if nil, the arena.
type route struct{ source, target *plan.Resource }

func routeOf(s *plan.Stage) (r route) {
	for _, input := range s.Inputs {
		if input.Lifetime == plan.External {
			r.source = input
		}
	}
	if s.Output.Lifetime == plan.External {
		r.target = s.Output
	}
	return r
}

// binding is a descriptor set and what it holds.
type binding struct {
	set     vk.Bindings
	buffers []vk.Buffer
}

// NewSequence compiles what a pass needs, and makes its arena.
func (p *Program) NewSequence(pass *plan.Pass) (*Sequence, error) {
	s, err := p.newSequence(pass)
	if err != nil {
		return nil, err
	}
	// A pass that is one fused stage has nothing in its arena, but a buffer cannot be empty.
	s.arena, err = s.scope.Buffer(max(pass.Arena, plan.Alignment), vk.DeviceMemory)
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// HasRoomFor reports whether the sequence's arena could serve a pass.
func (s *Sequence) HasRoomFor(pass *plan.Pass) bool { return pass.Arena <= s.arena.Size }

// Sibling returns a sequence for another pass that borrows this one's arena, which must have room for it. The two must
// not run at once, and the sibling must be closed first.
func (s *Sequence) Sibling(pass *plan.Pass) (*Sequence, error) {
	sibling, err := s.program.newSequence(pass)
	if err != nil {
		return nil, err
	}
	sibling.arena = s.arena
	return sibling, nil
}

func (p *Program) newSequence(pass *plan.Pass) (*Sequence, error) {
	dispatches, err := p.dispatchesOf(pass)
	if err != nil {
		return nil, err
	}
	s := &Sequence{
		Pass:       pass,
		program:    p,
		scope:      p.Device.NewScope(),
		dispatches: dispatches,
		bindings:   map[route]*binding{},
	}
	for i := range pass.Stages {
		r := routeOf(&pass.Stages[i])
		if s.bindings[r] != nil {
			continue
		}
		set, err := s.scope.Bindings()
		if err != nil {
			s.Close()
			return nil, err
		}
		s.bindings[r] = &binding{set: set}
	}
	return s, nil
}

// Close frees the sequence. No commands that it recorded may be under way.
func (s *Sequence) Close() { s.scope.Close() }

// Locate returns the buffer that holds a resource of the pass, and its offset there.
func (s *Sequence) Locate(r *plan.Resource, resources Resources) (buffer vk.Buffer, offset int) {
	switch r {
	case nil:
		return s.arena, 0
	case s.Pass.Input:
		return resources.Input, 0
	case s.Pass.Output:
		return resources.Output, 0
	case s.Pass.Preview:
		return resources.Preview, 0
	default:
		return s.arena, r.Offset
	}
}

// bind points the descriptor sets at the resources. If those are the ones of last time, it changes nothing, so that
// commands which were recorded with them stay valid.
func (s *Sequence) bind(resources Resources) {
	for r, b := range s.bindings {
		wanted := kernels.Buffers{Arena: s.arena, Weights: s.program.weights, Parameters: resources.Parameters}
		wanted.Source, _ = s.Locate(r.source, resources)
		wanted.Target, _ = s.Locate(r.target, resources)
		if !slices.EqualFunc(b.buffers, wanted.List(), vk.Buffer.Is) {
			b.buffers = wanted.List()
			s.scope.Rebind(b.set, b.buffers...)
		}
	}
}

// Record appends the whole pass, with a timestamp before its first stage and after each, if the commands have room for
// those. It begins with a barrier and ends with one. It never submits and never waits.
//
// Recording with other resources than last time spoils what the sequence recorded before, which must have ended.
func (s *Sequence) Record(commands vk.Recorder, resources Resources) {
	pieces := make([]Piece, len(s.dispatches))
	for i, d := range s.dispatches {
		pieces[i] = Piece{Stage: i, Groups: image.Rectangle{Max: d.Groups}}
	}
	s.RecordPieces(commands, resources, pieces)
}

// RecordPieces is Record for a part of the pass.
func (s *Sequence) RecordPieces(commands vk.Recorder, resources Resources, pieces []Piece) {
	s.bind(resources)
	commands.Barrier()
	commands.Timestamp()
	for _, piece := range pieces {
		bindings := s.bindings[routeOf(&s.Pass.Stages[piece.Stage])].set
		s.dispatches[piece.Stage].record(commands, bindings, piece.Groups)
	}
}
