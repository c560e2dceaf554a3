/* Blits and resolves, which convert texels: the sampler reads them, and a
 * rectangle is drawn in each layer of the target.
 */
#include <math.h>
#include <stdlib.h>

#include "intel/vulkan/meta/programs.h"

/* One level of an image, as a format sees it. */
struct subresource {
   const struct tvk_image *image;
   VkFormat format;
   uint32_t level;
};

/* The source's position is the target's times the scale, plus the offset. For
 * both, z counts slices or else the layers of the whole image.
 */
struct conversion {
   struct subresource from, to;
   VkImageAspectFlagBits aspect;
   VkResolveModeFlagBits resolve;
   bool linear;
   VkClearRect target;
   double scale[3], offset[3];
};

static void
make_view(struct tvk_cmd *cmd, struct tvk_image_view *view,
          struct subresource from, VkImageAspectFlags aspect,
          VkImageUsageFlags usage)
{
   const struct tvk_image *image = from.image;
   VkImageViewCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
      .image = tvk_image_handle(image),
      .viewType = VK_IMAGE_VIEW_TYPE_2D_ARRAY,
      .format = from.format,
      .subresourceRange = {aspect, from.level, 1, 0, image->layers},
   };

   if (image->type == VK_IMAGE_TYPE_1D)
      info.viewType = VK_IMAGE_VIEW_TYPE_1D_ARRAY;
   else if (image->type == VK_IMAGE_TYPE_3D &&
            usage == VK_IMAGE_USAGE_SAMPLED_BIT)
      info.viewType = VK_IMAGE_VIEW_TYPE_3D;
   else if (image->type == VK_IMAGE_TYPE_3D)
      info.subresourceRange.layerCount =
         MAX2(image->extent.depth >> from.level, 1);
   tvk_image_view_init_transient(cmd, view, &info, usage);
}

static void
begin_rendering(struct tvk_cmd *cmd, const struct conversion *c,
                struct tvk_image_view *view)
{
   bool is_color = c->aspect == VK_IMAGE_ASPECT_COLOR_BIT;
   const VkRenderingAttachmentInfo attachment = {
      .sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
      .imageView = tvk_image_view_handle(view),
      .imageLayout = VK_IMAGE_LAYOUT_GENERAL,
   };
   const VkRenderingInfo info = {
      .sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
      .renderArea = c->target.rect,
      .layerCount = c->target.baseArrayLayer + c->target.layerCount,
      .colorAttachmentCount = is_color,
      .pColorAttachments = &attachment,
      .pDepthAttachment =
         c->aspect == VK_IMAGE_ASPECT_DEPTH_BIT ? &attachment : NULL,
      .pStencilAttachment =
         c->aspect == VK_IMAGE_ASPECT_STENCIL_BIT ? &attachment : NULL,
   };

   make_view(cmd, view, c->to, c->aspect,
             is_color ? VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT
                      : VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT);
   tvk_CmdBeginRendering(tvk_cmd_handle(cmd), &info);
}

/* A filter takes fractions of the size, but whole numbers for layers. */
static void
push_mapping(struct tvk_cmd *cmd, const struct conversion *c, uint32_t layer)
{
   const struct tvk_image *image = c->from.image;
   struct isl_level level =
      isl_level(tvk_image_plane(image, c->aspect), c->from.level);
   double width = c->linear ? level.width : 1;
   double height = c->linear ? level.height : 1;
   double z = (layer + 0.5) * c->scale[2] + c->offset[2];
   struct {
      float scale[2], offset[2], slice;
   } mapping = {
      {c->scale[0] / width, c->scale[1] / height},
      {c->offset[0] / width, c->offset[1] / height},
      c->linear && image->type == VK_IMAGE_TYPE_3D ? z / level.depth : floor(z),
   };

   if (image->type == VK_IMAGE_TYPE_1D) {
      mapping.scale[1] = 0;
      mapping.offset[1] = mapping.slice;
      mapping.slice = 0;
   }
   meta_push(cmd, &mapping, sizeof(mapping));
}

static struct meta_key
choose_program(const struct conversion *c)
{
   return (struct meta_key){
      .program = c->resolve ? META_PROGRAM_RESOLVE : META_PROGRAM_BLIT,
      .constants = {c->aspect, c->resolve ? c->resolve : c->linear,
                    c->from.image->samples},
      .color_targets = c->aspect == VK_IMAGE_ASPECT_COLOR_BIT,
      .aspects = c->aspect,
      .samples = 1,
   };
}

static void
convert(struct tvk_cmd *cmd, const struct conversion *c)
{
   struct tvk_image_view source, target;
   VkClearRect rect = {c->target.rect, c->target.baseArrayLayer, 1};

   if (!rect.rect.extent.width || !rect.rect.extent.height ||
       !c->target.layerCount || !meta_bind(cmd, choose_program(c)))
      return;

   make_view(cmd, &source, c->from, c->aspect, VK_IMAGE_USAGE_SAMPLED_BIT);
   meta_bind_texture(cmd, &source);
   begin_rendering(cmd, c, &target);
   for (uint32_t i = 0; i < c->target.layerCount; i++, rect.baseArrayLayer++) {
      push_mapping(cmd, c, rect.baseArrayLayer);
      meta_draw(cmd, &rect, 0);
   }
   tvk_CmdEndRendering(tvk_cmd_handle(cmd));
}

static struct subresource
of_image(VkImage handle, const VkImageSubresourceLayers *layers)
{
   const struct tvk_image *image = tvk_image(handle);
   return (struct subresource){image, image->format, layers->mipLevel};
}

/* Each axis goes from its first end to its second, so it may be mirrored. */
static void
find_ends(int32_t ends[3][2], const VkOffset3D offsets[2],
          const VkImageSubresourceLayers *layers)
{
   for (unsigned i = 0; i < 2; i++) {
      ends[0][i] = offsets[i].x;
      ends[1][i] = offsets[i].y;
      ends[2][i] = layers->baseArrayLayer + offsets[i].z * layers->layerCount;
   }
}

static void
blit(struct tvk_cmd *cmd, VkImage from, VkImage to, const VkImageBlit *region,
     VkFilter filter)
{
   struct conversion c = {
      .from = of_image(from, &region->srcSubresource),
      .to = of_image(to, &region->dstSubresource),
      .linear = filter == VK_FILTER_LINEAR,
   };
   int32_t source[3][2], target[3][2], low[3];
   uint32_t size[3];

   find_ends(source, region->srcOffsets, &region->srcSubresource);
   find_ends(target, region->dstOffsets, &region->dstSubresource);
   for (unsigned i = 0; i < 3; i++) {
      int32_t length = target[i][1] - target[i][0];
      if (!length)
         return;
      low[i] = MIN2(target[i][0], target[i][1]);
      size[i] = abs(length);
      c.scale[i] = (double)(source[i][1] - source[i][0]) / length;
      c.offset[i] = source[i][0] - target[i][0] * c.scale[i];
   }
   c.target =
      (VkClearRect){{{low[0], low[1]}, {size[0], size[1]}}, low[2], size[2]};

   foreach_bit(bit, region->srcSubresource.aspectMask) {
      c.aspect = 1u << bit;
      convert(cmd, &c);
   }
}

void
tvk_CmdBlitImage(VkCommandBuffer handle, VkImage from,
                 UNUSED VkImageLayout from_layout, VkImage to,
                 UNUSED VkImageLayout to_layout, uint32_t count,
                 const VkImageBlit *regions, VkFilter filter)
{
   struct tvk_cmd *cmd = tvk_cmd(handle);
   for_regions(cmd, count, blit(cmd, from, to, &regions[i], filter));
}

void
tvk_CmdBlitImage2(VkCommandBuffer handle, const VkBlitImageInfo2 *info)
{
   struct tvk_cmd *cmd = tvk_cmd(handle);
   for_regions(cmd, info->regionCount,
               blit(cmd, info->srcImage, info->dstImage,
                    old_form(VkImageBlit, info->pRegions[i], srcSubresource),
                    info->filter));
}

static void
resolve(struct tvk_cmd *cmd, VkImage from, VkImage to,
        const VkImageResolve *region)
{
   const VkOffset3D *from_at = &region->srcOffset, *to_at = &region->dstOffset;
   const VkImageSubresourceLayers *layers = &region->dstSubresource;
   int32_t first_layer = layers->baseArrayLayer + to_at->z;
   struct conversion c = {
      .from = of_image(from, &region->srcSubresource),
      .to = of_image(to, layers),
      .aspect = VK_IMAGE_ASPECT_COLOR_BIT,
      .resolve = isl_is_integer(tvk_image(from)->planes[0].format)
                    ? VK_RESOLVE_MODE_SAMPLE_ZERO_BIT
                    : VK_RESOLVE_MODE_AVERAGE_BIT,
      .target = {{{to_at->x, to_at->y},
                  {region->extent.width, region->extent.height}},
                 first_layer,
                 layers->layerCount},
      .scale = {1, 1, 1},
      .offset = {from_at->x - to_at->x, from_at->y - to_at->y,
                 (double)region->srcSubresource.baseArrayLayer - first_layer},
   };
   convert(cmd, &c);
}

void
tvk_CmdResolveImage(VkCommandBuffer handle, VkImage from,
                    UNUSED VkImageLayout from_layout, VkImage to,
                    UNUSED VkImageLayout to_layout, uint32_t count,
                    const VkImageResolve *regions)
{
   struct tvk_cmd *cmd = tvk_cmd(handle);
   for_regions(cmd, count, resolve(cmd, from, to, &regions[i]));
}

void
tvk_CmdResolveImage2(VkCommandBuffer handle, const VkResolveImageInfo2 *info)
{
   struct tvk_cmd *cmd = tvk_cmd(handle);
   for_regions(
      cmd, info->regionCount,
      resolve(cmd, info->srcImage, info->dstImage,
              old_form(VkImageResolve, info->pRegions[i], srcSubresource)));
}

void
tvk_meta_resolve_attachment(struct tvk_cmd *cmd,
                            const struct tvk_image_view *from,
                            const struct tvk_image_view *to,
                            VkImageAspectFlagBits aspect,
                            VkResolveModeFlagBits mode, VkRect2D area,
                            uint32_t layers, uint32_t view_mask)
{
   uint32_t first_layer = to->range.baseArrayLayer;
   struct conversion c = {
      .from = {from->image, from->format, from->range.baseMipLevel},
      .to = {to->image, to->format, to->range.baseMipLevel},
      .aspect = aspect,
      .resolve = mode,
      .target = {area, first_layer, view_mask ? 1 : layers},
      .scale = {1, 1, 1},
      .offset = {0, 0, (double)from->range.baseArrayLayer - first_layer},
   };
   struct tvk_bound saved;

   tvk_cmd_save(cmd, &saved);
   foreach_bit(view, view_mask ? view_mask : 1) {
      c.target.baseArrayLayer = first_layer + view;
      convert(cmd, &c);
   }
   tvk_cmd_restore(cmd, &saved);
}
