/* The commands that bind pipelines, buffers and constants. */
#include "intel/vulkan/cmd/emit.h"

void
tvk_CmdBindPipeline(VkCommandBuffer handle, VkPipelineBindPoint point,
                    VkPipeline pipeline_handle)
{
   struct tvk_cmd *cmd = tvk_cmd(handle);
   const struct tvk_pipeline *pipeline = tvk_pipeline(pipeline_handle);

   tvk_cmd_bind_point(cmd, point)->pipeline = pipeline;
   if (pipeline->graphics) {
      tvk_pipeline_state_bind(pipeline->graphics, &cmd->bound.state);
      cmd->hardware.dirty = TVK_DIRTY_ALL;
   }
}

void
tvk_CmdPushConstants(VkCommandBuffer handle, UNUSED VkPipelineLayout layout,
                     VkShaderStageFlags stages, uint32_t offset, uint32_t size,
                     const void *values)
{
   struct tvk_cmd *cmd = tvk_cmd(handle);

   if (stages & VK_SHADER_STAGE_ALL_GRAPHICS)
      memcpy(cmd->bound.graphics_constants + offset, values, size);
   if (stages & VK_SHADER_STAGE_COMPUTE_BIT)
      memcpy(cmd->bound.compute_constants + offset, values, size);
   cmd->hardware.dirty |= TVK_DIRTY_RESOURCES;
}

struct tvk_range
tvk_range_of(VkBuffer handle, uint64_t offset, uint64_t size)
{
   const struct tvk_buffer *buffer = tvk_buffer(handle);
   if (!buffer)
      return (struct tvk_range){0};
   return (struct tvk_range){buffer->address + offset,
                             tvk_buffer_range(buffer, offset, size)};
}

void
tvk_CmdBindVertexBuffers2(VkCommandBuffer handle, uint32_t first,
                          uint32_t count, const VkBuffer *buffers,
                          const VkDeviceSize *offsets,
                          const VkDeviceSize *sizes,
                          const VkDeviceSize *strides)
{
   struct tvk_cmd *cmd = tvk_cmd(handle);

   for (uint32_t i = 0; i < count; i++) {
      cmd->bound.vertex_buffers[first + i] =
         tvk_range_of(buffers[i], offsets[i], sizes ? sizes[i] : VK_WHOLE_SIZE);
      if (strides)
         cmd->bound.state.strides[first + i] = strides[i];
   }
   cmd->hardware.dirty |= TVK_DIRTY_VERTEX_BUFFERS;
}

void
tvk_CmdBindVertexBuffers(VkCommandBuffer cmd, uint32_t first, uint32_t count,
                         const VkBuffer *buffers, const VkDeviceSize *offsets)
{
   tvk_CmdBindVertexBuffers2(cmd, first, count, buffers, offsets, NULL, NULL);
}

void
tvk_CmdBindIndexBuffer(VkCommandBuffer handle, VkBuffer buffer,
                       VkDeviceSize offset, VkIndexType type)
{
   struct tvk_cmd *cmd = tvk_cmd(handle);

   cmd->bound.index_buffer = tvk_range_of(buffer, offset, VK_WHOLE_SIZE);
   cmd->bound.log2_index_bytes = type == VK_INDEX_TYPE_UINT32   ? 2
                                 : type == VK_INDEX_TYPE_UINT16 ? 1
                                                                : 0;
   cmd->hardware.dirty |= TVK_DIRTY_ASSEMBLY;
}

/* The only mask is that of our one device. */
void
tvk_CmdSetDeviceMask(UNUSED VkCommandBuffer cmd, UNUSED uint32_t mask)
{
}

void
tvk_cmd_save(struct tvk_cmd *cmd, struct tvk_bound *saved)
{
   *saved = cmd->bound;
   cmd->bound.internal = true;
   cmd->bound.graphics = cmd->bound.compute = (struct tvk_bind_point){0};
   cmd->bound.conditional = cmd->bound.xfb_active = false;
   cmd->hardware.dirty = TVK_DIRTY_ALL;
}

void
tvk_cmd_restore(struct tvk_cmd *cmd, const struct tvk_bound *saved)
{
   cmd->bound = *saved;
   cmd->hardware.dirty = TVK_DIRTY_ALL;
}
