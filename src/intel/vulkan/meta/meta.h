/* The driver's own GPU work: copies, clears, blits and resolves. */
#pragma once

#include "intel/vulkan/cmd/cmd.h"

VkResult tvk_meta_init(struct tvk_device *device);
void tvk_meta_finish(struct tvk_device *device);

/* Resolves one aspect of an attachment, after rendering has ended and its
 * writes are flushed. It covers the views of `view_mask`, or else `layers`
 * layers.
 */
void tvk_meta_resolve_attachment(struct tvk_cmd *cmd,
                                 const struct tvk_image_view *from,
                                 const struct tvk_image_view *to,
                                 VkImageAspectFlagBits aspect,
                                 VkResolveModeFlagBits mode, VkRect2D area,
                                 uint32_t layers, uint32_t view_mask);
