/* A Vulkan program for `tarn run`, which checks what the simulated GPU computes
 * and draws. Its argument is the platform that it should find.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "intel/tools/tests/vulkan_rig.h"

#include "stray_comp.h"
#include "sums_comp.h"
#include "triangle_frag.h"
#include "triangle_vert.h"

#define GROUP_SIZE 100
#define GROUPS 7
#define FACTOR 3
#define INDIRECT_WORD 64

#define SIZE 32
#define FORMAT VK_FORMAT_R8G8B8A8_UNORM
#define BLUE 0xffff0000u

static const char *platform;

static void
finds_the_platform(void **state)
{
   const struct vulkan_rig *rig = *state;
   VkPhysicalDeviceProperties properties;

   vkGetPhysicalDeviceProperties(rig->gpu, &properties);
   assert_int_equal(properties.vendorID, 0x8086);
   assert_int_equal(properties.deviceID,
                    strcmp(platform, "skl") ? 0x9a49 : 0x1912);
}

static void
bind_compute(const struct vulkan_rig *rig, const uint32_t *code, size_t size)
{
   VkComputePipelineCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .stage = rig_stage(rig, VK_SHADER_STAGE_COMPUTE_BIT, code, size),
      .layout = rig->layout,
   };
   VkPipeline pipeline;

   assert_vk(vkCreateComputePipelines(rig->device, VK_NULL_HANDLE, 1, &info,
                                      NULL, &pipeline));
   vkCmdBindPipeline(rig->commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
   vkCmdBindDescriptorSets(rig->commands, VK_PIPELINE_BIND_POINT_COMPUTE,
                           rig->layout, 0, 1, &rig->set, 0, NULL);
   vkCmdPushConstants(rig->commands, rig->layout, VK_SHADER_STAGE_COMPUTE_BIT,
                      0, 4, &(uint32_t){FACTOR});
}

static void
run_and_check_sums(const struct vulkan_rig *rig)
{
   rig_submit(rig);
   assert_vk(vkQueueWaitIdle(rig->queue));

   assert_int_equal(rig->words[0], GROUPS * GROUP_SIZE);
   for (uint32_t group = 0; group < GROUPS; group++) {
      uint32_t first = group * GROUP_SIZE, last = first + GROUP_SIZE - 1;
      assert_int_equal(rig->words[1 + group],
                       FACTOR * (first + last) * GROUP_SIZE / 2);
   }
   assert_int_equal(rig->words[1 + GROUPS], 0);
}

static void
computes(void **state)
{
   const struct vulkan_rig *rig = *state;

   bind_compute(rig, sums_comp, sizeof(sums_comp));
   vkCmdDispatch(rig->commands, GROUPS, 1, 1);
   run_and_check_sums(rig);
}

static void
computes_indirectly(void **state)
{
   const struct vulkan_rig *rig = *state;
   const uint32_t groups[] = {GROUPS, 1, 1};

   memcpy(rig->words + INDIRECT_WORD, groups, sizeof(groups));
   bind_compute(rig, sums_comp, sizeof(sums_comp));
   vkCmdDispatchIndirect(rig->commands, rig->buffer, 4 * INDIRECT_WORD);
   run_and_check_sums(rig);
}

static void
loses_the_device_at_a_fault(void **state)
{
   const struct vulkan_rig *rig = *state;
   FILE *log = tmpfile();
   int real_stderr = dup(STDERR_FILENO);
   char line[1024] = "";

   bind_compute(rig, stray_comp, sizeof(stray_comp));
   vkCmdDispatch(rig->commands, 1, 1, 1);
   dup2(fileno(log), STDERR_FILENO);
   rig_submit(rig);
   VkResult result = vkQueueWaitIdle(rig->queue);
   dup2(real_stderr, STDERR_FILENO);
   close(real_stderr);

   rewind(log);
   assert_non_null(fgets(line, sizeof(line), log));
   fclose(log);
   assert_int_equal(result, VK_ERROR_DEVICE_LOST);
   assert_non_null(strstr(line, "tarn: GPU fault: GPGPU_WALKER at offset 0x"));
   assert_non_null(strstr(line, "0x123400001000"));
   assert_non_null(strstr(line, "send"));
}

static VkPipeline
create_triangle_pipeline(const struct vulkan_rig *rig)
{
   VkPipelineShaderStageCreateInfo stages[] = {
      rig_stage(rig, VK_SHADER_STAGE_VERTEX_BIT, triangle_vert,
                sizeof(triangle_vert)),
      rig_stage(rig, VK_SHADER_STAGE_FRAGMENT_BIT, triangle_frag,
                sizeof(triangle_frag)),
   };
   VkGraphicsPipelineCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
      .pNext =
         &(VkPipelineRenderingCreateInfo){
            .sType = VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
            .colorAttachmentCount = 1,
            .pColorAttachmentFormats = &(VkFormat){FORMAT}},
      .stageCount = ARRAY_SIZE(stages),
      .pStages = stages,
      .pVertexInputState =
         &(VkPipelineVertexInputStateCreateInfo){
            .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO},
      .pInputAssemblyState =
         &(VkPipelineInputAssemblyStateCreateInfo){
            .sType =
               VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
            .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST},
      .pViewportState =
         &(VkPipelineViewportStateCreateInfo){
            .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
            .viewportCount = 1,
            .pViewports = &(VkViewport){0, 0, SIZE, SIZE, 0, 1},
            .scissorCount = 1,
            .pScissors = &(VkRect2D){.extent = {SIZE, SIZE}}},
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
create_target(const struct vulkan_rig *rig, VkImage *image)
{
   VkImageCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
      .imageType = VK_IMAGE_TYPE_2D,
      .format = FORMAT,
      .extent = {SIZE, SIZE, 1},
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

static bool
is_near(unsigned channel, unsigned coordinate)
{
   return fabs(channel - 255 * (coordinate + 0.5) / SIZE) < 0.6;
}

/* The diagonal's own pixels lie on a right edge, and so are outside. */
static void
check_pixel(uint32_t pixel, unsigned x, unsigned y)
{
   if (x + y >= SIZE - 1) {
      assert_int_equal(pixel, BLUE);
      return;
   }
   assert_int_equal(pixel >> 16, 0xff00);
   assert_true(is_near(pixel & 0xff, x));
   assert_true(is_near(pixel >> 8 & 0xff, y));
}

static void
draws(void **state)
{
   const struct vulkan_rig *rig = *state;
   VkImage image;
   VkRenderingAttachmentInfo target = {
      .sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
      .imageView = create_target(rig, &image),
      .imageLayout = VK_IMAGE_LAYOUT_GENERAL,
      .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
      .clearValue.color.float32 = {0, 0, 1, 1},
   };
   VkRenderingInfo rendering = {
      .sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
      .renderArea.extent = {SIZE, SIZE},
      .layerCount = 1,
      .colorAttachmentCount = 1,
      .pColorAttachments = &target,
   };
   VkBufferImageCopy copy = {
      .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
      .imageExtent = {SIZE, SIZE, 1},
   };

   vkCmdBeginRendering(rig->commands, &rendering);
   vkCmdBindPipeline(rig->commands, VK_PIPELINE_BIND_POINT_GRAPHICS,
                     create_triangle_pipeline(rig));
   vkCmdDraw(rig->commands, 3, 1, 0, 0);
   vkCmdEndRendering(rig->commands);
   rig_barrier(rig);
   vkCmdCopyImageToBuffer(rig->commands, image, VK_IMAGE_LAYOUT_GENERAL,
                          rig->buffer, 1, &copy);
   rig_submit(rig);
   assert_vk(vkQueueWaitIdle(rig->queue));

   for (unsigned i = 0; i < SIZE * SIZE; i++)
      check_pixel(rig->words[i], i % SIZE, i / SIZE);
}

#define VULKAN_TEST(test)                                                      \
   cmocka_unit_test_setup_teardown(test, vulkan_rig_create, vulkan_rig_destroy)

int
main(int argc, char **argv)
{
   const struct CMUnitTest tests[] = {
      VULKAN_TEST(finds_the_platform),
      VULKAN_TEST(computes),
      VULKAN_TEST(computes_indirectly),
      VULKAN_TEST(loses_the_device_at_a_fault),
      VULKAN_TEST(draws),
   };

   platform = argc > 1 ? argv[1] : "tgl";
   cmocka_set_message_output(CM_OUTPUT_TAP);
   return cmocka_run_group_tests(tests, NULL, NULL);
}
