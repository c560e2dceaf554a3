/* Copies between buffers and images, and fills and updates of buffers. */
#include "intel/vulkan/meta/bytes.h"

static void
write_buffer(struct tvk_cmd *cmd, struct meta_place from, VkBuffer buffer,
             uint64_t offset, uint64_t size)
{
   struct tvk_bound saved;

   tvk_cmd_save(cmd, &saved);
   meta_move_range(cmd, from, tvk_buffer(buffer)->address + offset, size);
   tvk_cmd_restore(cmd, &saved);
}

void
tvk_CmdFillBuffer(VkCommandBuffer handle, VkBuffer buffer, VkDeviceSize offset,
                  VkDeviceSize size, uint32_t data)
{
   size = tvk_buffer_range(tvk_buffer(buffer), offset, size) / 4 * 4;
   write_buffer(tvk_cmd(handle), meta_pattern(&data, sizeof(data)), buffer,
                offset, size);
}

void
tvk_CmdUpdateBuffer(VkCommandBuffer handle, VkBuffer buffer,
                    VkDeviceSize offset, VkDeviceSize size, const void *data)
{
   struct tvk_cmd *cmd = tvk_cmd(handle);
   struct tvk_state staged = tvk_cmd_state(cmd, size);

   if (!staged.map)
      return;
   memcpy(staged.map, data, size);
   write_buffer(cmd, meta_linear(staged.address), buffer, offset, size);
}

static void
copy_buffer(struct tvk_cmd *cmd, VkBuffer from, VkBuffer to,
            const VkBufferCopy *region)
{
   meta_move_range(cmd,
                   meta_linear(tvk_buffer(from)->address + region->srcOffset),
                   tvk_buffer(to)->address + region->dstOffset, region->size);
}

void
tvk_CmdCopyBuffer(VkCommandBuffer handle, VkBuffer from, VkBuffer to,
                  uint32_t count, const VkBufferCopy *regions)
{
   struct tvk_cmd *cmd = tvk_cmd(handle);
   for_regions(cmd, count, copy_buffer(cmd, from, to, &regions[i]));
}

void
tvk_CmdCopyBuffer2(VkCommandBuffer handle, const VkCopyBufferInfo2 *info)
{
   struct tvk_cmd *cmd = tvk_cmd(handle);
   for_regions(
      cmd, info->regionCount,
      copy_buffer(cmd, info->srcBuffer, info->dstBuffer,
                  old_form(VkBufferCopy, info->pRegions[i], srcOffset)));
}

/* An image has either layers or slices, so z can stand for both. */
static VkOffset3D
with_layer(VkOffset3D offset, const VkImageSubresourceLayers *layers)
{
   offset.z += layers->baseArrayLayer;
   return offset;
}

static VkExtent3D
with_layers(VkExtent3D extent, const VkImageSubresourceLayers *layers)
{
   extent.depth = MAX2(extent.depth, layers->layerCount);
   return extent;
}

/* Past the target's edge there is only padding, which may be overwritten. */
static bool
cuts_squares(const struct isl_surface *to, VkOffset3D from_at, VkOffset3D to_at,
             VkExtent3D size)
{
   return (from_at.x | from_at.y | to_at.x | to_at.y) % 2 ||
          (size.width % 2 && to_at.x + size.width != to->width) ||
          (size.height % 2 && to_at.y + size.height != to->height);
}

static void
copy_plane(struct tvk_cmd *cmd, const struct isl_surface *from,
           const struct isl_surface *to, const VkImageCopy *region)
{
   VkOffset3D from_at = with_layer(region->srcOffset, &region->srcSubresource);
   VkOffset3D to_at = with_layer(region->dstOffset, &region->dstSubresource);
   VkExtent3D size = with_layers(region->extent, &region->srcSubresource);

   if (to->interleaved && to->log2_samples &&
       cuts_squares(to, from_at, to_at, size)) {
      meta_move_samples(cmd, from, from_at, to, to_at, size);
      return;
   }
   meta_move_box(
      cmd, meta_image_place(from, region->srcSubresource.mipLevel, from_at),
      meta_image_place(to, region->dstSubresource.mipLevel, to_at),
      meta_image_box(from, size));
}

static void
copy_image(struct tvk_cmd *cmd, VkImage from, VkImage to,
           const VkImageCopy *region)
{
   foreach_bit(bit, region->srcSubresource.aspectMask) {
      copy_plane(cmd, tvk_image_plane(tvk_image(from), 1u << bit),
                 tvk_image_plane(tvk_image(to), 1u << bit), region);
   }
}

void
tvk_CmdCopyImage(VkCommandBuffer handle, VkImage from,
                 UNUSED VkImageLayout from_layout, VkImage to,
                 UNUSED VkImageLayout to_layout, uint32_t count,
                 const VkImageCopy *regions)
{
   struct tvk_cmd *cmd = tvk_cmd(handle);
   for_regions(cmd, count, copy_image(cmd, from, to, &regions[i]));
}

void
tvk_CmdCopyImage2(VkCommandBuffer handle, const VkCopyImageInfo2 *info)
{
   struct tvk_cmd *cmd = tvk_cmd(handle);
   for_regions(
      cmd, info->regionCount,
      copy_image(cmd, info->srcImage, info->dstImage,
                 old_form(VkImageCopy, info->pRegions[i], srcSubresource)));
}

enum direction {
   TO_IMAGE,
   TO_BUFFER
};

static void
transfer(struct tvk_cmd *cmd, VkBuffer buffer, enum direction direction,
         VkImage image, const VkBufferImageCopy *region)
{
   const VkImageSubresourceLayers *layers = &region->imageSubresource;
   const struct isl_surface *surface =
      tvk_image_plane(tvk_image(image), layers->aspectMask);
   VkExtent3D size = with_layers(region->imageExtent, layers);
   VkExtent3D slice = meta_image_box(
      surface, (VkExtent3D){MAX2(region->bufferRowLength, size.width),
                            MAX2(region->bufferImageHeight, size.height), 1});
   struct meta_place places[] = {
      [TO_IMAGE] = meta_image_place(surface, layers->mipLevel,
                                    with_layer(region->imageOffset, layers)),
      [TO_BUFFER] =
         meta_linear(tvk_buffer(buffer)->address + region->bufferOffset),
   };

   places[TO_BUFFER].pitch = slice.width;
   places[TO_BUFFER].slice_rows = slice.height;
   meta_move_box(cmd, places[!direction], places[direction],
                 meta_image_box(surface, size));
}

void
tvk_CmdCopyBufferToImage(VkCommandBuffer handle, VkBuffer from, VkImage to,
                         UNUSED VkImageLayout layout, uint32_t count,
                         const VkBufferImageCopy *regions)
{
   struct tvk_cmd *cmd = tvk_cmd(handle);
   for_regions(cmd, count, transfer(cmd, from, TO_IMAGE, to, &regions[i]));
}

void
tvk_CmdCopyBufferToImage2(VkCommandBuffer handle,
                          const VkCopyBufferToImageInfo2 *info)
{
   struct tvk_cmd *cmd = tvk_cmd(handle);
   for_regions(
      cmd, info->regionCount,
      transfer(cmd, info->srcBuffer, TO_IMAGE, info->dstImage,
               old_form(VkBufferImageCopy, info->pRegions[i], bufferOffset)));
}

void
tvk_CmdCopyImageToBuffer(VkCommandBuffer handle, VkImage from,
                         UNUSED VkImageLayout layout, VkBuffer to,
                         uint32_t count, const VkBufferImageCopy *regions)
{
   struct tvk_cmd *cmd = tvk_cmd(handle);
   for_regions(cmd, count, transfer(cmd, to, TO_BUFFER, from, &regions[i]));
}

void
tvk_CmdCopyImageToBuffer2(VkCommandBuffer handle,
                          const VkCopyImageToBufferInfo2 *info)
{
   struct tvk_cmd *cmd = tvk_cmd(handle);
   for_regions(
      cmd, info->regionCount,
      transfer(cmd, info->dstBuffer, TO_BUFFER, info->srcImage,
               old_form(VkBufferImageCopy, info->pRegions[i], bufferOffset)));
}
