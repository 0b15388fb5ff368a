#include "scene.h"

#include "scene.frag.h"
#include "scene.vert.h"

enum { BOXES = 178, BOX_VERTICES = 36 };
enum { COLOUR, MOTION, DEPTH, ATTACHMENTS };

static const VkFormat formats[ATTACHMENTS] = {SCENE_COLOUR_FORMAT, VK_FORMAT_R16G16_SFLOAT, VK_FORMAT_D32_SFLOAT};
static const VkShaderStageFlags both_shaders = VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_FRAGMENT_BIT;

static void create_pass(const gpu *g, scene *s, VkExtent2D largest) {
	VkAttachmentDescription attachments[ATTACHMENTS];
	VkAttachmentReference references[ATTACHMENTS];
	for (uint32_t i = 0; i < ATTACHMENTS; i++) {
		attachments[i] = (VkAttachmentDescription){
		    .format = formats[i],
		    .samples = VK_SAMPLE_COUNT_1_BIT,
		    .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
		    .initialLayout = VK_IMAGE_LAYOUT_GENERAL,
		    .finalLayout = VK_IMAGE_LAYOUT_GENERAL,
		};
		references[i] = (VkAttachmentReference){i, VK_IMAGE_LAYOUT_GENERAL};
	}
	VkSubpassDescription subpass = {
	    .colorAttachmentCount = 2,
	    .pColorAttachments = &references[COLOUR],
	    .pDepthStencilAttachment = &references[DEPTH],
	};
	VkRenderPassCreateInfo pass = {
	    .sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
	    .attachmentCount = ATTACHMENTS,
	    .pAttachments = attachments,
	    .subpassCount = 1,
	    .pSubpasses = &subpass,
	};
	VK(vkCreateRenderPass(g->device, &pass, NULL, &s->pass));

	VkImageView views[ATTACHMENTS] = {s->colour.view, s->motion.view, s->depth.view};
	VkFramebufferCreateInfo framebuffer = {
	    .sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
	    .renderPass = s->pass,
	    .attachmentCount = ATTACHMENTS,
	    .pAttachments = views,
	    .width = largest.width,
	    .height = largest.height,
	    .layers = 1,
	};
	VK(vkCreateFramebuffer(g->device, &framebuffer, NULL, &s->framebuffer));
}

static VkPipelineShaderStageCreateInfo load_shader(const gpu *g, VkShaderStageFlagBits kind, const uint32_t *code,
                                                   size_t bytes) {
	VkShaderModuleCreateInfo module = {
	    .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
	    .codeSize = bytes,
	    .pCode = code,
	};
	VkPipelineShaderStageCreateInfo stage = {
	    .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
	    .stage = kind,
	    .pName = "main",
	};
	VK(vkCreateShaderModule(g->device, &module, NULL, &stage.module));
	return stage;
}

static void create_pipeline(const gpu *g, scene *s) {
	VkPushConstantRange push = {.stageFlags = both_shaders, .size = sizeof(scene_frame)};
	VkPipelineLayoutCreateInfo layout = {
	    .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
	    .pushConstantRangeCount = 1,
	    .pPushConstantRanges = &push,
	};
	VK(vkCreatePipelineLayout(g->device, &layout, NULL, &s->layout));

	VkPipelineShaderStageCreateInfo stages[2] = {
	    load_shader(g, VK_SHADER_STAGE_VERTEX_BIT, scene_vert, sizeof scene_vert),
	    load_shader(g, VK_SHADER_STAGE_FRAGMENT_BIT, scene_frag, sizeof scene_frag),
	};
	VkPipelineVertexInputStateCreateInfo no_vertices = {
	    .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
	};
	VkPipelineInputAssemblyStateCreateInfo triangles = {
	    .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
	    .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST,
	};
	VkPipelineViewportStateCreateInfo viewport = {
	    .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
	    .viewportCount = 1,
	    .scissorCount = 1,
	};
	VkPipelineRasterizationStateCreateInfo filled = {
	    .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
	    .lineWidth = 1,
	};
	VkPipelineMultisampleStateCreateInfo one_sample = {
	    .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
	    .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT,
	};
	VkPipelineDepthStencilStateCreateInfo reversed_depth = {
	    .sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
	    .depthTestEnable = VK_TRUE,
	    .depthWriteEnable = VK_TRUE,
	    .depthCompareOp = VK_COMPARE_OP_GREATER,
	};
	VkPipelineColorBlendAttachmentState overwrite[2] = {{.colorWriteMask = 0xf}, {.colorWriteMask = 0xf}};
	VkPipelineColorBlendStateCreateInfo blend = {
	    .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
	    .attachmentCount = 2,
	    .pAttachments = overwrite,
	};
	VkDynamicState sizes[2] = {VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR};
	VkPipelineDynamicStateCreateInfo dynamic = {
	    .sType = VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO,
	    .dynamicStateCount = 2,
	    .pDynamicStates = sizes,
	};
	VkGraphicsPipelineCreateInfo pipeline = {
	    .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
	    .stageCount = 2,
	    .pStages = stages,
	    .pVertexInputState = &no_vertices,
	    .pInputAssemblyState = &triangles,
	    .pViewportState = &viewport,
	    .pRasterizationState = &filled,
	    .pMultisampleState = &one_sample,
	    .pDepthStencilState = &reversed_depth,
	    .pColorBlendState = &blend,
	    .pDynamicState = &dynamic,
	    .layout = s->layout,
	    .renderPass = s->pass,
	};
	VK(vkCreateGraphicsPipelines(g->device, VK_NULL_HANDLE, 1, &pipeline, NULL, &s->pipeline));
	vkDestroyShaderModule(g->device, stages[0].module, NULL);
	vkDestroyShaderModule(g->device, stages[1].module, NULL);
}

void open_scene(const gpu *g, scene *s, VkExtent2D largest) {
	const VkImageUsageFlags read = VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT;
	s->colour = create_image(g, formats[COLOUR], largest, read | VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT);
	s->motion = create_image(g, formats[MOTION], largest, read | VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT);
	s->depth = create_image(g, formats[DEPTH], largest, read | VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT);
	create_pass(g, s, largest);
	create_pipeline(g, s);
}

void close_scene(const gpu *g, const scene *s) {
	vkDestroyPipeline(g->device, s->pipeline, NULL);
	vkDestroyPipelineLayout(g->device, s->layout, NULL);
	vkDestroyFramebuffer(g->device, s->framebuffer, NULL);
	vkDestroyRenderPass(g->device, s->pass, NULL);
	destroy_image(g, &s->depth);
	destroy_image(g, &s->motion);
	destroy_image(g, &s->colour);
}

void draw_scene(const gpu *g, const scene *s, const scene_frame *frame) {
	static const VkClearValue zeros[ATTACHMENTS];
	VkRect2D area = {.extent = {(uint32_t)frame->width, (uint32_t)frame->height}};
	VkViewport viewport = {.width = frame->width, .height = frame->height, .maxDepth = 1};
	VkRenderPassBeginInfo begin = {
	    .sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
	    .renderPass = s->pass,
	    .framebuffer = s->framebuffer,
	    .renderArea = area,
	    .clearValueCount = ATTACHMENTS,
	    .pClearValues = zeros,
	};
	vkCmdBeginRenderPass(g->commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
	vkCmdBindPipeline(g->commands, VK_PIPELINE_BIND_POINT_GRAPHICS, s->pipeline);
	vkCmdSetViewport(g->commands, 0, 1, &viewport);
	vkCmdSetScissor(g->commands, 0, 1, &area);
	vkCmdPushConstants(g->commands, s->layout, both_shaders, 0, sizeof *frame, frame);
	vkCmdDraw(g->commands, BOX_VERTICES, BOXES, 0, 0);
	vkCmdEndRenderPass(g->commands);
}
