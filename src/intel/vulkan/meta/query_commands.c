/* Records queries. The command streamer reads the counters, and waits until a
 * query is complete before it marks it available. So a later reset or copy,
 * which the streamer does by itself, needs no stall.
 */
#include "intel/vulkan/cmd/mi.h"
#include "intel/vulkan/meta/query.h"

#define REG_CLIP_INVOCATIONS 0x2338
#define REG_STREAM_WRITTEN(stream) (0x5200 + 8 * (stream))
#define REG_STREAM_NEEDED(stream) (0x5240 + 8 * (stream))

enum reading {
   BEGIN = offsetof(struct tvk_readings, begin),
   END = offsetof(struct tvk_readings, end),
};

/* General registers. */
enum {
   VALUE,
   OPERAND,
   AVAILABLE,
   AVAILABLE_MASK,
};

/* In the order of VkQueryPipelineStatisticFlagBits. */
static const uint16_t statistic_registers[] = {
   0x2310, /* Vertices fetched */
   0x2318, /* Primitives assembled */
   0x2320, /* Vertex invocations */
   0x2328, /* Geometry invocations */
   0x2330, /* Geometry primitives */
   REG_CLIP_INVOCATIONS,
   0x2340, /* Primitives after clipping */
   0x2348, /* Fragment invocations */
   0x2300, /* Tessellation control patches */
   0x2308, /* Tessellation evaluation invocations */
   0x2290, /* Compute invocations */
};

static uint64_t
query_address(const struct tvk_query_pool *pool, uint32_t index)
{
   return pool->bo->address + (uint64_t)index * pool->stride;
}

static uint64_t
reading_address(uint64_t query, unsigned counter, enum reading reading)
{
   return query + offsetof(struct tvk_query, counters) +
          counter * sizeof(struct tvk_readings) + reading;
}

static void
read_depth_count(struct tvk_cmd *cmd, uint64_t address, enum reading reading)
{
   tvk_cmd_select_pipeline(cmd, TVK_PIPELINE_3D);
   tvk_cmd_pipe_control(cmd, (struct gen_pipe_control){
                                .stall = reading == END,
                                .write = TVK_WRITE_DEPTH_COUNT,
                                .address = address,
                             });
}

static uint32_t
counter_register(const struct tvk_query_pool *pool, unsigned counter,
                 uint32_t stream)
{
   uint32_t statistics = pool->statistics;

   switch (pool->type) {
   case VK_QUERY_TYPE_PIPELINE_STATISTICS:
      while (counter--)
         statistics &= statistics - 1;
      return statistic_registers[__builtin_ctz(statistics)];
   case VK_QUERY_TYPE_TRANSFORM_FEEDBACK_STREAM_EXT:
      return counter ? REG_STREAM_NEEDED(stream) : REG_STREAM_WRITTEN(stream);
   default: return REG_CLIP_INVOCATIONS;
   }
}

static void
read_counters(struct tvk_cmd *cmd, const struct tvk_query_pool *pool,
              uint32_t index, uint32_t stream, enum reading reading)
{
   uint64_t query = query_address(pool, index);

   if (pool->type == VK_QUERY_TYPE_OCCLUSION) {
      read_depth_count(cmd, reading_address(query, 0, reading), reading);
      return;
   }

   tvk_cmd_pipe_control(cmd, (struct gen_pipe_control){.stall = true});
   for (unsigned i = 0; i < pool->counters; i++) {
      tvk_mi_store(cmd, reading_address(query, i, reading),
                   counter_register(pool, i, stream), sizeof(uint64_t));
   }
   if (pool->type == VK_QUERY_TYPE_PRIMITIVES_GENERATED_EXT) {
      cmd->counts_primitives = reading == BEGIN;
      cmd->hardware.dirty |= TVK_DIRTY_STREAM_OUTPUT | TVK_DIRTY_RASTER;
   }
}

/* With multiview, a query takes a slot for each view, and the first has the
 * whole result.
 */
static void
make_available(struct tvk_cmd *cmd, const struct tvk_query_pool *pool,
               uint32_t index)
{
   uint32_t views =
      cmd->rendering.active ? cmd->rendering.formats.view_mask : 0;

   for (unsigned view = 0; view < MAX2(bit_count(views), 1); view++) {
      uint64_t query = query_address(pool, index + view);
      for (unsigned i = 0; view && i < pool->counters; i++) {
         tvk_mi_write(cmd, reading_address(query, i, BEGIN), 0, 8);
         tvk_mi_write(cmd, reading_address(query, i, END), 0, 8);
      }
      tvk_mi_write(cmd, query, 1, 8);
   }
}

void
tvk_CmdBeginQueryIndexedEXT(VkCommandBuffer handle, VkQueryPool pool,
                            uint32_t index, UNUSED VkQueryControlFlags flags,
                            uint32_t stream)
{
   read_counters(tvk_cmd(handle), tvk_query_pool(pool), index, stream, BEGIN);
}

void
tvk_CmdEndQueryIndexedEXT(VkCommandBuffer handle, VkQueryPool pool,
                          uint32_t index, uint32_t stream)
{
   read_counters(tvk_cmd(handle), tvk_query_pool(pool), index, stream, END);
   make_available(tvk_cmd(handle), tvk_query_pool(pool), index);
}

void
tvk_CmdBeginQuery(VkCommandBuffer handle, VkQueryPool pool, uint32_t index,
                  VkQueryControlFlags flags)
{
   tvk_CmdBeginQueryIndexedEXT(handle, pool, index, flags, 0);
}

void
tvk_CmdEndQuery(VkCommandBuffer handle, VkQueryPool pool, uint32_t index)
{
   tvk_CmdEndQueryIndexedEXT(handle, pool, index, 0);
}

/* Any later stage than the one asked for will do, so this takes the last. */
void
tvk_CmdWriteTimestamp2(VkCommandBuffer handle,
                       UNUSED VkPipelineStageFlags2 stage,
                       VkQueryPool pool_handle, uint32_t index)
{
   struct tvk_cmd *cmd = tvk_cmd(handle);
   const struct tvk_query_pool *pool = tvk_query_pool(pool_handle);

   tvk_cmd_pipe_control(
      cmd, (struct gen_pipe_control){
              .stall = true,
              .write = TVK_WRITE_TIMESTAMP,
              .address = reading_address(query_address(pool, index), 0, END),
           });
   make_available(cmd, pool, index);
}

void
tvk_CmdWriteTimestamp(VkCommandBuffer handle, VkPipelineStageFlagBits stage,
                      VkQueryPool pool, uint32_t index)
{
   tvk_CmdWriteTimestamp2(handle, stage, pool, index);
}

void
tvk_CmdResetQueryPool(VkCommandBuffer handle, VkQueryPool pool, uint32_t first,
                      uint32_t count)
{
   for (uint32_t i = first; i < first + count; i++)
      tvk_mi_write(tvk_cmd(handle), query_address(tvk_query_pool(pool), i), 0,
                   8);
}

static void
store_if(struct tvk_cmd *cmd, bool predicated, uint64_t address,
         unsigned general, unsigned bytes)
{
   for (unsigned i = 0; i < bytes; i += 4) {
      tvk_emit(cmd, store_register, .predicated = predicated,
               .offset = TVK_REG_GENERAL(general) + i, .address = address + i);
   }
}

/* An unavailable query gives 0 if that is allowed, and else nothing. */
static void
copy_result(struct tvk_cmd *cmd, const struct tvk_query_pool *pool,
            uint64_t query, uint64_t out, VkQueryResultFlags flags)
{
   unsigned bytes = flags & VK_QUERY_RESULT_64_BIT ? 8 : 4;
   bool partial = flags & VK_QUERY_RESULT_PARTIAL_BIT;

   if (flags & VK_QUERY_RESULT_WAIT_BIT)
      tvk_mi_wait(cmd, query, 1);
   tvk_mi_load_word(cmd, AVAILABLE, query);
   if (partial) {
      tvk_mi_set(cmd, TVK_REG_GENERAL(OPERAND), 0, 8);
      tvk_mi_math(cmd, AVAILABLE_MASK, OPERAND, TVK_MATH_SUBTRACT, AVAILABLE);
   } else {
      tvk_mi_predicate(cmd, AVAILABLE);
   }

   for (unsigned i = 0; i < pool->counters; i++, out += bytes) {
      tvk_mi_load(cmd, TVK_REG_GENERAL(VALUE), reading_address(query, i, END),
                  8);
      tvk_mi_load(cmd, TVK_REG_GENERAL(OPERAND),
                  reading_address(query, i, BEGIN), 8);
      tvk_mi_math(cmd, VALUE, VALUE, TVK_MATH_SUBTRACT, OPERAND);
      if (partial)
         tvk_mi_math(cmd, VALUE, VALUE, TVK_MATH_AND, AVAILABLE_MASK);
      store_if(cmd, !partial, out, VALUE, bytes);
   }
   if (flags & VK_QUERY_RESULT_WITH_AVAILABILITY_BIT)
      tvk_mi_store(cmd, out, TVK_REG_GENERAL(AVAILABLE), bytes);
}

void
tvk_CmdCopyQueryPoolResults(VkCommandBuffer handle, VkQueryPool pool_handle,
                            uint32_t first, uint32_t count, VkBuffer buffer,
                            VkDeviceSize offset, VkDeviceSize stride,
                            VkQueryResultFlags flags)
{
   struct tvk_cmd *cmd = tvk_cmd(handle);
   const struct tvk_query_pool *pool = tvk_query_pool(pool_handle);

   tvk_cmd_apply_barrier(cmd);
   for (uint32_t i = 0; i < count; i++) {
      copy_result(cmd, pool, query_address(pool, first + i),
                  tvk_buffer(buffer)->address + offset + i * stride, flags);
   }
}
