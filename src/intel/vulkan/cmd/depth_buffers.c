/* The packets that say where the depth and stencil attachments are. */
#include "intel/vulkan/cmd/emit.h"

#define TYPE_2D 1
#define TYPE_NULL 7
#define NO_MIP_TAIL 15

enum {
   DEPTH_32 = 1,
   DEPTH_24 = 3,
   DEPTH_16 = 5,
};

static unsigned
depth_format(const struct tvk_image_view *view)
{
   switch (view->format) {
   case VK_FORMAT_D16_UNORM: return DEPTH_16;
   case VK_FORMAT_X8_D24_UNORM_PACK32:
   case VK_FORMAT_D24_UNORM_S8_UINT: return DEPTH_24;
   default: return DEPTH_32;
   }
}

/* On Gen9 this packet gives the stencil attachment's size too. */
static void
emit_depth(struct tvk_cmd *cmd, const struct tvk_image_view *depth,
           const struct tvk_image_view *stencil)
{
   const struct tvk_image_view *view = depth ? depth : stencil;
   struct gen_depth_buffer packet = {
      .type = TYPE_NULL,
      .format = DEPTH_32,
      .mocs = TVK_MOCS,
      .mip_tail = NO_MIP_TAIL,
      .writable = depth,
      .stencil_writable = stencil,
   };

   if (view) {
      packet.type = TYPE_2D;
      packet.width = view->image->extent.width;
      packet.height = view->image->extent.height;
      packet.level = view->range.baseMipLevel;
      packet.first_layer = view->range.baseArrayLayer;
      packet.depth = packet.layers = view->range.layerCount;
   }
   if (depth) {
      const struct isl_surface *plane =
         tvk_image_plane(depth->image, VK_IMAGE_ASPECT_DEPTH_BIT);
      packet.format = depth_format(depth);
      packet.address = plane->address;
      packet.row_pitch = plane->row_pitch;
      packet.array_pitch = plane->array_pitch / 4;
   }
   gen_pack_depth_buffer(cmd->device->ver,
                         tvk_cmd_dwords(cmd, GEN_DEPTH_BUFFER_DWORDS), &packet);
}

static void
emit_stencil(struct tvk_cmd *cmd, const struct tvk_image_view *view)
{
   if (!view) {
      tvk_emit(cmd, stencil_buffer, .type = TYPE_NULL, .mocs = TVK_MOCS);
      return;
   }

   const struct isl_surface *plane =
      tvk_image_plane(view->image, VK_IMAGE_ASPECT_STENCIL_BIT);
   tvk_emit(
      cmd, stencil_buffer, .enable = true, .writable = true, .type = TYPE_2D,
      .mocs = TVK_MOCS, .mip_tail = NO_MIP_TAIL, .address = plane->address,
      .row_pitch = plane->row_pitch, .array_pitch = plane->array_pitch / 4,
      .width = view->image->extent.width, .height = view->image->extent.height,
      .level = view->range.baseMipLevel,
      .first_layer = view->range.baseArrayLayer,
      .depth = view->range.layerCount, .layers = view->range.layerCount);
}

void
tvk_emit_depth_buffers(struct tvk_cmd *cmd, const struct tvk_image_view *depth,
                       const struct tvk_image_view *stencil)
{
   emit_depth(cmd, depth, stencil);
   emit_stencil(cmd, stencil);
   tvk_emit(cmd, hier_depth_buffer, 0);
   tvk_emit(cmd, clear_params, 0);

   /* Gen12 needs a write after the stencil buffer changes (Wa_1408224581). */
   if (cmd->device->ver == 12) {
      tvk_cmd_pipe_control(cmd, (struct gen_pipe_control){
                                   .write = TVK_WRITE_VALUE,
                                   .address = cmd->device->sink.address,
                                });
   }
}
