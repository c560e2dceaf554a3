/* Creates render passes and framebuffers. */
#include "intel/vulkan/pipeline/render_pass.h"

#include "intel/vulkan/resources/image.h"

enum role {
   ROLE_TARGET,
   ROLE_OTHER, /* An input, or what a target is resolved to. */
};

/* An array of either version of VkAttachmentReference. */
struct references {
   const uint32_t *first; /* Its first attachment number, or NULL. */
   size_t stride;
};

#define REFERENCES(array)                                                      \
   ((struct references){(array) ? &(array)->attachment : NULL,                 \
                        sizeof(*(array))})

/* Either version of VkSubpassDescription. */
struct subpass_description {
   uint32_t view_mask, color_count, input_count;
   struct references colors, color_resolves, inputs, depth_stencil;
   const VkSubpassDescriptionDepthStencilResolve *resolve;
};

#define DESCRIBE_SUBPASS(from)                                                 \
   ((struct subpass_description){                                              \
      .color_count = (from)->colorAttachmentCount,                             \
      .input_count = (from)->inputAttachmentCount,                             \
      .colors = REFERENCES((from)->pColorAttachments),                         \
      .color_resolves = REFERENCES((from)->pResolveAttachments),               \
      .inputs = REFERENCES(                                                    \
         (from)->inputAttachmentCount ? (from)->pInputAttachments : NULL),     \
      .depth_stencil = REFERENCES((from)->pDepthStencilAttachment),            \
   })

static struct tvk_render_pass *
allocate_pass(VkDevice device, const VkAllocationCallbacks *callbacks,
              uint32_t attachments, uint32_t subpasses)
{
   struct tvk_render_pass *pass = tvk_object_create(
      tvk_device(device), callbacks,
      sizeof(*pass) + subpasses * sizeof(struct tvk_subpass) +
         attachments * (sizeof(struct tvk_pass_attachment) +
                        subpasses * sizeof(struct tvk_attachment_use)));
   if (!pass)
      return NULL;

   pass->attachment_count = attachments;
   pass->attachments = (void *)(pass->subpasses + subpasses);
   struct tvk_attachment_use *uses = (void *)(pass->attachments + attachments);
   for (uint32_t i = 0; i < subpasses; i++)
      pass->subpasses[i].uses = uses + (size_t)i * attachments;
   return pass;
}

static struct tvk_pass_attachment
describe_attachment(VkFormat format, uint32_t samples, VkAttachmentLoadOp load,
                    VkAttachmentLoadOp stencil_load)
{
   VkImageAspectFlags cleared = 0;

   if (load == VK_ATTACHMENT_LOAD_OP_CLEAR)
      cleared |= VK_IMAGE_ASPECT_COLOR_BIT | VK_IMAGE_ASPECT_DEPTH_BIT;
   if (stencil_load == VK_ATTACHMENT_LOAD_OP_CLEAR)
      cleared |= VK_IMAGE_ASPECT_STENCIL_BIT;
   return (struct tvk_pass_attachment){
      format, samples, .cleared = cleared & tvk_format_aspects(format)};
}

/* Notes the use, and returns the attachment's number. */
static uint32_t
use_attachment(struct tvk_render_pass *pass, struct tvk_subpass *subpass,
               struct references references, uint32_t index, enum role role)
{
   uint32_t number =
      references.first
         ? references.first[index * references.stride / sizeof(uint32_t)]
         : VK_ATTACHMENT_UNUSED;
   if (number == VK_ATTACHMENT_UNUSED)
      return number;

   struct tvk_attachment_use *use = &subpass->uses[number];
   uint32_t views = MAX2(subpass->view_mask, 1u);
   use->first_views |= views & ~pass->attachments[number].views_used;
   use->is_target |= role == ROLE_TARGET;
   pass->attachments[number].views_used |= views;
   return number;
}

/* Subpasses are added in order, after the attachments. */
static void
add_subpass(struct tvk_render_pass *pass, struct tvk_subpass *subpass,
            const struct subpass_description *from)
{
   subpass->view_mask = from->view_mask;
   subpass->color_count = from->color_count;
   for (uint32_t i = 0; i < from->input_count; i++)
      use_attachment(pass, subpass, from->inputs, i, ROLE_OTHER);
   for (uint32_t i = 0; i < from->color_count; i++) {
      subpass->colors[i] =
         use_attachment(pass, subpass, from->colors, i, ROLE_TARGET);
      subpass->color_resolves[i] =
         use_attachment(pass, subpass, from->color_resolves, i, ROLE_OTHER);
   }

   subpass->depth_stencil =
      use_attachment(pass, subpass, from->depth_stencil, 0, ROLE_TARGET);
   subpass->depth_stencil_resolve = VK_ATTACHMENT_UNUSED;
   if (from->resolve) {
      subpass->depth_stencil_resolve = use_attachment(
         pass, subpass,
         REFERENCES(from->resolve->pDepthStencilResolveAttachment), 0,
         ROLE_OTHER);
      subpass->depth_mode = from->resolve->depthResolveMode;
      subpass->stencil_mode = from->resolve->stencilResolveMode;
   }
}

VkResult
tvk_CreateRenderPass(VkDevice device, const VkRenderPassCreateInfo *info,
                     const VkAllocationCallbacks *callbacks,
                     VkRenderPass *handle)
{
   const VkRenderPassMultiviewCreateInfo *multiview =
      tvk_find(info->pNext, RENDER_PASS_MULTIVIEW_CREATE_INFO);
   struct tvk_render_pass *pass = allocate_pass(
      device, callbacks, info->attachmentCount, info->subpassCount);
   if (!pass)
      return VK_ERROR_OUT_OF_HOST_MEMORY;

   for (uint32_t i = 0; i < info->attachmentCount; i++) {
      const VkAttachmentDescription *a = &info->pAttachments[i];
      pass->attachments[i] = describe_attachment(a->format, a->samples,
                                                 a->loadOp, a->stencilLoadOp);
   }
   for (uint32_t i = 0; i < info->subpassCount; i++) {
      struct subpass_description from = DESCRIBE_SUBPASS(&info->pSubpasses[i]);
      if (multiview && multiview->subpassCount)
         from.view_mask = multiview->pViewMasks[i];
      add_subpass(pass, &pass->subpasses[i], &from);
   }
   *handle = tvk_render_pass_handle(pass);
   return VK_SUCCESS;
}

VkResult
tvk_CreateRenderPass2(VkDevice device, const VkRenderPassCreateInfo2 *info,
                      const VkAllocationCallbacks *callbacks,
                      VkRenderPass *handle)
{
   struct tvk_render_pass *pass = allocate_pass(
      device, callbacks, info->attachmentCount, info->subpassCount);
   if (!pass)
      return VK_ERROR_OUT_OF_HOST_MEMORY;

   for (uint32_t i = 0; i < info->attachmentCount; i++) {
      const VkAttachmentDescription2 *a = &info->pAttachments[i];
      pass->attachments[i] = describe_attachment(a->format, a->samples,
                                                 a->loadOp, a->stencilLoadOp);
   }
   for (uint32_t i = 0; i < info->subpassCount; i++) {
      const VkSubpassDescription2 *subpass = &info->pSubpasses[i];
      struct subpass_description from = DESCRIBE_SUBPASS(subpass);
      from.view_mask = subpass->viewMask;
      from.resolve =
         tvk_find(subpass->pNext, SUBPASS_DESCRIPTION_DEPTH_STENCIL_RESOLVE);
      add_subpass(pass, &pass->subpasses[i], &from);
   }
   *handle = tvk_render_pass_handle(pass);
   return VK_SUCCESS;
}

void
tvk_DestroyRenderPass(VkDevice device, VkRenderPass handle,
                      const VkAllocationCallbacks *callbacks)
{
   tvk_object_destroy(tvk_device(device), callbacks, tvk_render_pass(handle));
}

void
tvk_GetRenderAreaGranularity(UNUSED VkDevice device, UNUSED VkRenderPass pass,
                             VkExtent2D *granularity)
{
   *granularity = (VkExtent2D){1, 1};
}

static VkFormat
format_with(const struct tvk_render_pass *pass, uint32_t attachment,
            VkImageAspectFlagBits aspect)
{
   if (attachment == VK_ATTACHMENT_UNUSED)
      return VK_FORMAT_UNDEFINED;

   VkFormat format = pass->attachments[attachment].format;
   return tvk_format_aspects(format) & aspect ? format : VK_FORMAT_UNDEFINED;
}

struct tvk_attachment_formats
tvk_subpass_formats(const struct tvk_render_pass *pass, uint32_t subpass)
{
   const struct tvk_subpass *s = &pass->subpasses[subpass];
   struct tvk_attachment_formats formats = {
      .view_mask = s->view_mask,
      .color_count = s->color_count,
      .depth = format_with(pass, s->depth_stencil, VK_IMAGE_ASPECT_DEPTH_BIT),
      .stencil =
         format_with(pass, s->depth_stencil, VK_IMAGE_ASPECT_STENCIL_BIT),
   };

   for (uint32_t i = 0; i < s->color_count; i++)
      formats.colors[i] =
         format_with(pass, s->colors[i], VK_IMAGE_ASPECT_COLOR_BIT);
   return formats;
}

uint32_t
tvk_subpass_samples(const struct tvk_render_pass *pass, uint32_t subpass)
{
   for (uint32_t i = 0; i < pass->attachment_count; i++) {
      if (pass->subpasses[subpass].uses[i].is_target)
         return pass->attachments[i].samples;
   }
   return 0;
}

VkResult
tvk_CreateFramebuffer(VkDevice device, const VkFramebufferCreateInfo *info,
                      const VkAllocationCallbacks *callbacks,
                      VkFramebuffer *handle)
{
   uint32_t count = info->flags & VK_FRAMEBUFFER_CREATE_IMAGELESS_BIT
                       ? 0
                       : info->attachmentCount;
   struct tvk_framebuffer *framebuffer =
      tvk_object_create(tvk_device(device), callbacks,
                        sizeof(*framebuffer) + count * sizeof(VkImageView));
   if (!framebuffer)
      return VK_ERROR_OUT_OF_HOST_MEMORY;

   framebuffer->layers = info->layers;
   for (uint32_t i = 0; i < count; i++)
      framebuffer->views[i] = info->pAttachments[i];
   *handle = tvk_framebuffer_handle(framebuffer);
   return VK_SUCCESS;
}

void
tvk_DestroyFramebuffer(VkDevice device, VkFramebuffer handle,
                       const VkAllocationCallbacks *callbacks)
{
   tvk_object_destroy(tvk_device(device), callbacks, tvk_framebuffer(handle));
}
