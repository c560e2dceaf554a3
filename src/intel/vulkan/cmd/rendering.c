/* Dynamic rendering. Attachments are drawn to in place, so loading and storing
 * them is no work: only clears and resolves are.
 */
#include "intel/vulkan/cmd/emit.h"
#include "intel/vulkan/meta/meta.h"
#include "intel/vulkan/sweep/sweep.h"

#define MAX_ATTACHMENTS (SHADER_MAX_COLOR_TARGETS + 2)

struct attachment {
   const VkRenderingAttachmentInfo *info;
   const struct tvk_image_view *view;
   VkImageAspectFlagBits aspect;
   uint32_t index;
};

struct attachments {
   struct attachment list[MAX_ATTACHMENTS];
   uint32_t count;
};

static const struct tvk_image_view *
view_of(const VkRenderingAttachmentInfo *info)
{
   return info ? tvk_image_view(info->imageView) : NULL;
}

/* Returns its format. */
static VkFormat
add_attachment(struct attachments *all, const VkRenderingAttachmentInfo *info,
               VkImageAspectFlagBits aspect, uint32_t index)
{
   const struct tvk_image_view *view = view_of(info);
   if (!view || !(tvk_format_aspects(view->format) & aspect))
      return VK_FORMAT_UNDEFINED;

   all->list[all->count++] = (struct attachment){info, view, aspect, index};
   return view->format;
}

static struct tvk_attachment_formats
find_attachments(struct attachments *all, const VkRenderingInfo *info)
{
   struct tvk_attachment_formats formats = {
      .view_mask = info->viewMask,
      .color_count = info->colorAttachmentCount,
   };

   for (uint32_t i = 0; i < formats.color_count; i++) {
      formats.colors[i] = add_attachment(all, &info->pColorAttachments[i],
                                         VK_IMAGE_ASPECT_COLOR_BIT, i);
   }
   formats.depth =
      add_attachment(all, info->pDepthAttachment, VK_IMAGE_ASPECT_DEPTH_BIT, 0);
   formats.stencil = add_attachment(all, info->pStencilAttachment,
                                    VK_IMAGE_ASPECT_STENCIL_BIT, 0);
   return formats;
}

VkRect2D
tvk_render_area(VkRect2D area, const void *chain)
{
   const VkDeviceGroupRenderPassBeginInfo *group =
      tvk_find(chain, DEVICE_GROUP_RENDER_PASS_BEGIN_INFO);
   return group && group->deviceRenderAreaCount ? *group->pDeviceRenderAreas
                                                : area;
}

static struct tvk_state
make_targets(struct tvk_cmd *cmd, const VkRenderingInfo *info)
{
   const VkRect2D *area = &cmd->rendering.area;
   VkExtent3D size = {MAX2(area->offset.x + area->extent.width, 1),
                      MAX2(area->offset.y + area->extent.height, 1),
                      info->viewMask ? last_bit(info->viewMask)
                                     : info->layerCount};
   struct tvk_state targets =
      tvk_cmd_state(cmd, (1 + info->colorAttachmentCount) * TVK_SURFACE_BYTES);
   uint32_t(*states)[GEN_SURFACE_STATE_DWORDS] = targets.map;

   tvk_pack_null_surface(cmd->device, states[0], size);
   for (uint32_t i = 0; i < info->colorAttachmentCount; i++) {
      const struct tvk_image_view *view = view_of(&info->pColorAttachments[i]);
      memcpy(states[1 + i], view ? view->target : states[0], TVK_SURFACE_BYTES);
   }
   return targets;
}

static void
emit_attachments(struct tvk_cmd *cmd, const VkRenderingInfo *info)
{
   const struct tvk_attachment_formats *formats = &cmd->rendering.formats;
   const VkRect2D *area = &cmd->rendering.area;

   /* What is in the caches must not be taken for the new attachments'. */
   tvk_cmd_barrier(cmd);
   tvk_cmd_select_pipeline(cmd, TVK_PIPELINE_3D);
   tvk_cmd_apply_barrier(cmd);

   tvk_emit_depth_buffers(
      cmd, formats->depth ? view_of(info->pDepthAttachment) : NULL,
      formats->stencil ? view_of(info->pStencilAttachment) : NULL);
   tvk_emit(cmd, drawing_rectangle, .first = {area->offset.x, area->offset.y},
            .last = {MAX2(area->offset.x + area->extent.width, 1) - 1,
                     MAX2(area->offset.y + area->extent.height, 1) - 1});
   cmd->hardware.dirty = TVK_DIRTY_ALL;
}

static void
clear_attachments(struct tvk_cmd *cmd, const struct attachments *all)
{
   const struct tvk_rendering *rendering = &cmd->rendering;
   VkClearRect rect = {rendering->area, 0,
                       rendering->formats.view_mask ? 1 : rendering->layers};
   VkClearAttachment clears[MAX_ATTACHMENTS];
   uint32_t count = 0;

   for (uint32_t i = 0; i < all->count; i++) {
      const struct attachment *a = &all->list[i];
      if (a->info->loadOp != VK_ATTACHMENT_LOAD_OP_CLEAR)
         continue;
      /* Depth and stencil are cleared together. */
      if (count && clears[count - 1].aspectMask == VK_IMAGE_ASPECT_DEPTH_BIT) {
         clears[count - 1].aspectMask |= a->aspect;
         clears[count - 1].clearValue.depthStencil.stencil =
            a->info->clearValue.depthStencil.stencil;
      } else {
         clears[count++] =
            (VkClearAttachment){a->aspect, a->index, a->info->clearValue};
      }
   }
   if (!count || !rect.rect.extent.width || !rect.rect.extent.height)
      return;

   bool conditional = cmd->bound.conditional;
   cmd->bound.conditional = false;
   tvk_CmdClearAttachments(tvk_cmd_handle(cmd), count, clears, 1, &rect);
   cmd->bound.conditional = conditional;
   /* The first draw may read them as input attachments. */
   tvk_cmd_barrier(cmd);
}

static void
plan_resolves(struct tvk_cmd *cmd, const struct attachments *all)
{
   struct tvk_rendering *rendering = &cmd->rendering;

   for (uint32_t i = 0; i < all->count; i++) {
      const struct attachment *a = &all->list[i];
      if (!a->info->resolveMode || !a->info->resolveImageView)
         continue;
      if (!rendering->resolves) {
         rendering->resolves =
            tvk_cmd_host_alloc(cmd, all->count * sizeof(struct tvk_resolve));
      }
      if (!rendering->resolves)
         return;
      rendering->resolves[rendering->resolve_count++] = (struct tvk_resolve){
         *a->view, *tvk_image_view(a->info->resolveImageView), a->aspect,
         a->info->resolveMode};
   }
}

void
tvk_CmdBeginRendering(VkCommandBuffer handle, const VkRenderingInfo *info)
{
   struct tvk_cmd *cmd = tvk_cmd(handle);
   struct attachments all = {0};

   cmd->rendering = (struct tvk_rendering){
      .active = true,
      .formats = find_attachments(&all, info),
      .area = tvk_render_area(info->renderArea, info->pNext),
      .layers = info->layerCount,
   };
   cmd->rendering.targets = make_targets(cmd, info);
   cmd->rendering.samples = all.count ? all.list[0].view->image->samples : 0;

   emit_attachments(cmd, info);
   tvk_sweep_begin_rendering(cmd, info);
   if (!(info->flags & VK_RENDERING_SUSPENDING_BIT))
      plan_resolves(cmd, &all);
   if (!(info->flags & VK_RENDERING_RESUMING_BIT))
      clear_attachments(cmd, &all);
}

void
tvk_CmdEndRendering(VkCommandBuffer handle)
{
   struct tvk_cmd *cmd = tvk_cmd(handle);
   struct tvk_rendering ended = cmd->rendering;

   cmd->rendering = (struct tvk_rendering){0};
   if (ended.resolve_count)
      tvk_cmd_barrier(cmd);
   for (uint32_t i = 0; i < ended.resolve_count; i++) {
      const struct tvk_resolve *resolve = &ended.resolves[i];
      tvk_meta_resolve_attachment(cmd, &resolve->from, &resolve->to,
                                  resolve->aspect, resolve->mode, ended.area,
                                  ended.layers, ended.formats.view_mask);
   }
}
