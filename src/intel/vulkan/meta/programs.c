/* Makes and keeps the driver's own pipelines, through its own entry points. */
#include "intel/vulkan/meta/programs.h"

#include "intel/vulkan/pipeline/compiler.h"

#include "intel/vulkan/meta/blit_frag.h"
#include "intel/vulkan/meta/bytes_comp.h"
#include "intel/vulkan/meta/clear_frag.h"
#include "intel/vulkan/meta/rectangle_vert.h"
#include "intel/vulkan/meta/resolve_frag.h"

#define PUSH_BYTES 128
#define VERTEX_MODULE (META_PROGRAM_RESOLVE + 1)

static const struct {
   const uint32_t *code;
   size_t size;
} sources[] = {
   [META_PROGRAM_BYTES] = {bytes_comp, sizeof(bytes_comp)},
   [META_PROGRAM_CLEAR] = {clear_frag, sizeof(clear_frag)},
   [META_PROGRAM_BLIT] = {blit_frag, sizeof(blit_frag)},
   [META_PROGRAM_RESOLVE] = {resolve_frag, sizeof(resolve_frag)},
   [VERTEX_MODULE] = {rectangle_vert, sizeof(rectangle_vert)},
};

struct variant {
   struct variant *next;
   struct meta_key key;
   VkPipeline pipeline;
};

/* A handle is made under the lock, and then never changes. */
struct tvk_meta {
   pthread_mutex_t lock;
   VkSampler sampler;
   VkDescriptorSetLayout set_layout;
   VkPipelineLayout layout;
   VkShaderModule modules[ARRAY_SIZE(sources)];
   struct variant *variants;
};

VkResult
tvk_meta_init(struct tvk_device *device)
{
   device->meta = tvk_alloc(device, NULL, sizeof(*device->meta),
                            VK_SYSTEM_ALLOCATION_SCOPE_DEVICE);
   if (!device->meta)
      return VK_ERROR_OUT_OF_HOST_MEMORY;
   pthread_mutex_init(&device->meta->lock, NULL);
   return VK_SUCCESS;
}

void
tvk_meta_finish(struct tvk_device *device)
{
   VkDevice handle = tvk_device_handle(device);
   struct tvk_meta *meta = device->meta;

   for (struct variant *v = meta->variants, *next; v; v = next) {
      next = v->next;
      tvk_DestroyPipeline(handle, v->pipeline, NULL);
      tvk_free(device, NULL, v);
   }
   for (unsigned i = 0; i < ARRAY_SIZE(meta->modules); i++)
      tvk_DestroyShaderModule(handle, meta->modules[i], NULL);
   tvk_DestroyPipelineLayout(handle, meta->layout, NULL);
   tvk_DestroyDescriptorSetLayout(handle, meta->set_layout, NULL);
   tvk_DestroySampler(handle, meta->sampler, NULL);
   pthread_mutex_destroy(&meta->lock);
   tvk_free(device, NULL, meta);
}

#define BINDING(name, type)                                                    \
   {                                                                           \
      META_BINDING_##name, VK_DESCRIPTOR_TYPE_##type, 1, VK_SHADER_STAGE_ALL,  \
         NULL                                                                  \
   }
#define WRITE(name, type, ...)                                                 \
   {                                                                           \
      .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,                         \
      .dstBinding = META_BINDING_##name, .descriptorCount = 1,                 \
      .descriptorType = VK_DESCRIPTOR_TYPE_##type, __VA_ARGS__                 \
   }

static VkResult
make_layout(VkDevice device, struct tvk_meta *meta)
{
   const VkSamplerCreateInfo sampler = {
      .sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
      .magFilter = VK_FILTER_LINEAR,
      .minFilter = VK_FILTER_LINEAR,
      .addressModeU = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE,
      .addressModeV = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE,
      .addressModeW = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE,
   };
   const VkDescriptorSetLayoutBinding bindings[] = {
      BINDING(TEXTURE, SAMPLED_IMAGE),
      BINDING(SAMPLER, SAMPLER),
      BINDING(FROM, STORAGE_BUFFER),
      BINDING(TO, STORAGE_BUFFER),
   };
   const VkDescriptorSetLayoutCreateInfo set = {
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
      .flags = VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR,
      .bindingCount = ARRAY_SIZE(bindings),
      .pBindings = bindings,
   };
   const VkPushConstantRange range = {VK_SHADER_STAGE_ALL, 0, PUSH_BYTES};
   const VkPipelineLayoutCreateInfo layout = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
      .setLayoutCount = 1,
      .pSetLayouts = &meta->set_layout,
      .pushConstantRangeCount = 1,
      .pPushConstantRanges = &range,
   };
   VkResult result = VK_SUCCESS;

   if (!meta->sampler)
      result = tvk_CreateSampler(device, &sampler, NULL, &meta->sampler);
   if (!result && !meta->set_layout) {
      result =
         tvk_CreateDescriptorSetLayout(device, &set, NULL, &meta->set_layout);
   }
   if (!result && !meta->layout)
      result = tvk_CreatePipelineLayout(device, &layout, NULL, &meta->layout);
   return result;
}

static VkResult
make_module(VkDevice device, struct tvk_meta *meta, unsigned index)
{
   const VkShaderModuleCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
      .codeSize = sources[index].size,
      .pCode = sources[index].code,
   };
   if (meta->modules[index])
      return VK_SUCCESS;

   VkResult result =
      tvk_CreateShaderModule(device, &info, NULL, &meta->modules[index]);
   if (result == VK_SUCCESS)
      tvk_shader_module(meta->modules[index])->is_internal = true;
   return result;
}

static VkPipelineDepthStencilStateCreateInfo
overwrite_depth_stencil(VkImageAspectFlags aspects)
{
   const VkStencilOpState replace = {
      .passOp = VK_STENCIL_OP_REPLACE,
      .compareOp = VK_COMPARE_OP_ALWAYS,
      .writeMask = UINT8_MAX,
   };
   return (VkPipelineDepthStencilStateCreateInfo){
      .sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
      .depthTestEnable = !!(aspects & VK_IMAGE_ASPECT_DEPTH_BIT),
      .depthWriteEnable = !!(aspects & VK_IMAGE_ASPECT_DEPTH_BIT),
      .depthCompareOp = VK_COMPARE_OP_ALWAYS,
      .stencilTestEnable = !!(aspects & VK_IMAGE_ASPECT_STENCIL_BIT),
      .front = replace,
      .back = replace,
   };
}

static const VkDynamicState dynamic_states[] = {
   VK_DYNAMIC_STATE_VIEWPORT,
   VK_DYNAMIC_STATE_SCISSOR,
   VK_DYNAMIC_STATE_STENCIL_REFERENCE,
};

static const VkGraphicsPipelineCreateInfo rectangle = {
   .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
   .pVertexInputState =
      &(const VkPipelineVertexInputStateCreateInfo){
         .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
      },
   .pInputAssemblyState =
      &(const VkPipelineInputAssemblyStateCreateInfo){
         .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
         .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST,
      },
   .pViewportState =
      &(const VkPipelineViewportStateCreateInfo){
         .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
         .viewportCount = 1,
         .scissorCount = 1,
      },
   .pRasterizationState =
      &(const VkPipelineRasterizationStateCreateInfo){
         .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
         .lineWidth = 1,
      },
   .pDynamicState =
      &(const VkPipelineDynamicStateCreateInfo){
         .sType = VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO,
         .dynamicStateCount = ARRAY_SIZE(dynamic_states),
         .pDynamicStates = dynamic_states,
      },
};

/* No pipeline depends on an attachment's format, so these stand for any. */
static VkResult
make_graphics(VkDevice device, const struct tvk_meta *meta,
              const VkPipelineShaderStageCreateInfo stages[2],
              struct variant *variant)
{
   const struct meta_key *key = &variant->key;
   VkPipelineColorBlendAttachmentState blend[SHADER_MAX_COLOR_TARGETS] = {0};
   VkFormat formats[SHADER_MAX_COLOR_TARGETS];

   for (unsigned i = 0; i < SHADER_MAX_COLOR_TARGETS; i++) {
      formats[i] = VK_FORMAT_R32G32B32A32_UINT;
      blend[i].colorWriteMask = key->color_targets >> i & 1 ? 0xf : 0;
   }

   const VkPipelineDepthStencilStateCreateInfo depth_stencil =
      overwrite_depth_stencil(key->aspects);
   VkGraphicsPipelineCreateInfo info = rectangle;
   info.pNext = &(VkPipelineRenderingCreateInfo){
      .sType = VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
      .viewMask = key->view_mask,
      .colorAttachmentCount = SHADER_MAX_COLOR_TARGETS,
      .pColorAttachmentFormats = formats,
      .depthAttachmentFormat = VK_FORMAT_D32_SFLOAT_S8_UINT,
      .stencilAttachmentFormat = VK_FORMAT_D32_SFLOAT_S8_UINT,
   };
   info.pMultisampleState = &(VkPipelineMultisampleStateCreateInfo){
      .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
      .rasterizationSamples = key->samples,
   };
   info.pColorBlendState = &(VkPipelineColorBlendStateCreateInfo){
      .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
      .attachmentCount = SHADER_MAX_COLOR_TARGETS,
      .pAttachments = blend,
   };
   info.pDepthStencilState = &depth_stencil;
   info.stageCount =
      key->program == META_PROGRAM_CLEAR && !key->color_targets ? 1 : 2;
   info.pStages = stages;
   info.layout = meta->layout;
   return tvk_CreateGraphicsPipelines(device, VK_NULL_HANDLE, 1, &info, NULL,
                                      &variant->pipeline);
}

static VkResult
make_pipeline(VkDevice device, struct tvk_meta *meta, struct variant *variant)
{
   static const VkSpecializationMapEntry entries[META_CONSTANTS] = {
      {0, 0, 4}, {1, 4, 4}, {2, 8, 4}, {3, 12, 4}};
   const VkSpecializationInfo constants = {META_CONSTANTS, entries,
                                           sizeof(variant->key.constants),
                                           variant->key.constants};
   enum meta_program program = variant->key.program;
   bool computes = program == META_PROGRAM_BYTES;

   VkResult result = make_layout(device, meta);
   if (!result)
      result = make_module(device, meta, program);
   if (!result && !computes)
      result = make_module(device, meta, VERTEX_MODULE);
   if (result)
      return result;

   VkPipelineShaderStageCreateInfo stage = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
      .stage =
         computes ? VK_SHADER_STAGE_COMPUTE_BIT : VK_SHADER_STAGE_FRAGMENT_BIT,
      .module = meta->modules[program],
      .pName = "main",
      .pSpecializationInfo = &constants,
   };
   if (computes) {
      const VkComputePipelineCreateInfo info = {
         .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
         .stage = stage,
         .layout = meta->layout,
      };
      return tvk_CreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, NULL,
                                        &variant->pipeline);
   }

   VkPipelineShaderStageCreateInfo stages[] = {stage, stage};
   stages[0].stage = VK_SHADER_STAGE_VERTEX_BIT;
   stages[0].module = meta->modules[VERTEX_MODULE];
   return make_graphics(device, meta, stages, variant);
}

static VkResult
find_pipeline(struct tvk_device *device, const struct meta_key *key,
              VkPipeline *pipeline)
{
   struct tvk_meta *meta = device->meta;
   struct variant *variant = meta->variants;

   while (variant && memcmp(&variant->key, key, sizeof(*key)))
      variant = variant->next;

   if (!variant) {
      variant = tvk_alloc(device, NULL, sizeof(*variant),
                          VK_SYSTEM_ALLOCATION_SCOPE_DEVICE);
      if (!variant)
         return VK_ERROR_OUT_OF_HOST_MEMORY;
      *variant = (struct variant){.next = meta->variants, .key = *key};

      VkResult result = make_pipeline(tvk_device_handle(device), meta, variant);
      if (result) {
         tvk_free(device, NULL, variant);
         return result;
      }
      meta->variants = variant;
   }
   *pipeline = variant->pipeline;
   return VK_SUCCESS;
}

bool
meta_bind(struct tvk_cmd *cmd, struct meta_key key)
{
   struct tvk_meta *meta = cmd->device->meta;
   VkPipeline pipeline;

   pthread_mutex_lock(&meta->lock);
   VkResult result = find_pipeline(cmd->device, &key, &pipeline);
   pthread_mutex_unlock(&meta->lock);

   if (result) {
      tvk_cmd_fail(cmd, result);
      return false;
   }
   tvk_CmdBindPipeline(tvk_cmd_handle(cmd), tvk_pipeline(pipeline)->bind_point,
                       pipeline);
   return true;
}

void
meta_push(struct tvk_cmd *cmd, const void *constants, uint32_t size)
{
   assert(size <= PUSH_BYTES);
   tvk_CmdPushConstants(tvk_cmd_handle(cmd), cmd->device->meta->layout,
                        VK_SHADER_STAGE_ALL, 0, size, constants);
}

void
meta_bind_texture(struct tvk_cmd *cmd, const struct tvk_image_view *view)
{
   const struct tvk_meta *meta = cmd->device->meta;
   const VkDescriptorImageInfo image = {
      meta->sampler, tvk_image_view_handle(view), VK_IMAGE_LAYOUT_GENERAL};
   const VkWriteDescriptorSet writes[] = {
      WRITE(TEXTURE, SAMPLED_IMAGE, .pImageInfo = &image),
      WRITE(SAMPLER, SAMPLER, .pImageInfo = &image),
   };

   tvk_CmdPushDescriptorSetKHR(tvk_cmd_handle(cmd),
                               VK_PIPELINE_BIND_POINT_GRAPHICS, meta->layout, 0,
                               ARRAY_SIZE(writes), writes);
}

void
meta_bind_memory(struct tvk_cmd *cmd, uint64_t from, uint64_t to, uint32_t size)
{
   const struct tvk_buffer buffers[] = {{.address = from, .size = size},
                                        {.address = to, .size = size}};
   const VkDescriptorBufferInfo ranges[] = {
      {tvk_buffer_handle(&buffers[0]), 0, size},
      {tvk_buffer_handle(&buffers[1]), 0, size},
   };
   const VkWriteDescriptorSet writes[] = {
      WRITE(FROM, STORAGE_BUFFER, .pBufferInfo = &ranges[0]),
      WRITE(TO, STORAGE_BUFFER, .pBufferInfo = &ranges[1]),
   };

   tvk_CmdPushDescriptorSetKHR(
      tvk_cmd_handle(cmd), VK_PIPELINE_BIND_POINT_COMPUTE,
      cmd->device->meta->layout, 0, ARRAY_SIZE(writes), writes);
}

void
meta_draw(struct tvk_cmd *cmd, const VkClearRect *rect, float depth)
{
   VkCommandBuffer handle = tvk_cmd_handle(cmd);
   const VkViewport viewport = {
      .x = rect->rect.offset.x,
      .y = rect->rect.offset.y,
      .width = rect->rect.extent.width,
      .height = rect->rect.extent.height,
      .minDepth = depth,
      .maxDepth = MAX2(depth, 1), /* It bounds what a shader exports. */
   };

   tvk_CmdSetViewport(handle, 0, 1, &viewport);
   tvk_CmdSetScissor(handle, 0, 1, &rect->rect);
   tvk_CmdDraw(handle, 3, rect->layerCount, 0, rect->baseArrayLayer);
}
