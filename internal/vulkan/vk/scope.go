package vk

// #include "device.h"
import "C"

import (
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"
)

var bufferSerials atomic.Uint64

type scope struct {
	*device
	mu       sync.Mutex
	objects  []object
	commands []*commands
}

type object struct {
	handle  C.uint64_t
	destroy C.TfDestructor
}

// create makes one object and takes it into the scope. The type of destroy is cgo's for any C function.
func (s *scope) create(name string, destroy *[0]byte, do func(out *C.uint64_t) C.VkResult) (C.uint64_t, error) {
	var handle C.uint64_t
	if err := s.call(name, func() C.VkResult { return do(&handle) }); err != nil {
		return 0, err
	}
	s.instance.objects.Add(1)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.objects = append(s.objects, object{handle, destroy})
	return handle, nil
}

func (s *scope) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, c := range s.commands {
		c.drain()
	}
	if !s.hung.Load() {
		for _, o := range slices.Backward(s.objects) {
			C.tf_destroy(s.api, o.destroy, o.handle)
			s.instance.objects.Add(-1)
		}
	}
	s.objects = nil
	s.commands = nil
}

func (s *scope) Buffer(size int, where Memory) (Buffer, error) {
	buffer, err := s.create("vkCreateBuffer", s.api.vkDestroyBuffer,
		func(out *C.uint64_t) C.VkResult { return C.tf_create_buffer(s.api, C.uint64_t(size), out) })
	if err != nil {
		return Buffer{}, err
	}
	needs := C.tf_buffer_needs(s.api, buffer)
	memory, err := s.create("vkAllocateMemory", s.api.vkFreeMemory, func(out *C.uint64_t) C.VkResult {
		return C.tf_allocate(s.api, needs.size, s.memoryType(needs.memoryTypeBits, where), out)
	})
	if err != nil {
		return Buffer{}, err
	}
	b := Buffer{Size: size, handle: uint64(buffer), serial: bufferSerials.Add(1)}
	if err := s.call("vkBindBufferMemory", func() C.VkResult { return C.tf_bind(s.api, buffer, memory) }); err != nil {
		return Buffer{}, err
	}
	if where != HostMemory {
		return b, nil
	}
	var mapped unsafe.Pointer
	if err := s.call("vkMapMemory", func() C.VkResult { return C.tf_map(s.api, memory, &mapped) }); err != nil {
		return Buffer{}, err
	}
	b.Bytes = unsafe.Slice((*byte)(mapped), size)
	return b, nil
}

func (s *scope) Pipeline(spirv []byte, constants []uint32, lanes int) (Pipeline, error) {
	// Embedded files are not aligned, and SPIR-V must be.
	words := make([]C.uint32_t, len(spirv)/4)
	copy(unsafe.Slice((*byte)(unsafe.Pointer(&words[0])), 4*len(words)), spirv)

	temporary := &scope{device: s.device}
	defer temporary.Close()
	module, err := temporary.create("vkCreateShaderModule", s.api.vkDestroyShaderModule,
		func(out *C.uint64_t) C.VkResult {
			return C.tf_create_module(s.api, &words[0], C.size_t(4*len(words)), out)
		})
	if err != nil {
		return 0, err
	}
	pipeline, err := s.create("vkCreateComputePipelines", s.api.vkDestroyPipeline, func(out *C.uint64_t) C.VkResult {
		return C.tf_create_pipeline(s.api, module,
			(*C.uint32_t)(unsafe.SliceData(constants)), C.uint32_t(len(constants)),
			C.uint32_t(lanes), C._Bool(s.choosesLanes), C._Bool(s.statistics), out)
	})
	return Pipeline(pipeline), err
}

func (s *scope) Bindings(buffers ...Buffer) (Bindings, error) {
	pool, err := s.create("vkCreateDescriptorPool", s.api.vkDestroyDescriptorPool,
		func(out *C.uint64_t) C.VkResult { return C.tf_create_descriptor_pool(s.api, out) })
	if err != nil {
		return 0, err
	}
	var set C.uint64_t
	err = s.call("vkAllocateDescriptorSets", func() C.VkResult { return C.tf_allocate_set(s.api, pool, &set) })
	if err != nil {
		return 0, err
	}
	s.Rebind(Bindings(set), buffers...)
	return Bindings(set), nil
}

func (s *scope) Rebind(bindings Bindings, buffers ...Buffer) {
	for i, b := range buffers {
		C.tf_write_set(s.api, C.uint64_t(bindings), C.uint32_t(i), C.uint64_t(b.handle))
	}
}

func (s *scope) Semaphore() (Semaphore, error) {
	semaphore, err := s.create("vkCreateSemaphore", s.api.vkDestroySemaphore,
		func(out *C.uint64_t) C.VkResult { return C.tf_create_semaphore(s.api, out) })
	return Semaphore(semaphore), err
}
