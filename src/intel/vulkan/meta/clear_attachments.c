/* Clears inside a render pass. They are draws, because a secondary command
 * buffer does not know which images it renders to.
 */
#include "intel/vulkan/meta/programs.h"

struct clear {
   struct meta_key key;
   VkClearColorValue colors[SHADER_MAX_COLOR_TARGETS];
   VkClearDepthStencilValue depth_stencil;
};

static void
add_attachment(struct clear *clear,
               const struct tvk_attachment_formats *formats,
               const VkClearAttachment *attachment)
{
   VkImageAspectFlags aspects = attachment->aspectMask;
   const VkClearValue *value = &attachment->clearValue;
   uint32_t index = attachment->colorAttachment;

   if (aspects & VK_IMAGE_ASPECT_COLOR_BIT && index < formats->color_count &&
       formats->colors[index]) {
      clear->key.color_targets |= 1u << index;
      clear->colors[index] = value->color;
   }
   if (aspects & VK_IMAGE_ASPECT_DEPTH_BIT && formats->depth) {
      clear->key.aspects |= VK_IMAGE_ASPECT_DEPTH_BIT;
      clear->depth_stencil.depth = value->depthStencil.depth;
   }
   if (aspects & VK_IMAGE_ASPECT_STENCIL_BIT && formats->stencil) {
      clear->key.aspects |= VK_IMAGE_ASPECT_STENCIL_BIT;
      clear->depth_stencil.stencil = value->depthStencil.stencil;
   }
}

void
tvk_CmdClearAttachments(VkCommandBuffer handle, uint32_t count,
                        const VkClearAttachment *attachments,
                        uint32_t rect_count, const VkClearRect *rects)
{
   struct tvk_cmd *cmd = tvk_cmd(handle);
   const struct tvk_rendering *rendering = &cmd->rendering;
   struct clear clear = {
      .key.program = META_PROGRAM_CLEAR,
      .key.samples = rendering->samples,
      .key.view_mask = rendering->formats.view_mask,
   };
   struct tvk_bound saved;

   for (uint32_t i = 0; i < count; i++)
      add_attachment(&clear, &rendering->formats, &attachments[i]);
   if (!rendering->samples || (!clear.key.color_targets && !clear.key.aspects))
      return;
   clear.key.constants[0] = clear.key.color_targets;
   clear.key.constants[3] = clear.key.view_mask != 0;

   tvk_cmd_save(cmd, &saved);
   cmd->bound.conditional = saved.conditional;
   if (meta_bind(cmd, clear.key)) {
      meta_push(cmd, clear.colors, sizeof(clear.colors));
      tvk_CmdSetStencilReference(handle, VK_STENCIL_FACE_FRONT_AND_BACK,
                                 clear.depth_stencil.stencil);
      for (uint32_t i = 0; i < rect_count; i++)
         meta_draw(cmd, &rects[i], clear.depth_stencil.depth);
   }
   tvk_cmd_restore(cmd, &saved);
}
