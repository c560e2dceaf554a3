/* Formats, images, and the surface and sampler state that describes them. */
#pragma once

#include "intel/genxml/gen_surface.h"
#include "intel/isl/isl.h"
#include "intel/vulkan/core/device.h"

#define TVK_SURFACE_BYTES (GEN_SURFACE_STATE_DWORDS * sizeof(uint32_t))
#define TVK_MAX_LOD 14

static inline float
tvk_clamp(float value, float low, float high)
{
   return fminf(fmaxf(value, low), high);
}

/* The hardware's format for one aspect of a format, or NULL. For vertex fetch,
 * the aspect is colour.
 */
const struct isl_format_info *tvk_format(VkFormat format,
                                         VkImageAspectFlags aspect);
VkImageAspectFlags tvk_format_aspects(VkFormat format);
VkColorComponentFlags tvk_format_components(VkFormat format);

/* The hardware lacks a few orders of channels. Views of these formats use the
 * one with red and blue exchanged, and select the channels back.
 */
bool tvk_format_swaps_red_and_blue(VkFormat format);

/* Nothing is compressed, so layouts mean nothing. */
struct tvk_image {
   struct tvk_object object;
   VkImageType type;
   VkFormat format;
   VkImageAspectFlags aspects;
   VkExtent3D extent;
   uint32_t levels, layers, samples;
   VkImageUsageFlags usage;
   uint64_t size;

   /* Colour or depth, then stencil. Binding makes their addresses absolute. */
   struct isl_surface planes[2];
};

static inline const struct isl_surface *
tvk_image_plane(const struct tvk_image *image, VkImageAspectFlags aspect)
{
   return &image->planes[aspect == VK_IMAGE_ASPECT_STENCIL_BIT];
}

struct tvk_image_view {
   struct tvk_object object;
   const struct tvk_image *image;
   VkImageViewType type;
   VkFormat format;
   /* Without VK_REMAINING_*. For a 2D view of a 3D image, layers are slices. */
   VkImageSubresourceRange range;

   /* Surface state in GPU memory, for the usages that the view has. There is
    * none for the bits if the data port can read the format.
    */
   struct tvk_state sampled, storage, storage_bits;
   /* For a colour attachment. It is copied when rendering begins. */
   uint32_t target[GEN_SURFACE_STATE_DWORDS];
};

/* A view for the driver's own work, which needs no destroying: its state lies
 * in the command buffer, and so has no bindless handle. Whatever the image's
 * flags and usage, it may have any format with the same bytes in an element.
 * That includes a colour format for one aspect of a depth or stencil image, and
 * an uncompressed one for a single level of a compressed image, but only the
 * sampler takes W tiles or interleaved samples as colour. `usage` is one of
 * sampled, storage and an attachment's.
 */
void tvk_image_view_init_transient(struct tvk_cmd *cmd,
                                   struct tvk_image_view *view,
                                   const VkImageViewCreateInfo *info,
                                   VkImageUsageFlags usage);

struct tvk_buffer_view {
   struct tvk_object object;
   struct tvk_state texels, bits;
   VkFormat format;
   uint32_t count; /* Of texels. */
};

struct tvk_sampler {
   struct tvk_object object;
   struct tvk_state memory;
   /* The second is for views that swap red and blue: the border differs. */
   uint32_t state[2][GEN_SAMPLER_STATE_DWORDS];
   uint32_t handle[2]; /* From TVK_DYNAMIC_BASE. */
};

/* Surface state for untyped and block messages. A size of 0 gives a null one.
 */
void tvk_pack_raw_surface(const struct tvk_device *device, uint32_t *dw,
                          uint64_t address, uint64_t size);

/* The size matters when it stands for a render target. */
void tvk_pack_null_surface(const struct tvk_device *device, uint32_t *dw,
                           VkExtent3D size);

/* Makes bindless handle 0 a null surface, so it must be the first to allocate
 * in TVK_ZONE_SURFACES. The memory goes with the device.
 */
VkResult tvk_surfaces_init(struct tvk_device *device);
