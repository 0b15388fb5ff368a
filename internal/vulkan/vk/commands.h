// Recording, submitting and timing commands.
#pragma once
#include "context.h"

static inline VkResult tf_create_command_pool(TfContext *c, uint32_t family, uint64_t *out) {
	VkCommandPoolCreateInfo info = {
		.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT, .queueFamilyIndex = family};
	return c->vkCreateCommandPool(c->device, &info, NULL, out);
}

static inline VkResult tf_allocate_commands(TfContext *c, uint64_t pool, VkCommandBuffer *out) {
	VkCommandBufferAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = pool, .commandBufferCount = 1};
	return c->vkAllocateCommandBuffers(c->device, &info, out);
}

static inline VkResult tf_create_fence(TfContext *c, uint64_t *out) {
	VkFenceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
	return c->vkCreateFence(c->device, &info, NULL, out);
}

static inline VkResult tf_create_query_pool(TfContext *c, uint32_t count, uint64_t *out) {
	VkQueryPoolCreateInfo info = {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, .queryType = VK_QUERY_TYPE_TIMESTAMP, .queryCount = count};
	return c->vkCreateQueryPool(c->device, &info, NULL, out);
}

static inline VkResult tf_begin(TfContext *c, VkCommandBuffer commands) {
	VkCommandBufferBeginInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
	return c->vkBeginCommandBuffer(commands, &info);
}

static inline VkResult tf_end(TfContext *c, VkCommandBuffer commands) { return c->vkEndCommandBuffer(commands); }

static inline void tf_dispatch(TfContext *c, VkCommandBuffer commands, uint64_t pipeline, uint64_t set, const uint32_t *push, uint32_t x, uint32_t y) {
	c->vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
	c->vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, c->pipelineLayout, 0, 1, &set, 0, NULL);
	c->vkCmdPushConstants(commands, c->pipelineLayout, VK_SHADER_STAGE_COMPUTE_BIT, 0, TF_PUSH_BYTES, push);
	c->vkCmdDispatch(commands, x, y, 1);
}

static inline void tf_copy(TfContext *c, VkCommandBuffer commands, uint64_t dst, uint64_t src, const VkBufferCopy *regions, uint32_t count) {
	c->vkCmdCopyBuffer(commands, src, dst, count, regions);
}

static inline void tf_barrier(TfContext *c, VkCommandBuffer commands, uint32_t fromStages, uint32_t fromAccess, uint32_t toStages, uint32_t toAccess) {
	VkMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER, .srcAccessMask = fromAccess, .dstAccessMask = toAccess};
	c->vkCmdPipelineBarrier(commands, fromStages, toStages, 0, 1, &barrier, 0, NULL, 0, NULL);
}

static inline void tf_reset_queries(TfContext *c, VkCommandBuffer commands, uint64_t pool, uint32_t count) { c->vkCmdResetQueryPool(commands, pool, 0, count); }

static inline void tf_timestamp(TfContext *c, VkCommandBuffer commands, uint64_t pool, uint32_t index) {
	c->vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, pool, index);
}

static inline VkResult tf_read_timestamps(TfContext *c, uint64_t pool, uint32_t count, uint64_t *out) {
	return c->vkGetQueryPoolResults(c->device, pool, 0, count, 8 * count, out, 8, VK_QUERY_RESULT_64_BIT);
}

static inline VkResult tf_reset_fence(TfContext *c, uint64_t fence) { return c->vkResetFences(c->device, 1, &fence); }

static inline VkResult tf_submit(TfContext *c, VkQueue queue, VkCommandBuffer commands, uint64_t wait, uint64_t signal, uint64_t fence) {
	uint32_t stages = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
	VkSubmitInfo info = {
		.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
		.waitSemaphoreCount = wait != 0,
		.pWaitSemaphores = &wait,
		.pWaitDstStageMask = &stages,
		.commandBufferCount = 1,
		.pCommandBuffers = &commands,
		.signalSemaphoreCount = signal != 0,
		.pSignalSemaphores = &signal,
	};
	return c->vkQueueSubmit(queue, 1, &info, fence);
}

static inline VkResult tf_wait(TfContext *c, uint64_t fence, uint64_t nanoseconds) { return c->vkWaitForFences(c->device, 1, &fence, 1, nanoseconds); }
