package engine

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"twofold/internal/network/model"
	"twofold/internal/pixels/frame"
)

// Group spreads frames over one engine for each device that the options list. It is safe for concurrent use.
type Group struct {
	engines []*Engine
	release func()

	mu   sync.Mutex
	load []int // frames under way, for each engine
	last int   // the engine that finished a frame last

	closed atomic.Bool
}

// OpenGroup opens the engines and prepares them, all at once.
func OpenGroup(ctx context.Context, o Options, m *model.Model) (*Group, error) {
	return survey(o).group(ctx, o, m)
}

func (m *machine) group(ctx context.Context, o Options, network *model.Model) (*Group, error) {
	g := &Group{release: sync.OnceFunc(m.close)}
	for _, one := range m.split(o, network) {
		e, err := m.engine(one, network)
		if err != nil {
			g.Close()
			return nil, err
		}
		g.engines = append(g.engines, e)
		g.load = append(g.load, 0)
	}
	errs := make([]error, len(g.engines))
	var preparing sync.WaitGroup
	for i, e := range g.engines {
		preparing.Go(func() { errs[i] = e.Prepare(ctx, frame.RGBA8) })
	}
	preparing.Wait()
	if err := errors.Join(errs...); err != nil {
		g.Close()
		return nil, err
	}
	return g, nil
}

// Len returns the number of engines.
func (g *Group) Len() int { return len(g.engines) }

// Run upscales a frame on the engine that has the fewest under way.
func (g *Group) Run(ctx context.Context, task Task) error {
	g.mu.Lock()
	i := slices.Index(g.load, slices.Min(g.load))
	g.load[i]++
	g.mu.Unlock()

	err := g.engines[i].Run(ctx, task)

	g.mu.Lock()
	g.load[i]--
	g.last = i
	g.mu.Unlock()
	return err
}

// Last returns the engine that finished a frame last, or else the first.
func (g *Group) Last() *Engine {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.engines[g.last]
}

// Ready returns why a call should not begin: ErrClosed, or the context's error.
func (g *Group) Ready(ctx context.Context) error {
	if g.closed.Load() {
		return ErrClosed
	}
	return ctx.Err()
}

// Close waits for the frames under way and frees everything. It may be called again.
func (g *Group) Close() {
	g.closed.Store(true)
	for _, e := range g.engines {
		e.Close()
	}
	g.release()
}
