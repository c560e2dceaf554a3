/* Records the work of a Vulkan test or benchmark: a dispatch or a draw. */
#include "intel/tools/tests/vulkan_rig.h"

#define FORMAT VK_FORMAT_R8G8B8A8_UNORM

void
rig_bind_compute_pipeline(const struct vulkan_rig *rig, const uint32_t *code,
                          size_t size, VkPipelineCreateFlags flags)
{
   VkComputePipelineCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .flags = flags,
      .stage = rig_stage(rig, VK_SHADER_STAGE_COMPUTE_BIT, code, size),
      .layout = rig->layout,
   };
   VkPipeline pipeline;

   assert_vk(vkCreateComputePipelines(rig->device, VK_NULL_HANDLE, 1, &info,
                                      NULL, &pipeline));
   vkCmdBindPipeline(rig->commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
   vkCmdBindDescriptorSets(rig->commands, VK_PIPELINE_BIND_POINT_COMPUTE,
                           rig->layout, 0, 1, &rig->set, 0, NULL);
}

void
rig_bind_compute(const struct vulkan_rig *rig, const uint32_t *code,
                 size_t size, uint32_t constant)
{
   rig_bind_compute_pipeline(rig, code, size, 0);
   vkCmdPushConstants(rig->commands, rig->layout, RIG_STAGES, 0, 4, &constant);
}

static VkPipeline
create_graphics_pipeline(const struct vulkan_rig *rig,
                         const VkPipelineShaderStageCreateInfo *stages,
                         uint32_t stage_count, uint32_t size)
{
   VkGraphicsPipelineCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
      .pNext =
         &(VkPipelineRenderingCreateInfo){
            .sType = VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
            .colorAttachmentCount = 1,
            .pColorAttachmentFormats = &(VkFormat){FORMAT}},
      .stageCount = stage_count,
      .pStages = stages,
      .pVertexInputState =
         &(VkPipelineVertexInputStateCreateInfo){
            .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO},
      .pInputAssemblyState =
         &(VkPipelineInputAssemblyStateCreateInfo){
            .sType =
               VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
            .topology = stage_count > 2 ? VK_PRIMITIVE_TOPOLOGY_PATCH_LIST
                                        : VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST},
      .pTessellationState =
         &(VkPipelineTessellationStateCreateInfo){
            .sType = VK_STRUCTURE_TYPE_PIPELINE_TESSELLATION_STATE_CREATE_INFO,
            .patchControlPoints = 3},
      .pViewportState =
         &(VkPipelineViewportStateCreateInfo){
            .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
            .viewportCount = 1,
            .pViewports = &(VkViewport){0, 0, size, size, 0, 1},
            .scissorCount = 1,
            .pScissors = &(VkRect2D){.extent = {size, size}}},
      .pRasterizationState =
         &(VkPipelineRasterizationStateCreateInfo){
            .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
            .lineWidth = 1},
      .pMultisampleState =
         &(VkPipelineMultisampleStateCreateInfo){
            .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
            .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT},
      .pColorBlendState =
         &(VkPipelineColorBlendStateCreateInfo){
            .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
            .attachmentCount = 1,
            .pAttachments =
               &(VkPipelineColorBlendAttachmentState){.colorWriteMask = 0xf}},
      .layout = rig->layout,
   };
   VkPipeline pipeline;

   assert_vk(vkCreateGraphicsPipelines(rig->device, VK_NULL_HANDLE, 1, &info,
                                       NULL, &pipeline));
   return pipeline;
}

static VkImageView
create_target(const struct vulkan_rig *rig, uint32_t size, VkImage *image)
{
   VkImageCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
      .imageType = VK_IMAGE_TYPE_2D,
      .format = FORMAT,
      .extent = {size, size, 1},
      .mipLevels = 1,
      .arrayLayers = 1,
      .samples = VK_SAMPLE_COUNT_1_BIT,
      .usage =
         VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT,
   };
   VkMemoryRequirements needs;
   assert_vk(vkCreateImage(rig->device, &info, NULL, image));
   vkGetImageMemoryRequirements(rig->device, *image, &needs);
   assert_vk(
      vkBindImageMemory(rig->device, *image, rig_allocate(rig, needs), 0));

   VkImageMemoryBarrier layout = {
      .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
      .dstAccessMask = VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT,
      .newLayout = VK_IMAGE_LAYOUT_GENERAL,
      .image = *image,
      .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1},
   };
   vkCmdPipelineBarrier(rig->commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT,
                        VK_PIPELINE_STAGE_ALL_GRAPHICS_BIT, 0, 0, NULL, 0, NULL,
                        1, &layout);

   VkImageViewCreateInfo whole = {
      .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
      .image = *image,
      .viewType = VK_IMAGE_VIEW_TYPE_2D,
      .format = FORMAT,
      .subresourceRange = layout.subresourceRange,
   };
   VkImageView view;
   assert_vk(vkCreateImageView(rig->device, &whole, NULL, &view));
   return view;
}

void
rig_draw_stages(const struct vulkan_rig *rig,
                const VkPipelineShaderStageCreateInfo *stages,
                uint32_t stage_count, uint32_t size, uint32_t vertices)
{
   VkImage image;
   VkRenderingAttachmentInfo target = {
      .sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
      .imageView = create_target(rig, size, &image),
      .imageLayout = VK_IMAGE_LAYOUT_GENERAL,
      .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
      .clearValue.color.float32 = {0, 0, 1, 1},
   };
   VkRenderingInfo rendering = {
      .sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
      .renderArea.extent = {size, size},
      .layerCount = 1,
      .colorAttachmentCount = 1,
      .pColorAttachments = &target,
   };
   VkBufferImageCopy copy = {
      .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
      .imageExtent = {RIG_CORNER, RIG_CORNER, 1},
   };

   vkCmdBeginRendering(rig->commands, &rendering);
   vkCmdBindPipeline(rig->commands, VK_PIPELINE_BIND_POINT_GRAPHICS,
                     create_graphics_pipeline(rig, stages, stage_count, size));
   vkCmdDraw(rig->commands, vertices, 1, 0, 0);
   vkCmdEndRendering(rig->commands);
   rig_barrier(rig);
   vkCmdCopyImageToBuffer(rig->commands, image, VK_IMAGE_LAYOUT_GENERAL,
                          rig->buffer, 1, &copy);
}

void
rig_draw(const struct vulkan_rig *rig,
         const VkPipelineShaderStageCreateInfo stages[2], uint32_t size,
         uint32_t vertices)
{
   rig_draw_stages(rig, stages, 2, size, vertices);
}
