/* Clears outside a render pass, which fill levels with one texel's bytes. */
#include <math.h>

#include "intel/vulkan/meta/bytes.h"

#define MAX_TEXEL_BYTES 16
#define SHARED_MANTISSA_BITS 9
#define SHARED_EXPONENT_BIAS 15
#define SHARED_EXPONENT_MAX 65408.0f

static uint32_t
pack_shared_exponent(union isl_color color)
{
   float largest = 0;
   int exponent;

   for (unsigned i = 0; i < 3; i++) {
      color.f[i] = color.f[i] > 0 ? MIN2(color.f[i], SHARED_EXPONENT_MAX) : 0;
      largest = MAX2(largest, color.f[i]);
   }
   frexpf(largest, &exponent);
   exponent = largest > 0 ? MAX2(exponent, -SHARED_EXPONENT_BIAS)
                          : -SHARED_EXPONENT_BIAS;
   exponent += lroundf(ldexpf(largest, SHARED_MANTISSA_BITS - exponent)) >>
               SHARED_MANTISSA_BITS;

   uint32_t packed = exponent + SHARED_EXPONENT_BIAS;
   for (unsigned i = 3; i-- > 0;) {
      packed = packed << SHARED_MANTISSA_BITS |
               lroundf(ldexpf(color.f[i], SHARED_MANTISSA_BITS - exponent));
   }
   return packed;
}

/* Texels of three channels do not divide the pattern, so every row of the image
 * is a copy of one row in the command buffer.
 */
static bool
make_source(struct tvk_cmd *cmd, const struct isl_surface *surface,
            union isl_color color, struct meta_place *source)
{
   const struct isl_format_info *format = surface->format;
   uint32_t texel[MAX_TEXEL_BYTES / 4] = {0};

   if (format->codec == ISL_CODEC_SHARED_EXPONENT) {
      texel[0] = pack_shared_exponent(color);
   } else {
      /* Red goes last, because a luminance format keeps all in one place. */
      for (unsigned i = 4; i-- > 0;)
         isl_pack(format, color, 1u << i, texel);
   }

   if (is_power_of_two(format->bytes)) {
      *source = meta_pattern(texel, format->bytes);
      return true;
   }

   struct tvk_state row = tvk_cmd_state(cmd, surface->width * format->bytes);
   for (uint32_t x = 0; row.map && x < surface->width; x++)
      memcpy((uint8_t *)row.map + x * format->bytes, texel, format->bytes);
   *source = meta_linear(row.address);
   return row.map;
}

static uint32_t
count_or_rest(uint32_t count, uint32_t first, uint32_t total)
{
   return MIN2(count, total - first);
}

static void
clear_range(struct tvk_cmd *cmd, const struct tvk_image *image,
            VkImageAspectFlags aspect, const VkImageSubresourceRange *range,
            union isl_color color)
{
   const struct isl_surface *surface = tvk_image_plane(image, aspect);
   uint32_t levels =
      count_or_rest(range->levelCount, range->baseMipLevel, image->levels);
   uint32_t layers =
      count_or_rest(range->layerCount, range->baseArrayLayer, image->layers);
   VkOffset3D corner = {0, 0, range->baseArrayLayer};
   struct meta_place source;

   if (!(range->aspectMask & aspect) ||
       !make_source(cmd, surface, color, &source))
      return;

   for (uint32_t i = range->baseMipLevel; levels--; i++) {
      struct isl_level level = isl_level(surface, i);
      VkExtent3D size = {level.width, level.height,
                         image->type == VK_IMAGE_TYPE_3D ? level.depth
                                                         : layers};
      meta_move_box(cmd, source, meta_image_place(surface, i, corner),
                    meta_image_box(surface, size));
   }
}

void
tvk_CmdClearColorImage(VkCommandBuffer handle, VkImage image_handle,
                       UNUSED VkImageLayout layout,
                       const VkClearColorValue *value, uint32_t count,
                       const VkImageSubresourceRange *ranges)
{
   struct tvk_cmd *cmd = tvk_cmd(handle);
   const struct tvk_image *image = tvk_image(image_handle);
   union isl_color color;

   memcpy(&color, value, sizeof(color));
   if (tvk_format_swaps_red_and_blue(image->format)) {
      color.u[0] = value->uint32[2];
      color.u[2] = value->uint32[0];
   }
   for_regions(
      cmd, count,
      clear_range(cmd, image, VK_IMAGE_ASPECT_COLOR_BIT, &ranges[i], color));
}

void
tvk_CmdClearDepthStencilImage(VkCommandBuffer handle, VkImage image_handle,
                              UNUSED VkImageLayout layout,
                              const VkClearDepthStencilValue *value,
                              uint32_t count,
                              const VkImageSubresourceRange *ranges)
{
   struct tvk_cmd *cmd = tvk_cmd(handle);
   const struct tvk_image *image = tvk_image(image_handle);
   union isl_color depth = {.f = {value->depth}};
   union isl_color stencil = {.u = {value->stencil & UINT8_MAX}};

   for_regions(cmd, count, {
      clear_range(cmd, image, VK_IMAGE_ASPECT_DEPTH_BIT, &ranges[i], depth);
      clear_range(cmd, image, VK_IMAGE_ASPECT_STENCIL_BIT, &ranges[i], stencil);
   });
}
