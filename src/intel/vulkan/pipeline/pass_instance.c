/* Plays a render pass: each subpass is one dynamic rendering, with a barrier on
 * either side that stands for all of its dependencies.
 */
#include "intel/vulkan/cmd/cmd.h"
#include "intel/vulkan/pipeline/render_pass.h"

struct tvk_pass_instance {
   const struct tvk_render_pass *pass;
   const struct tvk_subpass *subpass;
   VkRect2D area;
   uint32_t layers;
   struct bound_attachment {
      VkImageView view;
      VkClearValue clear;
   } attachments[];
};

/* A VkRenderingInfo and what it points to. */
struct rendering {
   VkRenderingInfo info;
   VkRenderingAttachmentInfo colors[SHADER_MAX_COLOR_TARGETS], depth, stencil;
};

static void
init_rendering(struct rendering *r, const struct tvk_pass_instance *instance,
               uint32_t view_mask)
{
   r->info = (VkRenderingInfo){
      .sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
      .renderArea = instance->area,
      .layerCount = instance->layers,
      .viewMask = view_mask,
      .pColorAttachments = r->colors,
      .pDepthAttachment = &r->depth,
      .pStencilAttachment = &r->stencil,
   };
}

/* Null if the attachment is unused or lacks the aspect. */
static VkImageView
view_with(const struct tvk_pass_instance *instance, uint32_t number,
          VkImageAspectFlagBits aspect)
{
   if (number == VK_ATTACHMENT_UNUSED)
      return VK_NULL_HANDLE;

   VkFormat format = instance->pass->attachments[number].format;
   return tvk_format_aspects(format) & aspect
             ? instance->attachments[number].view
             : VK_NULL_HANDLE;
}

static VkRenderingAttachmentInfo
describe_target(const struct tvk_pass_instance *instance, uint32_t number,
                VkImageAspectFlagBits aspect, bool is_first_use)
{
   VkRenderingAttachmentInfo info = {
      .sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
      .imageView = view_with(instance, number, aspect),
      .imageLayout = VK_IMAGE_LAYOUT_GENERAL,
      .loadOp = VK_ATTACHMENT_LOAD_OP_LOAD,
      .storeOp = VK_ATTACHMENT_STORE_OP_STORE,
   };

   if (is_first_use && instance->pass->attachments[number].cleared & aspect) {
      info.loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR;
      info.clearValue = instance->attachments[number].clear;
   }
   return info;
}

/* Whether the load operation of the subpass's own rendering can do the clear.
 * It covers all of the subpass's views.
 */
static bool
loads_with_subpass(const struct tvk_subpass *subpass, uint32_t number)
{
   if (number == VK_ATTACHMENT_UNUSED)
      return false;

   const struct tvk_attachment_use *use = &subpass->uses[number];
   return use->is_target && use->first_views == MAX2(subpass->view_mask, 1u);
}

/* The application's view may have been made only for reading. */
static void
init_target_view(struct tvk_cmd *cmd, struct tvk_image_view *view,
                 const struct tvk_image_view *like)
{
   VkImageViewCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
      .image = tvk_image_handle(like->image),
      .viewType = like->type,
      .format = like->format,
      .subresourceRange = like->range,
   };

   info.subresourceRange.aspectMask = tvk_format_aspects(like->format);
   tvk_image_view_init_transient(
      cmd, view, &info,
      info.subresourceRange.aspectMask & VK_IMAGE_ASPECT_COLOR_BIT
         ? VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT
         : VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT);
}

static void
clear_alone(struct tvk_cmd *cmd, uint32_t number, uint32_t views)
{
   const struct tvk_pass_instance *instance = cmd->pass;
   struct tvk_image_view view;
   struct rendering r;
   VkRenderingAttachmentInfo *targets[] = {&r.colors[0], &r.depth, &r.stencil};

   init_target_view(cmd, &view,
                    tvk_image_view(instance->attachments[number].view));
   init_rendering(&r, instance, instance->subpass->view_mask ? views : 0);
   for (unsigned i = 0; i < ARRAY_SIZE(targets); i++) {
      *targets[i] = describe_target(instance, number,
                                    VK_IMAGE_ASPECT_COLOR_BIT << i, true);
      if (targets[i]->imageView)
         targets[i]->imageView = tvk_image_view_handle(&view);
   }
   r.info.colorAttachmentCount = r.colors[0].imageView != VK_NULL_HANDLE;

   tvk_CmdBeginRendering(tvk_cmd_handle(cmd), &r.info);
   tvk_CmdEndRendering(tvk_cmd_handle(cmd));
   tvk_cmd_barrier(cmd);
}

static VkRenderingAttachmentInfo
subpass_target(const struct tvk_pass_instance *instance, uint32_t number,
               VkImageAspectFlagBits aspect, uint32_t resolve,
               VkResolveModeFlagBits mode)
{
   VkRenderingAttachmentInfo info = describe_target(
      instance, number, aspect, loads_with_subpass(instance->subpass, number));

   if (info.imageView && mode != VK_RESOLVE_MODE_NONE)
      info.resolveImageView = view_with(instance, resolve, aspect);
   if (info.resolveImageView) {
      info.resolveMode = mode;
      info.resolveImageLayout = VK_IMAGE_LAYOUT_GENERAL;
   }
   return info;
}

static VkResolveModeFlagBits
color_resolve_mode(const struct tvk_render_pass *pass, uint32_t resolve)
{
   if (resolve == VK_ATTACHMENT_UNUSED)
      return VK_RESOLVE_MODE_NONE;

   VkFormat format = pass->attachments[resolve].format;
   return isl_is_integer(tvk_format(format, VK_IMAGE_ASPECT_COLOR_BIT))
             ? VK_RESOLVE_MODE_SAMPLE_ZERO_BIT
             : VK_RESOLVE_MODE_AVERAGE_BIT;
}

static void
begin_subpass(struct tvk_cmd *cmd, VkSubpassContents contents)
{
   const struct tvk_pass_instance *instance = cmd->pass;
   const struct tvk_render_pass *pass = instance->pass;
   const struct tvk_subpass *s = instance->subpass;
   struct rendering r;

   tvk_cmd_barrier(cmd);
   for (uint32_t i = 0; i < pass->attachment_count; i++) {
      if (pass->attachments[i].cleared && s->uses[i].first_views &&
          !loads_with_subpass(s, i))
         clear_alone(cmd, i, s->uses[i].first_views);
   }

   init_rendering(&r, instance, s->view_mask);
   if (contents == VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS)
      r.info.flags = VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT;
   r.info.colorAttachmentCount = s->color_count;
   for (uint32_t i = 0; i < s->color_count; i++) {
      r.colors[i] = subpass_target(
         instance, s->colors[i], VK_IMAGE_ASPECT_COLOR_BIT,
         s->color_resolves[i], color_resolve_mode(pass, s->color_resolves[i]));
   }
   r.depth =
      subpass_target(instance, s->depth_stencil, VK_IMAGE_ASPECT_DEPTH_BIT,
                     s->depth_stencil_resolve, s->depth_mode);
   r.stencil =
      subpass_target(instance, s->depth_stencil, VK_IMAGE_ASPECT_STENCIL_BIT,
                     s->depth_stencil_resolve, s->stencil_mode);
   tvk_CmdBeginRendering(tvk_cmd_handle(cmd), &r.info);
}

void
tvk_CmdBeginRenderPass(VkCommandBuffer handle,
                       const VkRenderPassBeginInfo *info,
                       VkSubpassContents contents)
{
   struct tvk_cmd *cmd = tvk_cmd(handle);
   const struct tvk_render_pass *pass = tvk_render_pass(info->renderPass);
   const struct tvk_framebuffer *framebuffer =
      tvk_framebuffer(info->framebuffer);
   const VkRenderPassAttachmentBeginInfo *imageless =
      tvk_find(info->pNext, RENDER_PASS_ATTACHMENT_BEGIN_INFO);
   const VkImageView *views = imageless && imageless->attachmentCount
                                 ? imageless->pAttachments
                                 : framebuffer->views;

   struct tvk_pass_instance *instance = tvk_cmd_host_alloc(
      cmd, sizeof(*instance) +
              pass->attachment_count * sizeof(instance->attachments[0]));
   cmd->pass = instance;
   if (!instance)
      return;

   *instance = (struct tvk_pass_instance){
      pass, pass->subpasses, tvk_render_area(info->renderArea, info->pNext),
      framebuffer->layers};
   for (uint32_t i = 0; i < pass->attachment_count; i++) {
      instance->attachments[i].view = views[i];
      if (pass->attachments[i].cleared && i < info->clearValueCount)
         instance->attachments[i].clear = info->pClearValues[i];
   }
   begin_subpass(cmd, contents);
}

void
tvk_CmdNextSubpass(VkCommandBuffer handle, VkSubpassContents contents)
{
   struct tvk_cmd *cmd = tvk_cmd(handle);
   if (!cmd->pass)
      return;

   tvk_CmdEndRendering(handle);
   cmd->pass->subpass++;
   begin_subpass(cmd, contents);
}

void
tvk_CmdEndRenderPass(VkCommandBuffer handle)
{
   struct tvk_cmd *cmd = tvk_cmd(handle);
   if (!cmd->pass)
      return;

   tvk_CmdEndRendering(handle);
   tvk_cmd_barrier(cmd);
   cmd->pass = NULL;
}

void
tvk_CmdBeginRenderPass2(VkCommandBuffer handle,
                        const VkRenderPassBeginInfo *info,
                        const VkSubpassBeginInfo *begin)
{
   tvk_CmdBeginRenderPass(handle, info, begin->contents);
}

void
tvk_CmdNextSubpass2(VkCommandBuffer handle, const VkSubpassBeginInfo *begin,
                    UNUSED const VkSubpassEndInfo *end)
{
   tvk_CmdNextSubpass(handle, begin->contents);
}

void
tvk_CmdEndRenderPass2(VkCommandBuffer handle,
                      UNUSED const VkSubpassEndInfo *end)
{
   tvk_CmdEndRenderPass(handle);
}
