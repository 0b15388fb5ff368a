package vk

// #include "commands.h"
import "C"

import (
	"context"
	"errors"
	"image"
	"time"
)

// waitSlice is how long a wait may ignore its context.
const waitSlice = 50 * time.Millisecond

type commands struct {
	*device
	queue      *queue
	onlyCopies bool // the queue may be unable to compute
	buffer     C.VkCommandBuffer
	fence      C.uint64_t
	pending    bool // submitted, and not yet seen to have ended

	queries C.uint64_t // zero if there are no timestamps or no clock
	stamps  []C.uint64_t
	stamped int
	push    Push // cgo would move the caller's to the heap
}

func (s *scope) Commands(role Queue, timestamps int) (Commands, error) {
	return s.newCommands(role, timestamps)
}

func (s *scope) newCommands(role Queue, timestamps int) (*commands, error) {
	c := &commands{device: s.device, queue: s.queues[role], onlyCopies: role != Compute}
	pool, err := s.create("vkCreateCommandPool", s.api.vkDestroyCommandPool,
		func(out *C.uint64_t) C.VkResult { return C.tf_create_command_pool(s.api, c.queue.family, out) })
	if err != nil {
		return nil, err
	}
	var buffer C.VkCommandBuffer
	err = s.call("vkAllocateCommandBuffers", func() C.VkResult { return C.tf_allocate_commands(s.api, pool, &buffer) })
	if err != nil {
		return nil, err
	}
	c.buffer = buffer
	c.fence, err = s.create("vkCreateFence", s.api.vkDestroyFence,
		func(out *C.uint64_t) C.VkResult { return C.tf_create_fence(s.api, out) })
	if err != nil {
		return nil, err
	}
	if timestamps > 0 && c.clockBits() > 0 {
		c.stamps = make([]C.uint64_t, timestamps)
		c.queries, err = s.create("vkCreateQueryPool", s.api.vkDestroyQueryPool,
			func(out *C.uint64_t) C.VkResult { return C.tf_create_query_pool(s.api, C.uint32_t(timestamps), out) })
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.commands = append(s.commands, c)
	return c, err
}

func (c *commands) clockBits() int { return c.families[c.queue.family].clockBits }

func (c *commands) Record(record func(Recorder)) error {
	if err := c.call("vkBeginCommandBuffer", func() C.VkResult { return C.tf_begin(c.api, c.buffer) }); err != nil {
		return err
	}
	c.stamped = 0
	if c.queries != 0 {
		C.tf_reset_queries(c.api, c.buffer, c.queries, C.uint32_t(len(c.stamps)))
	}
	record(c)
	return c.call("vkEndCommandBuffer", func() C.VkResult { return C.tf_end(c.api, c.buffer) })
}

func (c *commands) Dispatch(p Pipeline, b Bindings, push *Push, groups image.Point) {
	c.push = *push
	C.tf_dispatch(c.api, c.buffer, C.uint64_t(p), C.uint64_t(b), (*C.uint32_t)(&c.push[0]),
		C.uint32_t(groups.X), C.uint32_t(groups.Y))
}

func (c *commands) Copy(dst, src Buffer, spans ...Span) {
	regions := make([]C.VkBufferCopy, len(spans))
	for i, s := range spans {
		regions[i] = C.VkBufferCopy{
			srcOffset: C.uint64_t(s.From),
			dstOffset: C.uint64_t(s.To),
			size:      C.uint64_t(s.Bytes),
		}
	}
	C.tf_copy(c.api, c.buffer, C.uint64_t(dst.handle), C.uint64_t(src.handle), &regions[0], C.uint32_t(len(regions)))
}

func (c *commands) Barrier() {
	stages := C.uint32_t(C.VK_PIPELINE_STAGE_TRANSFER_BIT)
	writes := C.uint32_t(C.VK_ACCESS_TRANSFER_WRITE_BIT)
	reads := C.uint32_t(C.VK_ACCESS_TRANSFER_READ_BIT)
	if !c.onlyCopies {
		stages |= C.VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT
		writes |= C.VK_ACCESS_SHADER_WRITE_BIT
		reads |= C.VK_ACCESS_SHADER_READ_BIT | C.VK_ACCESS_UNIFORM_READ_BIT
	}
	C.tf_barrier(c.api, c.buffer, stages, writes, stages, writes|reads)
}

func (c *commands) HostBarrier() {
	C.tf_barrier(c.api, c.buffer, C.VK_PIPELINE_STAGE_TRANSFER_BIT, C.VK_ACCESS_TRANSFER_WRITE_BIT,
		C.VK_PIPELINE_STAGE_HOST_BIT, C.VK_ACCESS_HOST_READ_BIT)
}

func (c *commands) Timestamp() {
	if c.stamped < len(c.stamps) {
		C.tf_timestamp(c.api, c.buffer, c.queries, C.uint32_t(c.stamped))
		c.stamped++
	}
}

func (c *commands) Submit(wait, signal Semaphore) error {
	if err := c.call("vkResetFences", func() C.VkResult { return C.tf_reset_fence(c.api, c.fence) }); err != nil {
		return err
	}
	c.queue.Lock()
	defer c.queue.Unlock()
	err := c.call("vkQueueSubmit", func() C.VkResult {
		return C.tf_submit(c.api, c.queue.handle, c.buffer, C.uint64_t(wait), C.uint64_t(signal), c.fence)
	})
	c.pending = err == nil
	return err
}

func (c *commands) Wait(ctx context.Context) error {
	if !c.pending {
		return nil
	}
	err := c.call("vkWaitForFences", func() C.VkResult { return c.wait(ctx) })
	if errors.Is(err, Timeout) && ctx.Err() != nil {
		return ctx.Err()
	}
	// A wait that failed for want of memory leaves the commands running, and the caller is about to free their buffers.
	c.drain()
	return err
}

// wait gives Timeout both when the context ends and when the device has hung.
func (c *commands) wait(ctx context.Context) C.VkResult {
	for start := time.Now(); !c.hung.Load(); {
		result := C.tf_wait(c.api, c.fence, C.uint64_t(min(waitSlice, c.patience)))
		if Result(result) != Timeout {
			c.pending = Result(result) != Success && Result(result) != DeviceLost
			return result
		}
		if ctx.Err() != nil {
			break
		}
		if time.Since(start) > c.patience {
			c.hung.Store(true)
		}
	}
	return C.VkResult(Timeout)
}

// drain is the wait before destruction. It has no result to act on: a lost device is as finished as an idle one.
func (c *commands) drain() {
	if c.pending {
		c.wait(context.Background())
	}
}

func (c *commands) Intervals(times []time.Duration) error {
	clear(times)
	if c.stamped == 0 {
		return nil
	}
	err := c.call("vkGetQueryPoolResults", func() C.VkResult {
		return C.tf_read_timestamps(c.api, c.queries, C.uint32_t(c.stamped), &c.stamps[0])
	})
	if err != nil {
		return err
	}
	mask := ^C.uint64_t(0) >> (64 - c.clockBits()) // A clock of fewer bits wraps round.
	for i := range min(len(times), c.stamped-1) {
		ticks := (c.stamps[i+1] - c.stamps[i]) & mask
		times[i] = time.Duration(float64(ticks) * c.tick)
	}
	return nil
}
