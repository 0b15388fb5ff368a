package gpu

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"twofold/internal/network/model"
	"twofold/internal/vulkan/kernels"
	"twofold/internal/vulkan/vk"
)

// programs holds what all slots share: the compiled pipelines and the models' weights.
type programs struct {
	device  vk.Device
	scope   vk.Scope
	variant kernels.Variant
	caps    kernels.Caps
	cache   *diskCache

	primerFrom int // in tokens; tests lower it

	mu        sync.Mutex
	pipelines map[string]*pipeline
	weights   map[*model.Model]weights
}

type pipeline struct {
	name   string
	handle vk.Pipeline
	err    error
}

type weights struct {
	buffer  vk.Buffer
	offsets []uint32
}

func newPrograms(device vk.Device, variant kernels.Variant, caps kernels.Caps, cache *diskCache) *programs {
	return &programs{
		device: device, scope: device.NewScope(), variant: variant, caps: caps, cache: cache, primerFrom: primerFrom,
		pipelines: map[string]*pipeline{}, weights: map[*model.Model]weights{},
	}
}

// compile returns a pipeline for each shader. Those that are new compile side by side.
func (p *programs) compile(shaders ...kernels.Shader) ([]vk.Pipeline, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	var compiling sync.WaitGroup
	started := map[string]bool{}
	for _, shader := range shaders {
		if known := p.pipelines[shader.Key]; started[shader.Key] || known != nil && known.err == nil {
			continue
		}
		fresh := &pipeline{name: shader.Name}
		p.pipelines[shader.Key], started[shader.Key] = fresh, true
		compiling.Go(func() { fresh.handle, fresh.err = p.scope.Pipeline(shader.SPIRV, shader.Constants, shader.Lanes) })
	}
	compiling.Wait()

	handles := make([]vk.Pipeline, len(shaders))
	for i, shader := range shaders {
		compiled := p.pipelines[shader.Key]
		if compiled.err != nil {
			return nil, fmt.Errorf("compiling %s: %w", shader.Name, compiled.err)
		}
		handles[i] = compiled.handle
	}
	if len(started) > 0 {
		if data, err := p.device.Cache(); err == nil {
			p.cache.save(data)
		}
	}
	return handles, nil
}

// weightsOf uploads a model's weights the first time that they are needed.
func (p *programs) weightsOf(ctx context.Context, m *model.Model) (weights, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if w, ok := p.weights[m]; ok {
		return w, nil
	}
	blob, offsets := p.variant.Weights(m)
	buffer, err := Constant(ctx, p.device, p.scope, blob)
	if err != nil {
		return weights{}, err
	}
	p.weights[m] = weights{buffer, offsets}
	return p.weights[m], nil
}

// PipelineStatistics is what the driver's compiler says about one pipeline: registers, code size, spills.
type PipelineStatistics struct {
	Shader  string
	Figures []vk.Statistic // none unless Options.Statistics is set and the driver offers them
}

// Statistics describes every pipeline compiled so far, by name.
func (b *Backend) Statistics() ([]PipelineStatistics, error) {
	p := b.programs
	p.mu.Lock()
	defer p.mu.Unlock()
	var all []PipelineStatistics
	for _, compiled := range p.pipelines {
		if compiled.err != nil {
			continue
		}
		figures, err := p.device.Statistics(compiled.handle)
		if err != nil {
			return nil, err
		}
		all = append(all, PipelineStatistics{compiled.name, figures})
	}
	slices.SortFunc(all, func(a, b PipelineStatistics) int { return cmp.Compare(a.Shader, b.Shader) })
	return all, nil
}
