/* Render passes, which are played as dynamic rendering. */
#pragma once

#include "intel/vulkan/cmd/graphics_state.h"

TVK_HANDLE(framebuffer, VkFramebuffer)

/* Layouts mean nothing and every store is made, so little is kept. */
struct tvk_pass_attachment {
   VkFormat format;
   uint32_t samples;
   VkImageAspectFlags cleared; /* The aspects whose load operation clears. */
   uint32_t views_used;        /* By any subpass. */
};

/* What a subpass does with an attachment. Without multiview, view 0 stands for
 * every layer.
 */
struct tvk_attachment_use {
   uint32_t first_views; /* Those that no earlier subpass uses. */
   bool is_target;
};

/* Attachments are named by number, or are VK_ATTACHMENT_UNUSED. */
struct tvk_subpass {
   uint32_t view_mask, color_count;
   uint32_t colors[SHADER_MAX_COLOR_TARGETS];
   uint32_t color_resolves[SHADER_MAX_COLOR_TARGETS];
   uint32_t depth_stencil, depth_stencil_resolve;
   VkResolveModeFlagBits depth_mode, stencil_mode;
   struct tvk_attachment_use *uses; /* One for each attachment. */
};

struct tvk_render_pass {
   struct tvk_object object;
   uint32_t attachment_count;
   struct tvk_pass_attachment *attachments;
   struct tvk_subpass subpasses[];
};

struct tvk_framebuffer {
   struct tvk_object object;
   uint32_t layers;
   VkImageView views[]; /* None if it is imageless. */
};

struct tvk_attachment_formats
tvk_subpass_formats(const struct tvk_render_pass *pass, uint32_t subpass);

/* Of its colour, depth and stencil attachments; 0 if there are none. */
uint32_t tvk_subpass_samples(const struct tvk_render_pass *pass,
                             uint32_t subpass);
