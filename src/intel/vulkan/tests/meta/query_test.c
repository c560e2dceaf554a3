/* Queries, read by the host and by the command streamer with every flag. */
#include "intel/vulkan/tests/meta/model_image.h"

#include "sums_comp.h"
#include "triangle_frag.h"
#include "triangle_vert.h"

#define QUERIES 3
#define STRIDE 64
#define UNWRITTEN 0xa5

/* The triangle covers the pixels above a diagonal, and none of those on it. */
#define SIZE 32
#define COVERED (SIZE * (SIZE - 1) / 2)

static VkQueryPool
create_pool(const struct vulkan_rig *rig, VkQueryType type,
            VkQueryPipelineStatisticFlags statistics)
{
   const VkQueryPoolCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
      .queryType = type,
      .queryCount = QUERIES,
      .pipelineStatistics = statistics,
   };
   VkQueryPool pool;

   assert_vk(vkCreateQueryPool(rig->device, &info, NULL, &pool));
   vkCmdResetQueryPool(rig->commands, pool, 0, QUERIES);
   return pool;
}

static void
draw(const struct vulkan_rig *rig)
{
   const VkPipelineShaderStageCreateInfo stages[] = {
      rig_stage(rig, VK_SHADER_STAGE_VERTEX_BIT, triangle_vert,
                sizeof(triangle_vert)),
      rig_stage(rig, VK_SHADER_STAGE_FRAGMENT_BIT, triangle_frag,
                sizeof(triangle_frag)),
   };
   rig_draw(rig, stages, SIZE, 3);
   rig_barrier(rig);
}

/* `values` is NULL if the query is not available. */
static void
check_flags(const struct vulkan_rig *rig, VkQueryPool pool, uint32_t query,
            const uint64_t *values, size_t count, VkQueryResultFlags flags)
{
   size_t bytes = flags & VK_QUERY_RESULT_64_BIT ? 8 : 4;
   uint8_t expected[STRIDE], read[STRIDE];

   memset(expected, UNWRITTEN, STRIDE);
   memset(read, UNWRITTEN, STRIDE);
   memset(rig->words, UNWRITTEN, STRIDE);
   for (size_t i = 0; i < count; i++) {
      if (values || flags & VK_QUERY_RESULT_PARTIAL_BIT)
         memcpy(expected + i * bytes, &(uint64_t){values ? values[i] : 0},
                bytes);
   }
   if (flags & VK_QUERY_RESULT_WITH_AVAILABILITY_BIT)
      memcpy(expected + count * bytes, &(uint64_t){values != NULL}, bytes);

   vkCmdCopyQueryPoolResults(rig->commands, pool, query, 1, rig->buffer, 0,
                             STRIDE, flags);
   model_flush(rig);
   assert_memory_equal(rig->words, expected, STRIDE);
   assert_int_equal(vkGetQueryPoolResults(rig->device, pool, query, 1, STRIDE,
                                          read, STRIDE, flags),
                    values ? VK_SUCCESS : VK_NOT_READY);
   assert_memory_equal(read, expected, STRIDE);
}

static void
check_query(const struct vulkan_rig *rig, VkQueryPool pool, uint32_t query,
            const uint64_t *values, size_t count)
{
   model_flush(rig);
   for (VkQueryResultFlags flags = 0; flags < 16; flags++) {
      if (values || !(flags & VK_QUERY_RESULT_WAIT_BIT))
         check_flags(rig, pool, query, values, count, flags);
   }
}

/* Each draw begins with a clear, which must not count. */
static void
counts_samples(void **state)
{
   const struct vulkan_rig *rig = *state;
   VkQueryPool pool = create_pool(rig, VK_QUERY_TYPE_OCCLUSION, 0);

   for (uint32_t query = 0; query < 2; query++) {
      vkCmdBeginQuery(rig->commands, pool, query, VK_QUERY_CONTROL_PRECISE_BIT);
      for (uint32_t i = 0; i <= query; i++)
         draw(rig);
      vkCmdEndQuery(rig->commands, pool, query);
   }
   check_query(rig, pool, 0, &(uint64_t){COVERED}, 1);
   check_query(rig, pool, 1, &(uint64_t){2 * COVERED}, 1);
   check_query(rig, pool, 2, NULL, 1);

   vkResetQueryPool(rig->device, pool, 0, 1);
   check_query(rig, pool, 0, NULL, 1);
   check_query(rig, pool, 1, &(uint64_t){2 * COVERED}, 1);
   vkCmdResetQueryPool(rig->commands, pool, 1, 1);
   check_query(rig, pool, 1, NULL, 1);
}

static void
counts_statistics(void **state)
{
   const struct vulkan_rig *rig = *state;
   VkQueryPool pool = create_pool(
      rig, VK_QUERY_TYPE_PIPELINE_STATISTICS,
      VK_QUERY_PIPELINE_STATISTIC_INPUT_ASSEMBLY_VERTICES_BIT |
         VK_QUERY_PIPELINE_STATISTIC_CLIPPING_INVOCATIONS_BIT |
         VK_QUERY_PIPELINE_STATISTIC_FRAGMENT_SHADER_INVOCATIONS_BIT);
   VkQueryPool compute =
      create_pool(rig, VK_QUERY_TYPE_PIPELINE_STATISTICS,
                  VK_QUERY_PIPELINE_STATISTIC_COMPUTE_SHADER_INVOCATIONS_BIT);

   vkCmdBeginQuery(rig->commands, pool, 1, 0);
   draw(rig);
   vkCmdEndQuery(rig->commands, pool, 1);
   vkCmdBeginQuery(rig->commands, compute, 0, 0);
   rig_bind_compute(rig, sums_comp, sizeof(sums_comp), 1);
   vkCmdDispatch(rig->commands, 5, 1, 1);
   vkCmdEndQuery(rig->commands, compute, 0);
   check_query(rig, pool, 1, (uint64_t[]){3, 1, COVERED}, 3);
   check_query(rig, pool, 0, NULL, 3);
   check_query(rig, compute, 0, &(uint64_t){500}, 1);
}

/* The second slot holds an old result, which must go. */
static void
takes_a_slot_for_each_view(void **state)
{
   const struct vulkan_rig *rig = *state;
   VkQueryPool pool = create_pool(rig, VK_QUERY_TYPE_OCCLUSION, 0);
   const VkRenderingInfo rendering = {
      .sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
      .renderArea.extent = {1, 1},
      .viewMask = 0x5,
   };

   vkCmdBeginQuery(rig->commands, pool, 1, 0);
   draw(rig);
   vkCmdEndQuery(rig->commands, pool, 1);
   vkCmdResetQueryPool(rig->commands, pool, 1, 1);
   vkCmdBeginRendering(rig->commands, &rendering);
   vkCmdBeginQuery(rig->commands, pool, 0, 0);
   vkCmdEndQuery(rig->commands, pool, 0);
   vkCmdEndRendering(rig->commands);
   check_query(rig, pool, 0, &(uint64_t){0}, 1);
   check_query(rig, pool, 1, &(uint64_t){0}, 1);
   check_query(rig, pool, 2, NULL, 1);
}

static void
writes_timestamps(void **state)
{
   const struct vulkan_rig *rig = *state;
   VkQueryPool pool = create_pool(rig, VK_QUERY_TYPE_TIMESTAMP, 0);
   uint64_t times[2], copied[2];

   for (uint32_t query = 0; query < 2; query++) {
      draw(rig);
      vkCmdWriteTimestamp(rig->commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                          pool, query);
   }
   vkCmdCopyQueryPoolResults(rig->commands, pool, 0, 2, rig->buffer, 8, 8,
                             VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
   model_flush(rig);
   assert_vk(vkGetQueryPoolResults(rig->device, pool, 0, 2, sizeof(times),
                                   times, 8, VK_QUERY_RESULT_64_BIT));
   memcpy(copied, rig->words + 2, sizeof(copied));
   assert_memory_equal(copied, times, sizeof(times));

   /* The clock has 36 bits, and may have wrapped. */
   assert_in_range((times[1] - times[0]) & bit_mask(36), 1, bit_mask(35));
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test(counts_samples),
      cmocka_unit_test(counts_statistics),
      cmocka_unit_test(takes_a_slot_for_each_view),
      cmocka_unit_test(writes_timestamps),
   };
   cmocka_set_message_output(CM_OUTPUT_TAP);
   return cmocka_run_group_tests(tests, vulkan_rig_create, vulkan_rig_destroy);
}
