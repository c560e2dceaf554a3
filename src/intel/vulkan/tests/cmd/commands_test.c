/* Draws and dispatches that the command streamer steers. Their shaders add up
 * what they were told, in rows of the rig's buffer.
 */
#include "intel/tools/tests/vulkan_rig.h"

#include "cover_vert.h"
#include "groups_comp.h"
#include "line_vert.h"
#include "optional_frag.h"
#include "tally_comp.h"
#include "tally_frag.h"
#include "tally_vert.h"

#define TYPE(name) .sType = VK_STRUCTURE_TYPE_##name
#define ROW_WORDS 8
#define VIEWPORTS 4

/* Where in the buffer the commands' parameters go. */
#define PARAMETERS 4096
#define COUNT 6000

#define assert_row(rig, row, ...)                                              \
   assert_memory_equal((rig)->words + (size_t)(row)*ROW_WORDS,                 \
                       ((uint32_t[ROW_WORDS]){__VA_ARGS__}),                   \
                       sizeof(uint32_t[ROW_WORDS]))

struct variant {
   VkPipelineRenderingCreateInfo rendering;
   VkRenderPass pass;
   VkPipelineCreateFlags flags;
   bool discards, reads_optional, has_dynamic_scissors;
   const VkViewport *covered; /* Draws a triangle over this, and no points. */
   float line_width;          /* Unless 0, a line in place of the triangle. */
};

static VkPipelineShaderStageCreateInfo
vertex_stage(const struct vulkan_rig *rig, struct variant variant)
{
   const VkShaderStageFlagBits stage = VK_SHADER_STAGE_VERTEX_BIT;

   if (variant.line_width > 0)
      return rig_stage(rig, stage, line_vert, sizeof(line_vert));
   return variant.covered
             ? rig_stage(rig, stage, cover_vert, sizeof(cover_vert))
             : rig_stage(rig, stage, tally_vert, sizeof(tally_vert));
}

static VkPrimitiveTopology
topology(struct variant variant)
{
   if (variant.line_width > 0)
      return VK_PRIMITIVE_TOPOLOGY_LINE_LIST;
   return variant.covered ? VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST
                          : VK_PRIMITIVE_TOPOLOGY_POINT_LIST;
}

/* Viewport n is the pixel at x = 2n. */
static VkPipeline
create_pipeline(const struct vulkan_rig *rig, struct variant variant)
{
   variant.rendering.sType = VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO;

   const VkPipelineShaderStageCreateInfo stages[] = {
      vertex_stage(rig, variant),
      variant.reads_optional ? rig_stage(rig, VK_SHADER_STAGE_FRAGMENT_BIT,
                                         optional_frag, sizeof(optional_frag))
                             : rig_stage(rig, VK_SHADER_STAGE_FRAGMENT_BIT,
                                         tally_frag, sizeof(tally_frag)),
   };
   VkViewport viewports[VIEWPORTS];
   VkRect2D scissors[VIEWPORTS];
   for (int i = 0; i < VIEWPORTS; i++) {
      viewports[i] = (VkViewport){2.0f * (float)i, 0, 1, 1, 0, 1};
      scissors[i] = (VkRect2D){{2 * i, 0}, {1, 1}};
   }
   if (variant.covered) {
      viewports[0] = *variant.covered;
      scissors[0].extent.width = 2 * VIEWPORTS;
   }

   const VkGraphicsPipelineCreateInfo info = {
      TYPE(GRAPHICS_PIPELINE_CREATE_INFO),
      .pNext = &variant.rendering,
      .flags = variant.flags,
      .stageCount = 2,
      .pStages = stages,
      .pVertexInputState = &(VkPipelineVertexInputStateCreateInfo){TYPE(
         PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO)},
      .pInputAssemblyState =
         &(VkPipelineInputAssemblyStateCreateInfo){
            TYPE(PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO),
            .topology = topology(variant)},
      .pViewportState =
         &(VkPipelineViewportStateCreateInfo){
            TYPE(PIPELINE_VIEWPORT_STATE_CREATE_INFO),
            .viewportCount = VIEWPORTS, .pViewports = viewports,
            .scissorCount = VIEWPORTS, .pScissors = scissors},
      .pRasterizationState =
         &(VkPipelineRasterizationStateCreateInfo){
            TYPE(PIPELINE_RASTERIZATION_STATE_CREATE_INFO),
            .rasterizerDiscardEnable = variant.discards,
            .lineWidth = MAX2(variant.line_width, 1)},
      .pMultisampleState =
         &(VkPipelineMultisampleStateCreateInfo){
            TYPE(PIPELINE_MULTISAMPLE_STATE_CREATE_INFO),
            .rasterizationSamples = 1},
      .pDynamicState =
         &(VkPipelineDynamicStateCreateInfo){
            TYPE(PIPELINE_DYNAMIC_STATE_CREATE_INFO),
            .dynamicStateCount = variant.has_dynamic_scissors,
            .pDynamicStates = &(VkDynamicState){VK_DYNAMIC_STATE_SCISSOR}},
      .layout = rig->layout,
      .renderPass = variant.pass,
   };
   VkPipeline pipeline;

   assert_vk(vkCreateGraphicsPipelines(rig->device, VK_NULL_HANDLE, 1, &info,
                                       NULL, &pipeline));
   return pipeline;
}

static void
set_row(const struct vulkan_rig *rig, VkCommandBuffer commands, uint32_t row)
{
   vkCmdPushConstants(commands, rig->layout, RIG_STAGES, 0, 4, &row);
}

static void
bind(const struct vulkan_rig *rig, VkCommandBuffer commands, uint32_t view_mask)
{
   vkCmdBindPipeline(
      commands, VK_PIPELINE_BIND_POINT_GRAPHICS,
      create_pipeline(rig, (struct variant){.rendering.viewMask = view_mask}));
   vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_GRAPHICS,
                           rig->layout, 0, 1, &rig->set, 0, NULL);
   set_row(rig, commands, 0);
}

static void
begin_rendering(const struct vulkan_rig *rig, uint32_t view_mask,
                VkRenderingFlags flags)
{
   const VkRenderingInfo info = {
      TYPE(RENDERING_INFO),
      .flags = flags,
      .renderArea.extent = {2 * VIEWPORTS, 1},
      .layerCount = 1,
      .viewMask = view_mask,
   };
   vkCmdBeginRendering(rig->commands, &info);
}

static void
finish_rendering(const struct vulkan_rig *rig)
{
   vkCmdEndRendering(rig->commands);
   rig_submit(rig);
   assert_vk(vkQueueWaitIdle(rig->queue));
}

static void
set_condition(const struct vulkan_rig *rig, uint32_t offset, bool inverted)
{
   const VkConditionalRenderingBeginInfoEXT info = {
      TYPE(CONDITIONAL_RENDERING_BEGIN_INFO_EXT),
      .buffer = rig->buffer,
      .offset = offset,
      .flags = inverted ? VK_CONDITIONAL_RENDERING_INVERTED_BIT_EXT : 0,
   };
   ((PFN_vkCmdBeginConditionalRenderingEXT)vkGetDeviceProcAddr(
      rig->device, "vkCmdBeginConditionalRenderingEXT"))(rig->commands, &info);
}

static void
end_condition(const struct vulkan_rig *rig)
{
   ((PFN_vkCmdEndConditionalRenderingEXT)vkGetDeviceProcAddr(
      rig->device, "vkCmdEndConditionalRenderingEXT"))(rig->commands);
}

static void
repeats_a_draw_for_each_view(void **state)
{
   const struct vulkan_rig *rig = *state;

   begin_rendering(rig, 0x29, 0);
   bind(rig, rig->commands, 0x29);
   vkCmdDraw(rig->commands, 2, 1, 6, 9);
   finish_rendering(rig);
   assert_row(rig, 0, 6, 6 * 6, 6 * 9, 2 * (0 + 3 + 5), 3 * (2 + 3),
              3 * (4 + 6));
}

static void
reads_draws_and_their_count(void **state)
{
   const struct vulkan_rig *rig = *state;
   const VkDrawIndirectCommand draws[] = {
      {1, 2, 3, 4}, {2, 1, 5, 7}, {1, 1, 1, 1}};

   vkCmdUpdateBuffer(rig->commands, rig->buffer, PARAMETERS, sizeof(draws),
                     draws);
   vkCmdFillBuffer(rig->commands, rig->buffer, COUNT, 4, 2);
   rig_barrier(rig);
   begin_rendering(rig, 0, 0);
   bind(rig, rig->commands, 0);
   vkCmdDrawIndirectCount(rig->commands, rig->buffer, PARAMETERS, rig->buffer,
                          COUNT, 3, sizeof(draws[0]));
   finish_rendering(rig);
   assert_row(rig, 0, 2, 6, 8, 0, 6, 12);
   assert_row(rig, 1, 2, 10, 14, 0, 3, 6);
   assert_row(rig, 2, 0);
}

static void
obeys_conditions(void **state)
{
   const struct vulkan_rig *rig = *state;

   rig->words[COUNT / 4 + 1] = 1u << 31;
   begin_rendering(rig, 0, 0);
   bind(rig, rig->commands, 0);
   for (uint32_t i = 0; i < 4; i++) {
      set_condition(rig, COUNT + 4 * (i % 2), i / 2);
      set_row(rig, rig->commands, i);
      vkCmdDraw(rig->commands, 1, 1, 0, 0);
      end_condition(rig);
   }
   finish_rendering(rig);
   for (uint32_t i = 0; i < 4; i++)
      assert_row(rig, i, i == 1 || i == 2);
}

/* That many need several blocks of binding tables, and of the batch. */
static void
record_many_draws(const struct vulkan_rig *rig, VkCommandBuffer commands)
{
   bind(rig, commands, 0);
   for (uint32_t i = 0; i < 2400; i++) {
      set_row(rig, commands, i % 3);
      vkCmdDraw(commands, 1, 1, 0, i % 3);
   }
}

static VkCommandBuffer
begin_secondary(const struct vulkan_rig *rig, bool inherits_condition)
{
   const VkCommandBufferInheritanceConditionalRenderingInfoEXT conditional = {
      TYPE(COMMAND_BUFFER_INHERITANCE_CONDITIONAL_RENDERING_INFO_EXT),
      .conditionalRenderingEnable = inherits_condition,
   };
   const VkCommandBufferAllocateInfo allocation = {
      TYPE(COMMAND_BUFFER_ALLOCATE_INFO),
      .commandPool = rig->pool,
      .level = VK_COMMAND_BUFFER_LEVEL_SECONDARY,
      .commandBufferCount = 1,
   };
   const VkCommandBufferBeginInfo begin = {
      TYPE(COMMAND_BUFFER_BEGIN_INFO),
      .flags = VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT |
               VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT,
      .pInheritanceInfo =
         &(VkCommandBufferInheritanceInfo){
            TYPE(COMMAND_BUFFER_INHERITANCE_INFO),
            .pNext =
               &(VkCommandBufferInheritanceRenderingInfo){
                  TYPE(COMMAND_BUFFER_INHERITANCE_RENDERING_INFO),
                  .pNext = &conditional, .rasterizationSamples = 1}},
   };
   VkCommandBuffer commands;

   assert_vk(vkAllocateCommandBuffers(rig->device, &allocation, &commands));
   assert_vk(vkBeginCommandBuffer(commands, &begin));
   return commands;
}

static void
runs_long_batches_at_both_levels(void **state)
{
   const struct vulkan_rig *rig = *state;
   VkCommandBuffer secondary = begin_secondary(rig, false);

   record_many_draws(rig, secondary);
   assert_vk(vkEndCommandBuffer(secondary));
   begin_rendering(rig, 0, VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT);
   vkCmdExecuteCommands(rig->commands, 2,
                        (VkCommandBuffer[]){secondary, secondary});
   vkCmdEndRendering(rig->commands);
   begin_rendering(rig, 0, 0);
   record_many_draws(rig, rig->commands);
   finish_rendering(rig);
   for (uint32_t i = 0; i < 3; i++)
      assert_row(rig, i, 2400, 0, 2400 * i);
}

static void
a_secondarys_condition_ends_with_it(void **state)
{
   const struct vulkan_rig *rig = *state;
   VkCommandBuffer both[] = {begin_secondary(rig, false),
                             begin_secondary(rig, true)};
   struct vulkan_rig first = *rig;

   first.commands = both[0];
   set_condition(&first, COUNT, false);
   end_condition(&first);
   bind(rig, both[1], 0);
   vkCmdDraw(both[1], 1, 1, 0, 0);
   assert_vk(vkEndCommandBuffer(both[0]));
   assert_vk(vkEndCommandBuffer(both[1]));

   begin_rendering(rig, 0, VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT);
   vkCmdExecuteCommands(rig->commands, 2, both);
   finish_rendering(rig);
   assert_row(rig, 0, 1);
}

static void
ignores_the_color_formats_of_a_pipeline_that_discards(void **state)
{
   const struct vulkan_rig *rig = *state;
   const struct variant variant = {.rendering.colorAttachmentCount = 3,
                                   .discards = true};

   begin_rendering(rig, 0, 0);
   bind(rig, rig->commands, 0);
   vkCmdDraw(rig->commands, 1, 1, 0, 0);
   vkCmdBindPipeline(rig->commands, VK_PIPELINE_BIND_POINT_GRAPHICS,
                     create_pipeline(rig, variant));
   vkCmdDraw(rig->commands, 1, 1, 0, 0);
   finish_rendering(rig);
   assert_row(rig, 0, 1);
}

static void
a_viewport_has_the_pixels_whose_centres_it_holds(void **state)
{
   const struct vulkan_rig *rig = *state;
   const VkViewport viewports[] = {
      {1.6f, 0, 2.8f, 1, 0, 1},
      {1.4f, 0.6f, 3.2f, -0.4f, 0, 1},
      {0, 0.6f, 8, 4, 0, 1},
   };

   begin_rendering(rig, 0, 0);
   bind(rig, rig->commands, 0);
   for (uint32_t i = 0; i < ARRAY_SIZE(viewports); i++) {
      vkCmdBindPipeline(
         rig->commands, VK_PIPELINE_BIND_POINT_GRAPHICS,
         create_pipeline(rig, (struct variant){.covered = &viewports[i]}));
      set_row(rig, rig->commands, i);
      vkCmdDraw(rig->commands, 3, 1, 0, 0);
   }
   finish_rendering(rig);
   assert_row(rig, 0, 2, 0, 0, 0, 0, 2 + 3);
   assert_row(rig, 1, 4, 0, 0, 0, 0, 1 + 2 + 3 + 4);
   assert_row(rig, 2, 0);
}

/* The line is at x = 2, so the widest ends at 6. */
static void
clamps_the_width_of_lines(void **state)
{
   const struct vulkan_rig *rig = *state;
   const VkViewport whole = {0, 0, 2 * VIEWPORTS, 1, 0, 1};
   const float widths[] = {8, 100, 1e6f};

   begin_rendering(rig, 0, 0);
   bind(rig, rig->commands, 0);
   for (uint32_t i = 0; i < ARRAY_SIZE(widths); i++) {
      const struct variant line = {.covered = &whole, .line_width = widths[i]};
      vkCmdBindPipeline(rig->commands, VK_PIPELINE_BIND_POINT_GRAPHICS,
                        create_pipeline(rig, line));
      set_row(rig, rig->commands, i);
      vkCmdDraw(rig->commands, 2, 1, 0, 0);
   }
   finish_rendering(rig);
   for (uint32_t i = 0; i < ARRAY_SIZE(widths); i++)
      assert_row(rig, i, 6, 0, 0, 0, 0, 1 + 2 + 3 + 4 + 5);
}

static void
keeps_dynamic_state_that_a_pipeline_lacks(void **state)
{
   const struct vulkan_rig *rig = *state;
   const struct variant variants[] = {{.discards = true},
                                      {.has_dynamic_scissors = true}};
   const VkRect2D scissors[VIEWPORTS] = {[1].extent = {2 * VIEWPORTS, 1}};

   begin_rendering(rig, 0, 0);
   bind(rig, rig->commands, 0);
   vkCmdSetScissor(rig->commands, 0, VIEWPORTS, scissors);
   for (unsigned i = 0; i < ARRAY_SIZE(variants); i++)
      vkCmdBindPipeline(rig->commands, VK_PIPELINE_BIND_POINT_GRAPHICS,
                        create_pipeline(rig, variants[i]));
   vkCmdDraw(rig->commands, VIEWPORTS, 1, 0, 0);
   finish_rendering(rig);
   assert_row(rig, 0, 1, 0, 0, 0, 1, 2);
}

static void
the_view_index_can_be_the_devices(void **state)
{
   const struct vulkan_rig *rig = *state;
   const struct variant variant = {
      .rendering.viewMask = 0x6,
      .flags = VK_PIPELINE_CREATE_VIEW_INDEX_FROM_DEVICE_INDEX_BIT,
   };

   begin_rendering(rig, 0x6, 0);
   bind(rig, rig->commands, 0x6);
   vkCmdDraw(rig->commands, 1, 1, 0, 0);
   vkCmdBindPipeline(rig->commands, VK_PIPELINE_BIND_POINT_GRAPHICS,
                     create_pipeline(rig, variant));
   set_row(rig, rig->commands, 1);
   vkCmdDraw(rig->commands, 1, 1, 0, 0);
   finish_rendering(rig);
   assert_row(rig, 0, 2, 0, 0, 1 + 2);
   assert_row(rig, 1, 2, 0, 0, 0);
}

static void
takes_null_for_state_that_is_all_dynamic(void **state)
{
   static const VkDynamicState dynamic[] = {
      VK_DYNAMIC_STATE_PRIMITIVE_TOPOLOGY,
      VK_DYNAMIC_STATE_PRIMITIVE_RESTART_ENABLE,
      VK_DYNAMIC_STATE_VIEWPORT_WITH_COUNT,
      VK_DYNAMIC_STATE_SCISSOR_WITH_COUNT,
      VK_DYNAMIC_STATE_DEPTH_CLAMP_ENABLE_EXT,
      VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE,
      VK_DYNAMIC_STATE_POLYGON_MODE_EXT,
      VK_DYNAMIC_STATE_CULL_MODE,
      VK_DYNAMIC_STATE_FRONT_FACE,
      VK_DYNAMIC_STATE_DEPTH_BIAS_ENABLE,
      VK_DYNAMIC_STATE_DEPTH_BIAS,
      VK_DYNAMIC_STATE_LINE_WIDTH,
   };
   const struct vulkan_rig *rig = *state;
   const VkGraphicsPipelineCreateInfo info = {
      TYPE(GRAPHICS_PIPELINE_CREATE_INFO),
      .stageCount = 2,
      .pStages =
         (VkPipelineShaderStageCreateInfo[]){
            rig_stage(rig, VK_SHADER_STAGE_FRAGMENT_BIT, tally_frag,
                      sizeof(tally_frag)),
            rig_stage(rig, VK_SHADER_STAGE_VERTEX_BIT, cover_vert,
                      sizeof(cover_vert))},
      .pVertexInputState = &(VkPipelineVertexInputStateCreateInfo){TYPE(
         PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO)},
      .pMultisampleState =
         &(VkPipelineMultisampleStateCreateInfo){
            TYPE(PIPELINE_MULTISAMPLE_STATE_CREATE_INFO),
            .rasterizationSamples = 1},
      .pDynamicState =
         &(VkPipelineDynamicStateCreateInfo){
            TYPE(PIPELINE_DYNAMIC_STATE_CREATE_INFO),
            .dynamicStateCount = ARRAY_SIZE(dynamic),
            .pDynamicStates = dynamic},
      .layout = rig->layout,
   };
   VkPipeline pipeline;

   assert_vk(vkCreateGraphicsPipelines(rig->device, VK_NULL_HANDLE, 1, &info,
                                       NULL, &pipeline));
   begin_rendering(rig, 0, 0);
   bind(rig, rig->commands, 0);
   vkCmdBindPipeline(rig->commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);

   /* The rest of the dynamic state is as the first pipeline left it. */
   vkCmdSetPrimitiveTopology(rig->commands,
                             VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST);
   vkCmdSetViewportWithCount(rig->commands, 1, &(VkViewport){2, 0, 3, 1, 0, 1});
   vkCmdSetScissorWithCount(rig->commands, 1, &(VkRect2D){.extent = {8, 1}});
   vkCmdDraw(rig->commands, 3, 1, 0, 0);
   finish_rendering(rig);
   assert_row(rig, 0, 3, 0, 0, 0, 0, 2 + 3 + 4);
}

/* Its one descriptor is partially bound, to a buffer whose memory is gone. */
static VkDescriptorSet
create_stale_set(const struct vulkan_rig *rig, VkDescriptorSetLayout *layout)
{
   const VkDescriptorPoolSize size = {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 1};
   const VkDescriptorSetLayoutBindingFlagsCreateInfo flags = {
      TYPE(DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO),
      .bindingCount = 1,
      .pBindingFlags = &(VkFlags){VK_DESCRIPTOR_BINDING_PARTIALLY_BOUND_BIT},
   };
   const VkDescriptorSetLayoutCreateInfo layout_info = {
      TYPE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO),
      .pNext = &flags,
      .bindingCount = 1,
      .pBindings =
         &(VkDescriptorSetLayoutBinding){0, size.type, 1, RIG_STAGES, NULL},
   };
   const VkDescriptorPoolCreateInfo pool = {TYPE(DESCRIPTOR_POOL_CREATE_INFO),
                                            .maxSets = 1, .poolSizeCount = 1,
                                            .pPoolSizes = &size};
   const VkBufferCreateInfo buffer = {TYPE(BUFFER_CREATE_INFO), .size = 64,
                                      .usage =
                                         VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT};
   VkDescriptorSetAllocateInfo allocation = {TYPE(DESCRIPTOR_SET_ALLOCATE_INFO),
                                             .descriptorSetCount = 1,
                                             .pSetLayouts = layout};
   VkDescriptorBufferInfo range = {.range = VK_WHOLE_SIZE};
   VkWriteDescriptorSet write = {
      TYPE(WRITE_DESCRIPTOR_SET), .descriptorCount = 1,
      .descriptorType = size.type, .pBufferInfo = &range};
   VkDeviceMemory memory = rig_allocate(rig, (VkMemoryRequirements){64, 64, 1});

   assert_vk(
      vkCreateDescriptorSetLayout(rig->device, &layout_info, NULL, layout));
   assert_vk(vkCreateDescriptorPool(rig->device, &pool, NULL,
                                    &allocation.descriptorPool));
   assert_vk(vkAllocateDescriptorSets(rig->device, &allocation, &write.dstSet));
   assert_vk(vkCreateBuffer(rig->device, &buffer, NULL, &range.buffer));
   assert_vk(vkBindBufferMemory(rig->device, range.buffer, memory, 0));
   vkUpdateDescriptorSets(rig->device, 1, &write, 0, NULL);
   vkDestroyBuffer(rig->device, range.buffer, NULL);
   vkFreeMemory(rig->device, memory, NULL);
   return write.dstSet;
}

static void
leaves_an_unused_partial_binding_unread(void **state)
{
   struct vulkan_rig *rig = *state;
   VkDescriptorSetLayout layouts[2] = {rig->set_layout};
   const VkDescriptorSet sets[] = {rig->set,
                                   create_stale_set(rig, &layouts[1])};
   const VkPipelineLayoutCreateInfo layout = {
      TYPE(PIPELINE_LAYOUT_CREATE_INFO),
      .setLayoutCount = 2,
      .pSetLayouts = layouts,
      .pushConstantRangeCount = 1,
      .pPushConstantRanges = &(VkPushConstantRange){RIG_STAGES, 0, 4},
   };

   assert_vk(vkCreatePipelineLayout(rig->device, &layout, NULL, &rig->layout));
   begin_rendering(rig, 0, 0);
   vkCmdBindPipeline(
      rig->commands, VK_PIPELINE_BIND_POINT_GRAPHICS,
      create_pipeline(rig, (struct variant){.reads_optional = true}));
   vkCmdBindDescriptorSets(rig->commands, VK_PIPELINE_BIND_POINT_GRAPHICS,
                           rig->layout, 0, 2, sets, 0, NULL);
   set_row(rig, rig->commands, 0);
   vkCmdDraw(rig->commands, 1, 1, 0, 0);
   finish_rendering(rig);
   assert_row(rig, 0, 1);
}

static void
waits_for_the_host_to_write_a_dispatch(void **state)
{
   const struct vulkan_rig *rig = *state;
   const VkMemoryBarrier barrier = {
      TYPE(MEMORY_BARRIER),
      .srcAccessMask = VK_ACCESS_HOST_WRITE_BIT,
      .dstAccessMask = VK_ACCESS_INDIRECT_COMMAND_READ_BIT,
   };
   const VkSubmitInfo submit = {TYPE(SUBMIT_INFO), .commandBufferCount = 1,
                                .pCommandBuffers = &rig->commands};
   VkEvent written, done;

   assert_vk(vkCreateEvent(rig->device,
                           &(VkEventCreateInfo){TYPE(EVENT_CREATE_INFO)}, NULL,
                           &written));
   assert_vk(vkCreateEvent(
      rig->device, &(VkEventCreateInfo){TYPE(EVENT_CREATE_INFO)}, NULL, &done));
   vkCmdWaitEvents(rig->commands, 1, &written, VK_PIPELINE_STAGE_HOST_BIT,
                   VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT, 1, &barrier, 0, NULL, 0,
                   NULL);
   rig_bind_compute(rig, tally_comp, sizeof(tally_comp), 0);
   vkCmdDispatchIndirect(rig->commands, rig->buffer, PARAMETERS);
   vkCmdSetEvent(rig->commands, done, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT);
   assert_vk(vkEndCommandBuffer(rig->commands));
   assert_vk(vkQueueSubmit(rig->queue, 1, &submit, VK_NULL_HANDLE));

   assert_int_equal(vkGetEventStatus(rig->device, done), VK_EVENT_RESET);
   memcpy(rig->words + PARAMETERS / 4, (uint32_t[]){2, 3, 5}, 12);
   assert_vk(vkSetEvent(rig->device, written));
   assert_vk(vkQueueWaitIdle(rig->queue));
   assert_int_equal(vkGetEventStatus(rig->device, done), VK_EVENT_SET);
   assert_row(rig, 0, 30, 2, 3, 5);
}

static void
numbers_workgroups_from_their_base(void **state)
{
   const struct vulkan_rig *rig = *state;

   rig_bind_compute_pipeline(rig, groups_comp, sizeof(groups_comp),
                             VK_PIPELINE_CREATE_DISPATCH_BASE_BIT);
   vkCmdDispatchBase(rig->commands, 10, 20, 30, 1, 2, 3);
   rig_submit(rig);
   assert_vk(vkQueueWaitIdle(rig->queue));
   assert_row(rig, 0, 10, 21, 32, 21, 65, 32);
}

/* Returns the rig with a layout whose constant only that stage has. */
static struct vulkan_rig
set_row_of_stage(struct vulkan_rig rig, VkShaderStageFlags stage, uint32_t row)
{
   const VkPipelineLayoutCreateInfo info = {
      TYPE(PIPELINE_LAYOUT_CREATE_INFO),
      .setLayoutCount = 1,
      .pSetLayouts = &rig.set_layout,
      .pushConstantRangeCount = 1,
      .pPushConstantRanges = &(VkPushConstantRange){stage, 0, 4},
   };

   assert_vk(vkCreatePipelineLayout(rig.device, &info, NULL, &rig.layout));
   vkCmdPushConstants(rig.commands, rig.layout, stage, 0, 4, &row);
   return rig;
}

static void
each_bind_point_keeps_its_push_constants(void **state)
{
   const struct vulkan_rig *rig = *state;
   struct vulkan_rig compute =
      set_row_of_stage(*rig, VK_SHADER_STAGE_COMPUTE_BIT, 1);
   struct vulkan_rig graphics =
      set_row_of_stage(*rig, VK_SHADER_STAGE_FRAGMENT_BIT, 2);

   rig_bind_compute_pipeline(&compute, tally_comp, sizeof(tally_comp), 0);
   vkCmdDispatch(rig->commands, 1, 2, 3);
   set_row_of_stage(*rig, VK_SHADER_STAGE_COMPUTE_BIT, 3);

   begin_rendering(rig, 0, 0);
   vkCmdBindPipeline(rig->commands, VK_PIPELINE_BIND_POINT_GRAPHICS,
                     create_pipeline(&graphics, (struct variant){0}));
   vkCmdBindDescriptorSets(rig->commands, VK_PIPELINE_BIND_POINT_GRAPHICS,
                           graphics.layout, 0, 1, &rig->set, 0, NULL);
   vkCmdDraw(rig->commands, 1, 1, 0, 0);
   finish_rendering(rig);
   assert_row(rig, 1, 6, 1, 2, 3);
   assert_row(rig, 2, 1);
}

/* Returns a render pass without attachments. */
static VkRenderPass
begin_render_pass(const struct vulkan_rig *rig, const void *chain)
{
   const VkRenderPassCreateInfo pass = {
      TYPE(RENDER_PASS_CREATE_INFO), .subpassCount = 1,
      .pSubpasses = &(VkSubpassDescription){0}};
   VkFramebufferCreateInfo framebuffer = {TYPE(FRAMEBUFFER_CREATE_INFO),
                                          .width = 2 * VIEWPORTS, .height = 1,
                                          .layers = 1};
   VkRenderPassBeginInfo begin = {TYPE(RENDER_PASS_BEGIN_INFO), .pNext = chain};

   assert_vk(vkCreateRenderPass(rig->device, &pass, NULL, &begin.renderPass));
   framebuffer.renderPass = begin.renderPass;
   assert_vk(
      vkCreateFramebuffer(rig->device, &framebuffer, NULL, &begin.framebuffer));
   vkCmdBeginRenderPass(rig->commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
   return begin.renderPass;
}

static void
a_device_groups_render_area_replaces_the_plain_one(void **state)
{
   const struct vulkan_rig *rig = *state;
   const VkDeviceGroupRenderPassBeginInfo group = {
      TYPE(DEVICE_GROUP_RENDER_PASS_BEGIN_INFO),
      .deviceMask = 1,
      .deviceRenderAreaCount = 1,
      .pDeviceRenderAreas = &(VkRect2D){.extent = {2 * VIEWPORTS, 1}},
   };
   const VkRenderingInfo rendering = {TYPE(RENDERING_INFO), .pNext = &group,
                                      .layerCount = 1};

   bind(rig, rig->commands, 0);
   const struct variant variant = {.pass = begin_render_pass(rig, &group)};
   vkCmdBindPipeline(rig->commands, VK_PIPELINE_BIND_POINT_GRAPHICS,
                     create_pipeline(rig, variant));
   vkCmdDraw(rig->commands, VIEWPORTS, 1, 0, 0);
   vkCmdEndRenderPass(rig->commands);

   vkCmdBeginRendering(rig->commands, &rendering);
   bind(rig, rig->commands, 0);
   set_row(rig, rig->commands, 1);
   vkCmdDraw(rig->commands, VIEWPORTS, 1, 0, 0);
   finish_rendering(rig);
   for (uint32_t row = 0; row < 2; row++)
      assert_row(rig, row, VIEWPORTS, 0, 0, 0, 1 + 2 + 3, 2 + 4 + 6);
}

#define TEST(test)                                                             \
   cmocka_unit_test_setup_teardown(test, vulkan_rig_create, vulkan_rig_destroy)

int
main(void)
{
   const struct CMUnitTest tests[] = {
      TEST(repeats_a_draw_for_each_view),
      TEST(reads_draws_and_their_count),
      TEST(obeys_conditions),
      TEST(numbers_workgroups_from_their_base),
      TEST(each_bind_point_keeps_its_push_constants),
      TEST(a_device_groups_render_area_replaces_the_plain_one),
      TEST(runs_long_batches_at_both_levels),
      TEST(a_secondarys_condition_ends_with_it),
      TEST(keeps_dynamic_state_that_a_pipeline_lacks),
      TEST(the_view_index_can_be_the_devices),
      TEST(takes_null_for_state_that_is_all_dynamic),
      TEST(leaves_an_unused_partial_binding_unread),
      TEST(ignores_the_color_formats_of_a_pipeline_that_discards),
      TEST(a_viewport_has_the_pixels_whose_centres_it_holds),
      TEST(clamps_the_width_of_lines),
      TEST(waits_for_the_host_to_write_a_dispatch),
   };
   cmocka_set_message_output(CM_OUTPUT_TAP);
   return cmocka_run_group_tests(tests, NULL, NULL);
}
