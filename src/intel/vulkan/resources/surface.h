/* Packs surface state for views. */
#pragma once

#include "intel/vulkan/resources/image.h"

/* The unit that will use the state. */
enum tvk_surface_use {
   TVK_SURFACE_SAMPLED,
   TVK_SURFACE_STORAGE,
   TVK_SURFACE_TARGET,
};

struct tvk_surface_view {
   struct isl_surface surface; /* With the view's format. */
   VkImageViewType type;
   uint32_t first_level, levels, first_layer, layers;
   float min_lod;
   VkFormat format;
   VkComponentMapping components;
};

void tvk_pack_image_surface(const struct tvk_device *device, uint32_t *dw,
                            const struct tvk_surface_view *view,
                            enum tvk_surface_use use);

/* The state has `hardware`, which is `format` or has the same bits. */
void tvk_pack_texel_buffer(const struct tvk_device *device, uint32_t *dw,
                           uint64_t address, uint64_t size, VkFormat format,
                           const struct isl_format_info *hardware);
