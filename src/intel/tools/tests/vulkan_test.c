/* A Vulkan program for `tarn run`, which checks what the simulated GPU computes
 * and draws. Its arguments are the platform that it should find, and a test to
 * leave out.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "intel/tools/tests/vulkan_rig.h"

#include "patch_tesc.h"
#include "patch_tese.h"
#include "quarters_geom.h"
#include "stray_comp.h"
#include "sums_comp.h"
#include "triangle_frag.h"
#include "triangle_vert.h"

#define GROUP_SIZE 100
#define GROUPS 7
#define FACTOR 3
#define INDIRECT_WORD 64

#define LINE_BYTES 1024

#define SIZE RIG_CORNER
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

   rig_bind_compute(rig, sums_comp, sizeof(sums_comp), FACTOR);
   vkCmdDispatch(rig->commands, GROUPS, 1, 1);
   run_and_check_sums(rig);
}

static void
computes_indirectly(void **state)
{
   const struct vulkan_rig *rig = *state;
   const uint32_t groups[] = {GROUPS, 1, 1};

   memcpy(rig->words + INDIRECT_WORD, groups, sizeof(groups));
   rig_bind_compute(rig, sums_comp, sizeof(sums_comp), FACTOR);
   vkCmdDispatchIndirect(rig->commands, rig->buffer, 4 * INDIRECT_WORD);
   run_and_check_sums(rig);
}

/* Leaves the first line of standard error in `line`. */
static void
submit_and_lose_the_device(const struct vulkan_rig *rig, char line[LINE_BYTES])
{
   FILE *log = tmpfile();
   int real_stderr = dup(STDERR_FILENO);
   VkEventCreateInfo info = {.sType = VK_STRUCTURE_TYPE_EVENT_CREATE_INFO};
   VkEvent never_set;

   assert_vk(vkCreateEvent(rig->device, &info, NULL, &never_set));
   dup2(fileno(log), STDERR_FILENO);
   rig_submit(rig);
   VkResult result = vkQueueWaitIdle(rig->queue);
   dup2(real_stderr, STDERR_FILENO);
   close(real_stderr);

   assert_int_equal(result, VK_ERROR_DEVICE_LOST);
   assert_int_equal(vkGetEventStatus(rig->device, never_set), result);
   rewind(log);
   assert_non_null(fgets(line, LINE_BYTES, log));
   fclose(log);
}

static void
loses_the_device_at_a_fault(void **state)
{
   const struct vulkan_rig *rig = *state;
   char line[LINE_BYTES];

   rig_bind_compute(rig, stray_comp, sizeof(stray_comp), 0);
   vkCmdDispatch(rig->commands, 1, 1, 1);
   submit_and_lose_the_device(rig, line);
   assert_non_null(strstr(line, "tarn: GPU fault: GPGPU_WALKER at offset 0x"));
   assert_non_null(strstr(line, "0x123400001000"));
   assert_non_null(strstr(line, "send"));
}

static void
waits_for_an_event_from_the_host(void **state)
{
   const struct vulkan_rig *rig = *state;
   VkEventCreateInfo info = {.sType = VK_STRUCTURE_TYPE_EVENT_CREATE_INFO};
   VkEvent event;

   assert_vk(vkCreateEvent(rig->device, &info, NULL, &event));
   vkCmdWaitEvents(rig->commands, 1, &event, VK_PIPELINE_STAGE_HOST_BIT,
                   VK_PIPELINE_STAGE_TRANSFER_BIT, 0, NULL, 0, NULL, 0, NULL);
   vkCmdFillBuffer(rig->commands, rig->buffer, 0, 4, 77);
   rig_submit(rig);
   assert_int_equal(rig->words[0], 0);

   assert_vk(vkSetEvent(rig->device, event));
   assert_vk(vkQueueWaitIdle(rig->queue));
   assert_int_equal(rig->words[0], 77);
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
   const VkPipelineShaderStageCreateInfo stages[] = {
      rig_stage(rig, VK_SHADER_STAGE_VERTEX_BIT, triangle_vert,
                sizeof(triangle_vert)),
      rig_stage(rig, VK_SHADER_STAGE_FRAGMENT_BIT, triangle_frag,
                sizeof(triangle_frag)),
   };

   rig_draw(rig, stages, SIZE, 3);
   rig_submit(rig);
   assert_vk(vkQueueWaitIdle(rig->queue));

   for (unsigned i = 0; i < SIZE * SIZE; i++)
      check_pixel(rig->words[i], i % SIZE, i / SIZE);
}

static VkQueryPool
begin_stage_statistics(const struct vulkan_rig *rig)
{
   VkQueryPoolCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
      .queryType = VK_QUERY_TYPE_PIPELINE_STATISTICS,
      .queryCount = 1,
      .pipelineStatistics =
         VK_QUERY_PIPELINE_STATISTIC_GEOMETRY_SHADER_INVOCATIONS_BIT |
         VK_QUERY_PIPELINE_STATISTIC_GEOMETRY_SHADER_PRIMITIVES_BIT |
         VK_QUERY_PIPELINE_STATISTIC_TESSELLATION_CONTROL_SHADER_PATCHES_BIT |
         VK_QUERY_PIPELINE_STATISTIC_TESSELLATION_EVALUATION_SHADER_INVOCATIONS_BIT,
   };
   VkQueryPool pool;

   assert_vk(vkCreateQueryPool(rig->device, &info, NULL, &pool));
   vkCmdResetQueryPool(rig->commands, pool, 0, 1);
   vkCmdBeginQuery(rig->commands, pool, 0, 0);
   return pool;
}

/* The same triangle, cut into 13 with 12 corners, and each of those into 4. */
static void
draws_through_every_stage(void **state)
{
   const struct vulkan_rig *rig = *state;
   const VkPipelineShaderStageCreateInfo stages[] = {
      rig_stage(rig, VK_SHADER_STAGE_VERTEX_BIT, triangle_vert,
                sizeof(triangle_vert)),
      rig_stage(rig, VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT, patch_tesc,
                sizeof(patch_tesc)),
      rig_stage(rig, VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT, patch_tese,
                sizeof(patch_tese)),
      rig_stage(rig, VK_SHADER_STAGE_GEOMETRY_BIT, quarters_geom,
                sizeof(quarters_geom)),
      rig_stage(rig, VK_SHADER_STAGE_FRAGMENT_BIT, triangle_frag,
                sizeof(triangle_frag)),
   };
   const uint32_t expected[] = {2 * 13, 4 * 13, 1, 12};
   uint32_t counts[ARRAY_SIZE(expected)];
   VkQueryPool pool = begin_stage_statistics(rig);

   rig_draw_stages(rig, stages, ARRAY_SIZE(stages), SIZE, 3);
   vkCmdEndQuery(rig->commands, pool, 0);
   rig_submit(rig);
   assert_vk(vkQueueWaitIdle(rig->queue));

   for (unsigned i = 0; i < SIZE * SIZE; i++)
      check_pixel(rig->words[i], i % SIZE, i / SIZE);
   assert_vk(vkGetQueryPoolResults(rig->device, pool, 0, 1, sizeof(counts),
                                   counts, sizeof(counts), 0));
   assert_memory_equal(counts, expected, sizeof(counts));
}

static void
notices_a_missing_barrier(void **state)
{
   const struct vulkan_rig *rig = *state;
   char line[LINE_BYTES];

   vkCmdFillBuffer(rig->commands, rig->buffer, 0, 64, 77);
   vkCmdCopyBuffer(rig->commands, rig->buffer, rig->buffer, 1,
                   &(VkBufferCopy){.dstOffset = 1024, .size = 64});
   submit_and_lose_the_device(rig, line);
   assert_non_null(strstr(line, "tarn: GPU fault: 3DPRIMITIVE at offset 0x"));
   assert_non_null(strstr(line, " first, at offset "));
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
      VULKAN_TEST(waits_for_an_event_from_the_host),
      VULKAN_TEST(draws),
      VULKAN_TEST(draws_through_every_stage),
      VULKAN_TEST(notices_a_missing_barrier),
   };

   platform = argc > 1 ? argv[1] : "tgl";
   if (argc > 2)
      cmocka_set_skip_filter(argv[2]);
   cmocka_set_message_output(CM_OUTPUT_TAP);
   return cmocka_run_group_tests(tests, NULL, NULL);
}
