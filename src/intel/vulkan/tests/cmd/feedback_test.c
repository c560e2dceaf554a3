/* Transform feedback's counters. Each point captures its own number. */
#include "intel/tools/tests/vulkan_rig.h"

#include "numbers_vert.h"

#define TYPE(name) .sType = VK_STRUCTURE_TYPE_##name
#define EXTENSION(rig, name)                                                   \
   ((PFN_##name)vkGetDeviceProcAddr((rig)->device, #name))

#define COUNTER 4096
#define BUFFER 1

#define assert_captured(rig, ...)                                              \
   assert_memory_equal((rig)->words, ((uint32_t[]){__VA_ARGS__}),              \
                       sizeof((uint32_t[]){__VA_ARGS__}))

static void
bind(const struct vulkan_rig *rig, VkDeviceSize size)
{
   const VkPipelineShaderStageCreateInfo stage = rig_stage(
      rig, VK_SHADER_STAGE_VERTEX_BIT, numbers_vert, sizeof(numbers_vert));
   const VkGraphicsPipelineCreateInfo info = {
      TYPE(GRAPHICS_PIPELINE_CREATE_INFO),
      .stageCount = 1,
      .pStages = &stage,
      .pVertexInputState = &(VkPipelineVertexInputStateCreateInfo){TYPE(
         PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO)},
      .pInputAssemblyState = &(VkPipelineInputAssemblyStateCreateInfo){TYPE(
         PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO)},
      .pRasterizationState =
         &(VkPipelineRasterizationStateCreateInfo){
            TYPE(PIPELINE_RASTERIZATION_STATE_CREATE_INFO),
            .rasterizerDiscardEnable = true, .lineWidth = 1},
      .layout = rig->layout,
   };
   VkPipeline pipeline;

   assert_vk(vkCreateGraphicsPipelines(rig->device, VK_NULL_HANDLE, 1, &info,
                                       NULL, &pipeline));
   vkCmdBindPipeline(rig->commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
   EXTENSION(rig, vkCmdBindTransformFeedbackBuffersEXT)
   (rig->commands, BUFFER, 1, &rig->buffer, &(VkDeviceSize){0}, &size);
}

static void
begin_capture(const struct vulkan_rig *rig, bool resumes)
{
   const VkRenderingInfo info = {TYPE(RENDERING_INFO),
                                 .renderArea.extent = {1, 1}, .layerCount = 1};

   rig_barrier(rig);
   vkCmdBeginRendering(rig->commands, &info);
   vkCmdDraw(rig->commands, 1, 1, 99, 0); /* Must not be captured. */
   EXTENSION(rig, vkCmdBeginTransformFeedbackEXT)
   (rig->commands, BUFFER, resumes, &rig->buffer, &(VkDeviceSize){COUNTER});
}

static void
end_capture(const struct vulkan_rig *rig)
{
   EXTENSION(rig, vkCmdEndTransformFeedbackEXT)
   (rig->commands, BUFFER, 1, &rig->buffer, &(VkDeviceSize){COUNTER});
   vkCmdEndRendering(rig->commands);
}

static void
finish(const struct vulkan_rig *rig)
{
   rig_submit(rig);
   assert_vk(vkQueueWaitIdle(rig->queue));
}

static void
resumes_until_the_buffer_is_full(void **state)
{
   const struct vulkan_rig *rig = *state;

   bind(rig, 5 * sizeof(uint32_t) + 2);
   for (uint32_t i = 0; i < 2; i++) {
      begin_capture(rig, i);
      vkCmdDraw(rig->commands, 3, 1, 10 * i + 1, 0);
      end_capture(rig);
   }
   finish(rig);
   assert_captured(rig, 1, 2, 3, 11, 12, 0);
   assert_int_equal(rig->words[COUNTER / 4], 20);
}

static void
draws_as_many_vertices_as_the_bytes_hold(void **state)
{
   static const struct {
      uint32_t bytes, skipped, stride;
   } draws[] = {{47, 12, 12},
                {2048, 0, 2048},
                {8, 16, 4},
                {UINT32_MAX, UINT32_MAX - 3, 1}};
   const struct vulkan_rig *rig = *state;

   bind(rig, COUNTER);
   begin_capture(rig, false);
   for (uint32_t i = 0; i < sizeof(draws) / sizeof(*draws); i++) {
      uint32_t place = COUNTER + 4 * (i + 1);
      rig->words[place / 4] = draws[i].bytes;
      EXTENSION(rig, vkCmdDrawIndirectByteCountEXT)
      (rig->commands, 1, i + 1, rig->buffer, place, draws[i].skipped,
       draws[i].stride);
   }
   end_capture(rig);
   finish(rig);
   assert_captured(rig, 100, 101, 200, 400, 401, 402, 0);
}

#define TEST(test)                                                             \
   cmocka_unit_test_setup_teardown(test, vulkan_rig_create, vulkan_rig_destroy)

int
main(void)
{
   const struct CMUnitTest tests[] = {
      TEST(resumes_until_the_buffer_is_full),
      TEST(draws_as_many_vertices_as_the_bytes_hold),
   };
   cmocka_set_message_output(CM_OUTPUT_TAP);
   return cmocka_run_group_tests(tests, NULL, NULL);
}
