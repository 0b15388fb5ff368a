/* A network that is ready to run: its pipelines, its weights, and one arena for all of its resources. */
#include <stdlib.h>

#include "internal.h"

static twofold_vk_status compile(tfvk_device *device, uint32_t index) {
	const tfvk_shader *shader = &tfvk_shaders[index];
	uint32_t count;
	uint32_t *spirv = tfvk_spirv_of(shader->module, &device->abilities, &count);
	if (spirv == NULL) {
		return tfvk_result(&device->adapter, "calloc", VK_ERROR_OUT_OF_HOST_MEMORY);
	}
	uint32_t constants[TFVK_MAX_CONSTANTS];
	tfvk_specialise(shader, &device->abilities, constants);
	tfvk_words specialisation = {constants, shader->constants.count};
	uint32_t lanes = constants[tfvk_shader_interface.lanes_id];
	twofold_vk_status status = tfvk_create_pipeline(device, &device->network_layout, (tfvk_words){spirv, count},
	                                                specialisation, lanes, &device->pipelines[index]);
	free(spirv);
	return status;
}

static void bind_buffers(const tfvk_device *device, const tfvk_program *program) {
	const tfvk_layout *layout = &device->network_layout;
	for (uint32_t binding = 0; binding < layout->binding_count; binding++) {
		VkDescriptorBufferInfo buffer = {.buffer = program->arena.handle, .range = VK_WHOLE_SIZE};
		if (binding == tfvk_shader_interface.weights_binding) {
			buffer.buffer = program->weights.handle;
		} else if (binding == tfvk_shader_interface.parameters_binding) {
			buffer.buffer = program->parameters.handle;
		}
		VkWriteDescriptorSet write = {
		    .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
		    .dstSet = program->set,
		    .dstBinding = binding,
		    .descriptorCount = 1,
		    .descriptorType = layout->types[binding],
		    .pBufferInfo = &buffer,
		};
		device->vkUpdateDescriptorSets(device->handle, 1, &write, 0, NULL);
	}
}

twofold_vk_status tfvk_open_program(tfvk_device *device, tfvk_program *program, const tfvk_network *network,
                                    VkExtent2D largest_input, tfvk_words parameters) {
	tfvk_make_plan(&program->plan, network, largest_input);
	for (const tfvk_stage *stage = network->stages; stage < network->stages + network->stage_count; stage++) {
		if (device->pipelines[stage->shader] == VK_NULL_HANDLE) {
			TFVK_TRY(compile(device, stage->shader));
		}
	}
	TFVK_TRY(tfvk_open_buffer(device, &program->arena, program->plan.arena_bytes, TFVK_ON_DEVICE));
	TFVK_TRY(tfvk_open_buffer(device, &program->weights, 4 * (VkDeviceSize)network->weights.count, TFVK_ON_DEVICE));
	TFVK_TRY(tfvk_open_buffer(device, &program->parameters, 4 * TFVK_MAX_PARAMETER_WORDS, TFVK_ON_DEVICE));
	TFVK_TRY(tfvk_create_sets(device, &device->network_layout, 1, &program->pool, &program->set));
	bind_buffers(device, program);

	TFVK_TRY(tfvk_begin(device));
	tfvk_upload(device, device->commands, program->weights.handle, 0, network->weights);
	tfvk_upload(device, device->commands, program->parameters.handle, 0, parameters);
	return tfvk_run(device);
}

void tfvk_close_program(const tfvk_device *device, tfvk_program *program) {
	device->vkDestroyDescriptorPool(device->handle, program->pool, device->allocator);
	program->pool = VK_NULL_HANDLE;
	tfvk_close_buffer(device, &program->parameters);
	tfvk_close_buffer(device, &program->weights);
	tfvk_close_buffer(device, &program->arena);
}

void tfvk_record_stage(const tfvk_device *device, VkCommandBuffer commands, const tfvk_program *program, uint32_t stage,
                       VkExtent2D input) {
	VkPipelineLayout layout = device->network_layout.pipeline;
	VkPipeline pipeline = device->pipelines[program->plan.network->stages[stage].shader];
	tfvk_dispatch dispatch = tfvk_dispatch_of(&program->plan, stage, input);
	if (stage == 0) {
		device->vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, 1, &program->set, 0, NULL);
	}
	device->vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
	device->vkCmdPushConstants(commands, layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof dispatch.push, dispatch.push);
	device->vkCmdDispatch(commands, dispatch.groups_across, dispatch.groups_down, 1);
}

void tfvk_keep_pipelines_of(tfvk_device *device, const tfvk_network *network) {
	for (uint32_t shader = 0; shader < tfvk_shader_count; shader++) {
		bool needed = false;
		for (uint32_t stage = 0; stage < network->stage_count; stage++) {
			needed = needed || network->stages[stage].shader == shader;
		}
		if (!needed) {
			device->vkDestroyPipeline(device->handle, device->pipelines[shader], device->allocator);
			device->pipelines[shader] = VK_NULL_HANDLE;
		}
	}
}
