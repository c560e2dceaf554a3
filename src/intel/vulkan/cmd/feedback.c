/* The commands of VK_EXT_transform_feedback. While it is active, the hardware
 * keeps each buffer's offset in a register.
 */
#include "intel/vulkan/cmd/emit.h"

#define REG_STREAM_OFFSET(buffer) (0x5280 + 4 * (buffer))

void
tvk_CmdBindTransformFeedbackBuffersEXT(VkCommandBuffer handle, uint32_t first,
                                       uint32_t count, const VkBuffer *buffers,
                                       const VkDeviceSize *offsets,
                                       const VkDeviceSize *sizes)
{
   for (uint32_t i = 0; i < count; i++) {
      tvk_cmd(handle)->bound.xfb_buffers[first + i] =
         tvk_range_of(buffers[i], offsets[i], sizes ? sizes[i] : VK_WHOLE_SIZE);
   }
}

/* The offsets may be touched only while no draw is running. */
static void
stall(struct tvk_cmd *cmd)
{
   tvk_cmd_pipe_control(cmd, (struct gen_pipe_control){.stall = true});
}

static void
set_active(struct tvk_cmd *cmd, bool active)
{
   bool is_gen12 = cmd->device->ver == 12;

   tvk_cmd_select_pipeline(cmd, TVK_PIPELINE_3D);
   tvk_cmd_apply_barrier(cmd);
   stall(cmd);
   for (unsigned i = 0; i < TVK_MAX_XFB_BUFFERS; i++) {
      struct tvk_range range =
         active ? cmd->bound.xfb_buffers[i] : (struct tvk_range){0};
      tvk_emit_as(
         cmd, is_gen12 ? GEN_CMD_SO_BUFFER_INDEX_0 + i : GEN_CMD_SO_BUFFER,
         so_buffer, .index = is_gen12 ? 0 : i, .enable = range.size >= 4,
         .address = range.address, .dwords = range.size / 4, .mocs = TVK_MOCS);
   }
   if (is_gen12)
      stall(cmd);

   cmd->bound.xfb_active = active;
   cmd->hardware.dirty |= TVK_DIRTY_STREAM_OUTPUT;
}

/* 0 if that buffer has none. An index before the first has wrapped. */
static uint64_t
counter_address(uint32_t index, uint32_t count, const VkBuffer *counters,
                const VkDeviceSize *offsets)
{
   if (!counters || index >= count || !counters[index])
      return 0;
   return tvk_buffer(counters[index])->address + (offsets ? offsets[index] : 0);
}

void
tvk_CmdBeginTransformFeedbackEXT(VkCommandBuffer handle, uint32_t first,
                                 uint32_t count, const VkBuffer *counters,
                                 const VkDeviceSize *offsets)
{
   struct tvk_cmd *cmd = tvk_cmd(handle);

   set_active(cmd, true);
   for (uint32_t i = 0; i < TVK_MAX_XFB_BUFFERS; i++) {
      uint64_t counter = counter_address(i - first, count, counters, offsets);
      if (counter)
         tvk_mi_load(cmd, REG_STREAM_OFFSET(i), counter, 4);
      else
         tvk_mi_set(cmd, REG_STREAM_OFFSET(i), 0, 4);
   }
}

void
tvk_CmdEndTransformFeedbackEXT(VkCommandBuffer handle, uint32_t first,
                               uint32_t count, const VkBuffer *counters,
                               const VkDeviceSize *offsets)
{
   struct tvk_cmd *cmd = tvk_cmd(handle);

   set_active(cmd, false);
   for (uint32_t i = 0; i < count; i++) {
      uint64_t counter = counter_address(i, count, counters, offsets);
      if (counter)
         tvk_mi_store(cmd, counter, REG_STREAM_OFFSET(first + i), 4);
   }
}

/* General registers. */
enum {
   BYTES,
   VERTICES,
   OPERAND,
   FITS,
};

/* The command streamer cannot divide or shift, but can do long division by the
 * multiples of a constant.
 */
static void
divide(struct tvk_cmd *cmd, uint32_t stride)
{
   tvk_mi_set(cmd, TVK_REG_GENERAL(VERTICES), 0, 8);
   for (int shift = 32 - (int)last_bit(stride); shift >= 0; shift--) {
      tvk_mi_set(cmd, TVK_REG_GENERAL(FITS), ((uint64_t)stride << shift) - 1,
                 8);
      tvk_mi_set(cmd, TVK_REG_GENERAL(OPERAND), (uint64_t)stride << shift, 8);
      tvk_mi_math(cmd, FITS, FITS, TVK_MATH_BELOW, BYTES);
      tvk_mi_math(cmd, OPERAND, OPERAND, TVK_MATH_AND, FITS);
      tvk_mi_math(cmd, BYTES, BYTES, TVK_MATH_SUBTRACT, OPERAND);
      tvk_mi_math(cmd, VERTICES, VERTICES, TVK_MATH_ADD, VERTICES);
      tvk_mi_math(cmd, VERTICES, VERTICES, TVK_MATH_SUBTRACT, FITS);
   }
}

void
tvk_CmdDrawIndirectByteCountEXT(VkCommandBuffer handle, uint32_t instances,
                                uint32_t first_instance, VkBuffer counter,
                                VkDeviceSize counter_place,
                                uint32_t skipped_bytes, uint32_t stride)
{
   struct tvk_cmd *cmd = tvk_cmd(handle);

   tvk_cmd_apply_barrier(cmd);
   tvk_mi_load_word(cmd, BYTES, tvk_buffer(counter)->address + counter_place);
   if (skipped_bytes) {
      tvk_mi_set(cmd, TVK_REG_GENERAL(OPERAND), skipped_bytes, 8);
      tvk_mi_math(cmd, FITS, OPERAND, TVK_MATH_BELOW, BYTES);
      tvk_mi_math(cmd, BYTES, BYTES, TVK_MATH_SUBTRACT, OPERAND);
      tvk_mi_math(cmd, BYTES, BYTES, TVK_MATH_AND, FITS);
   }
   divide(cmd, stride);
   tvk_cmd_draw_counted(cmd, VERTICES, instances, first_instance);
}
