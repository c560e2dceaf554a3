/* Flushes and stalls. Every barrier is a full one: with nothing compressed
 * there are no layout transitions, and consecutive barriers merge into one.
 */
#include "intel/vulkan/cmd/emit.h"

void
tvk_cmd_pipe_control(struct tvk_cmd *cmd, struct gen_pipe_control control)
{
   unsigned ver = cmd->device->ver;

   if (ver == 9 && control.invalidate_vertices && !control.write) {
      control.write = TVK_WRITE_VALUE;
      control.address = cmd->device->sink.address;
   }
   if (ver == 9 && control.write &&
       cmd->hardware.pipeline == TVK_PIPELINE_COMPUTE)
      tvk_emit(cmd, pipe_control, .stall = true, .flush_data = true);
   if (ver == 9 && control.invalidate_vertices)
      tvk_emit(cmd, pipe_control, 0);

   control.stall_at_depth |= control.write == TVK_WRITE_DEPTH_COUNT ||
                             (ver == 12 && control.flush_depth);
   /* A stall of the streamer cannot stand alone. */
   control.stall_at_pixels |=
      control.stall && !control.write && !control.flush_render_targets &&
      !control.flush_depth && !control.flush_data && !control.stall_at_depth;
   gen_pack_pipe_control(ver, tvk_cmd_dwords(cmd, GEN_PIPE_CONTROL_DWORDS),
                         &control);
}

/* Caches are invalidated as the packet is read, so that needs a second one. The
 * write makes the stall last until the flushed data has arrived.
 */
void
tvk_cmd_apply_barrier(struct tvk_cmd *cmd)
{
   if (!cmd->hardware.needs_barrier)
      return;

   cmd->hardware.needs_barrier = false;
   tvk_cmd_pipe_control(cmd, (struct gen_pipe_control){
                                .flush_render_targets = true,
                                .flush_depth = true,
                                .flush_data = true,
                                .flush_data_port = true,
                                .flush_tiles = true,
                                .stall = true,
                                .write = TVK_WRITE_VALUE,
                                .address = cmd->device->sink.address,
                             });
   tvk_cmd_pipe_control(cmd, (struct gen_pipe_control){
                                .invalidate_state = true,
                                .invalidate_constants = true,
                                .invalidate_vertices = true,
                                .invalidate_textures = true,
                                .invalidate_instructions = true,
                             });
   /* Push ranges are read when their packet is, not when a thread starts. */
   cmd->hardware.dirty |= TVK_DIRTY_RESOURCES;
}

void
tvk_CmdPipelineBarrier2(VkCommandBuffer cmd,
                        UNUSED const VkDependencyInfo *info)
{
   tvk_cmd_barrier(tvk_cmd(cmd));
}

void
tvk_CmdPipelineBarrier(
   VkCommandBuffer cmd, UNUSED VkPipelineStageFlags from,
   UNUSED VkPipelineStageFlags to, UNUSED VkDependencyFlags flags,
   UNUSED uint32_t memory_count, UNUSED const VkMemoryBarrier *memory,
   UNUSED uint32_t buffer_count, UNUSED const VkBufferMemoryBarrier *buffers,
   UNUSED uint32_t image_count, UNUSED const VkImageMemoryBarrier *images)
{
   tvk_cmd_barrier(tvk_cmd(cmd));
}
