// Recording, submitting and timing commands.
#pragma once
#include "api.h"

static inline VkResult tf_create_command_pool(TfApi *api, uint32_t family, uint64_t *out) {
	VkCommandPoolCreateInfo info = {
	    .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
	    .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
	    .queueFamilyIndex = family,
	};
	return api->vkCreateCommandPool(api->device, &info, NULL, out);
}

static inline VkResult tf_allocate_commands(TfApi *api, uint64_t pool, VkCommandBuffer *out) {
	VkCommandBufferAllocateInfo info = {
	    .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
	    .commandPool = pool,
	    .commandBufferCount = 1,
	};
	return api->vkAllocateCommandBuffers(api->device, &info, out);
}

static inline VkResult tf_create_fence(TfApi *api, uint64_t *out) {
	VkFenceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
	return api->vkCreateFence(api->device, &info, NULL, out);
}

static inline VkResult tf_create_query_pool(TfApi *api, uint32_t count, uint64_t *out) {
	VkQueryPoolCreateInfo info = {
	    .sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
	    .queryType = VK_QUERY_TYPE_TIMESTAMP,
	    .queryCount = count,
	};
	return api->vkCreateQueryPool(api->device, &info, NULL, out);
}

static inline VkResult tf_begin(TfApi *api, VkCommandBuffer commands) {
	VkCommandBufferBeginInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
	return api->vkBeginCommandBuffer(commands, &info);
}

static inline VkResult tf_end(TfApi *api, VkCommandBuffer commands) {
	return api->vkEndCommandBuffer(commands);
}

static inline void tf_dispatch(TfApi *api, VkCommandBuffer commands, uint64_t pipeline, uint64_t set,
                               const uint32_t *push, uint32_t x, uint32_t y) {
	api->vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
	api->vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, api->pipelineLayout, 0, 1, &set, 0, NULL);
	api->vkCmdPushConstants(commands, api->pipelineLayout, VK_SHADER_STAGE_COMPUTE_BIT, 0, TF_PUSH_BYTES, push);
	api->vkCmdDispatch(commands, x, y, 1);
}

static inline void tf_copy(TfApi *api, VkCommandBuffer commands, uint64_t dst, uint64_t src,
                           const VkBufferCopy *regions, uint32_t count) {
	api->vkCmdCopyBuffer(commands, src, dst, count, regions);
}

static inline void tf_barrier(TfApi *api, VkCommandBuffer commands, uint32_t fromStages, uint32_t fromAccess,
                              uint32_t toStages, uint32_t toAccess) {
	VkMemoryBarrier barrier = {
	    .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
	    .srcAccessMask = fromAccess,
	    .dstAccessMask = toAccess,
	};
	api->vkCmdPipelineBarrier(commands, fromStages, toStages, 0, 1, &barrier, 0, NULL, 0, NULL);
}

static inline void tf_reset_queries(TfApi *api, VkCommandBuffer commands, uint64_t pool, uint32_t count) {
	api->vkCmdResetQueryPool(commands, pool, 0, count);
}

static inline void tf_timestamp(TfApi *api, VkCommandBuffer commands, uint64_t pool, uint32_t index) {
	api->vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, pool, index);
}

static inline VkResult tf_read_timestamps(TfApi *api, uint64_t pool, uint32_t count, uint64_t *out) {
	return api->vkGetQueryPoolResults(api->device, pool, 0, count, 8 * count, out, 8, VK_QUERY_RESULT_64_BIT);
}

static inline VkResult tf_reset_fence(TfApi *api, uint64_t fence) {
	return api->vkResetFences(api->device, 1, &fence);
}

static inline VkResult tf_submit(TfApi *api, VkQueue queue, VkCommandBuffer commands, uint64_t wait, uint64_t signal,
                                 uint64_t fence) {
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
	return api->vkQueueSubmit(queue, 1, &info, fence);
}

static inline VkResult tf_wait(TfApi *api, uint64_t fence, uint64_t nanoseconds) {
	return api->vkWaitForFences(api->device, 1, &fence, 1, nanoseconds);
}
