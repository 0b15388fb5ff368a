package program

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"twofold/internal/vulkan/kernels"
	"twofold/internal/vulkan/vk"
)

// Device is a logical device with the pipelines that have been compiled on it. It is safe for concurrent use.
type Device struct {
	vk.Device
	Adapter vk.Adapter

	scope vk.Scope // of the pipelines

	mu        sync.Mutex
	cache     *diskCache
	pipelines map[string]*pipeline // by the shader's key
}

type pipeline struct {
	shader   kernels.Shader
	compiled chan struct{} // closed when the fields below are set
	handle   vk.Pipeline
	err      error
}

// compile returns a pipeline for each shader. Those that are new compile side by side.
func (d *Device) compile(shaders ...kernels.Shader) ([]vk.Pipeline, error) {
	wanted := make([]*pipeline, len(shaders))
	anyNew := false
	d.mu.Lock()
	for i, shader := range shaders {
		key := shader.Key()
		if d.pipelines[key] == nil {
			d.pipelines[key] = d.startCompiling(shader)
			anyNew = true
		}
		wanted[i] = d.pipelines[key]
	}
	d.mu.Unlock()

	handles := make([]vk.Pipeline, len(shaders))
	var failure error
	for i, p := range wanted {
		<-p.compiled // all of them, even after a failure, so that none outlives the device
		handles[i] = p.handle
		if p.err != nil {
			failure = fmt.Errorf("compiling %s: %w", p.shader.Module.Name, p.err)
		}
	}
	if anyNew && failure == nil {
		d.saveCache()
	}
	return handles, failure
}

func (d *Device) startCompiling(shader kernels.Shader) *pipeline {
	p := &pipeline{shader: shader, compiled: make(chan struct{})}
	go func() {
		defer close(p.compiled)
		lanes := int(shader.Constants.Lanes)
		p.handle, p.err = d.scope.Pipeline(shader.SPIRV(d.Adapter), shader.Specialisation(), lanes)
		if p.err != nil {
			// The cause may pass, as a lack of memory does, so the next caller tries again.
			d.mu.Lock()
			delete(d.pipelines, shader.Key())
			d.mu.Unlock()
		}
	}()
	return p
}

func (d *Device) saveCache() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if data, err := d.Cache(); err == nil {
		d.cache.save(data)
	}
}

// PipelineStatistics is what the driver's compiler says about one pipeline: registers, code size, spills.
type PipelineStatistics struct {
	Shader  kernels.Shader
	Figures []vk.Statistic // none unless Options.Statistics is set and the driver offers them
}

// Statistics describes every pipeline compiled so far, by name. Nothing may be compiling.
func (d *Device) Statistics() ([]PipelineStatistics, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	var all []PipelineStatistics
	for _, p := range d.pipelines {
		figures, err := d.Device.Statistics(p.handle)
		if err != nil {
			return nil, err
		}
		all = append(all, PipelineStatistics{p.shader, figures})
	}
	slices.SortFunc(all, func(a, b PipelineStatistics) int { return cmp.Compare(a.Shader.Key(), b.Shader.Key()) })
	return all, nil
}
