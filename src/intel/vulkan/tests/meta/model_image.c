#include "intel/vulkan/tests/meta/model_image.h"

#include <stdlib.h>

uint32_t
random_below(uint32_t limit)
{
   static unsigned seed = 1;
   return rand_r(&seed) / 7 % limit;
}

void
model_flush(const struct vulkan_rig *rig)
{
   const VkCommandBufferBeginInfo begin = {
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
   };
   rig_submit(rig);
   assert_vk(vkQueueWaitIdle(rig->queue));
   assert_vk(vkBeginCommandBuffer(rig->commands, &begin));
}

uint8_t *
model_buffer(const struct vulkan_rig *rig, size_t size, VkBuffer *buffer)
{
   const VkBufferCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
      .size = size,
      .usage =
         VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT,
   };
   uint8_t *bytes = rig_create_buffer(rig, &info, buffer);

   for (size_t i = 0; i < size; i++)
      bytes[i] = random_below(256);
   return bytes;
}

static bool
is_3d(const struct model_image *image)
{
   return image->info.imageType == VK_IMAGE_TYPE_3D;
}

static uint32_t
minify(uint32_t size, uint32_t level)
{
   return MAX2(size >> level, 1);
}

struct model_box
model_whole(const struct model_image *image, uint32_t level)
{
   const VkExtent3D *extent = &image->info.extent;
   uint32_t block = image->format.block;

   return (struct model_box){
      .level = level,
      .size = {DIV_ROUND_UP(minify(extent->width, level), block),
               DIV_ROUND_UP(minify(extent->height, level), block),
               minify(extent->depth, level) * image->info.arrayLayers},
   };
}

static VkImageSubresourceRange
all_of(const struct model_image *image)
{
   return (VkImageSubresourceRange){
      image->format.aspect | image->format.other_aspect, 0,
      VK_REMAINING_MIP_LEVELS, 0, VK_REMAINING_ARRAY_LAYERS};
}

void
model_create(const struct vulkan_rig *rig, struct model_image *image,
             struct model_format format, VkImageCreateInfo info)
{
   VkMemoryRequirements needs;

   info.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO;
   info.format = format.format;
   info.usage |=
      VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT;
   *image = (struct model_image){.info = info, .format = format};
   assert_vk(vkCreateImage(rig->device, &info, NULL, &image->handle));
   vkGetImageMemoryRequirements(rig->device, image->handle, &needs);
   assert_vk(vkBindImageMemory(rig->device, image->handle,
                               rig_allocate(rig, needs), 0));

   const VkImageMemoryBarrier layout = {
      .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
      .dstAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
      .newLayout = GENERAL,
      .image = image->handle,
      .subresourceRange = all_of(image),
   };
   vkCmdPipelineBarrier(rig->commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT,
                        VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0, NULL,
                        1, &layout);
   for (uint32_t i = 0; i < info.mipLevels; i++) {
      image->levels[i] = calloc(model_blocks(model_whole(image, i)),
                                (size_t)format.bytes * info.samples);
   }
}

void
model_destroy(const struct vulkan_rig *rig, struct model_image *image)
{
   vkDestroyImage(rig->device, image->handle, NULL);
   for (uint32_t i = 0; i < image->info.mipLevels; i++)
      free(image->levels[i]);
}

VkImageView
model_view(const struct vulkan_rig *rig, const struct model_image *image,
           uint32_t level)
{
   VkImageViewCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
      .image = image->handle,
      .viewType = VK_IMAGE_VIEW_TYPE_2D_ARRAY,
      .format = image->format.format,
      .subresourceRange = all_of(image),
   };
   VkImageView view;

   info.subresourceRange.baseMipLevel = level;
   info.subresourceRange.levelCount = 1;
   assert_vk(vkCreateImageView(rig->device, &info, NULL, &view));
   return view;
}

/* Aligned boxes take other paths than the rest, so they must not be rare. */
struct model_box
model_random_place(const struct model_image *image, struct model_box *like)
{
   struct model_box box =
      model_whole(image, random_below(image->info.mipLevels));
   uint32_t alignment = 1u << random_below(5);

   for (unsigned i = 0; i < 3; i++) {
      like->size[i] = MIN2(like->size[i], box.size[i]);
      box.at[i] = random_below(box.size[i] - like->size[i] + 1);
      box.at[i] &= i < 2 ? -alignment : UINT32_MAX;
      box.size[i] = like->size[i];
   }
   return box;
}

struct model_box
model_random_box(const struct model_image *image)
{
   struct model_box like = model_whole(image, 0);

   for (unsigned i = 0; i < 3; i++)
      like.size[i] = 1 + random_below(like.size[i]);
   return model_random_place(image, &like);
}

uint8_t *
model_block(const struct model_image *image, struct model_box box, uint32_t n)
{
   struct model_box whole = model_whole(image, box.level);
   size_t x = box.at[0] + n % box.size[0];
   size_t y = box.at[1] + n / box.size[0] % box.size[1];
   size_t z = box.at[2] + n / box.size[0] / box.size[1];

   return image->levels[box.level] +
          ((z * whole.size[1] + y) * whole.size[0] + x) * image->format.bytes *
             image->info.samples;
}

VkImageSubresourceLayers
model_layers(const struct model_image *image, struct model_box box)
{
   return (VkImageSubresourceLayers){image->format.aspect, box.level,
                                     is_3d(image) ? 0 : box.at[2],
                                     is_3d(image) ? 1 : box.size[2]};
}

VkOffset3D
model_offset(const struct model_image *image, struct model_box box)
{
   return (VkOffset3D){box.at[0] * image->format.block,
                       box.at[1] * image->format.block,
                       is_3d(image) ? box.at[2] : 0};
}

VkExtent3D
model_extent(const struct model_image *image, struct model_box box)
{
   const VkExtent3D *extent = &image->info.extent;
   VkOffset3D at = model_offset(image, box);
   uint32_t block = image->format.block;

   return (VkExtent3D){
      MIN2(box.size[0] * block, minify(extent->width, box.level) - at.x),
      MIN2(box.size[1] * block, minify(extent->height, box.level) - at.y),
      is_3d(image) ? box.size[2] : 1};
}

struct staging {
   VkBuffer buffer;
   uint8_t *bytes;
   size_t size;
   uint32_t row, rows; /* In blocks. */
   VkBufferImageCopy region;
};

static struct staging
stage(const struct vulkan_rig *rig, const struct model_image *image,
      struct model_box box)
{
   const struct model_format *format = &image->format;
   bool is_color = format->aspect == VK_IMAGE_ASPECT_COLOR_BIT;
   struct staging s = {
      .row = box.size[0] + random_below(4),
      .rows = box.size[1] + random_below(2),
      .region.bufferOffset = random_below(6) * (is_color ? format->bytes : 4),
      .region.imageSubresource = model_layers(image, box),
      .region.imageOffset = model_offset(image, box),
      .region.imageExtent = model_extent(image, box),
   };

   s.region.bufferRowLength = s.row * format->block;
   s.region.bufferImageHeight = s.rows * format->block;
   s.size =
      s.region.bufferOffset + s.row * s.rows * box.size[2] * format->bytes;
   s.bytes = model_buffer(rig, s.size, &s.buffer);
   return s;
}

static size_t
staged_offset(const struct staging *s, const struct model_image *image,
              struct model_box box, uint32_t n)
{
   size_t row = n / box.size[0];
   row = row / box.size[1] * s->rows + row % box.size[1];
   return s->region.bufferOffset +
          (row * s->row + n % box.size[0]) * image->format.bytes;
}

static bool
is_wide_depth(const struct model_image *image)
{
   return image->format.aspect == VK_IMAGE_ASPECT_DEPTH_BIT &&
          image->format.bytes == 4;
}

void
model_upload(const struct vulkan_rig *rig, struct model_image *image,
             struct model_box box)
{
   struct staging s = stage(rig, image, box);

   for (uint32_t n = 0; n < model_blocks(box); n++) {
      uint8_t *block = s.bytes + staged_offset(&s, image, box, n);
      /* As a float, that is between 0 and 1. */
      if (is_wide_depth(image))
         block[3] = 0x3e;
      memcpy(model_block(image, box, n), block, image->format.bytes);
   }
   vkCmdCopyBufferToImage(rig->commands, s.buffer, image->handle, GENERAL, 1,
                          &s.region);
   rig_barrier(rig);
}

void
model_check(const struct vulkan_rig *rig, const struct model_image *image,
            struct model_box box)
{
   struct staging s = stage(rig, image, box);
   uint8_t *expected = memcpy(malloc(s.size), s.bytes, s.size);
   bool has_padding = is_wide_depth(image) &&
                      image->format.format == VK_FORMAT_D24_UNORM_S8_UINT;

   vkCmdCopyImageToBuffer(rig->commands, image->handle, GENERAL, s.buffer, 1,
                          &s.region);
   model_flush(rig);
   for (uint32_t n = 0; n < model_blocks(box); n++) {
      size_t offset = staged_offset(&s, image, box, n);
      memcpy(expected + offset, model_block(image, box, n),
             image->format.bytes);
      if (has_padding)
         expected[offset + 3] = s.bytes[offset + 3];
   }

   size_t at = 0;
   while (at < s.size && s.bytes[at] == expected[at])
      at++;
   if (at < s.size) {
      fail_msg("format %d, aspect %d, level %u: byte %zu is %u and not %u",
               image->format.format, image->format.aspect, box.level, at,
               s.bytes[at], expected[at]);
   }
   free(expected);
}

/* A block that the edge cuts can be copied only to another such. */
static bool
has_whole_blocks(const struct model_image *image, struct model_box box)
{
   VkExtent3D extent = model_extent(image, box);
   return (extent.width | extent.height) % image->format.block == 0;
}

void
model_copy(const struct vulkan_rig *rig, const struct model_image *from,
           struct model_image *to)
{
   struct model_box source = model_random_box(from);
   struct model_box target = model_random_place(to, &source);
   VkImageCopy region = {
      model_layers(from, source), model_offset(from, source),
      model_layers(to, target),   model_offset(to, target),
      model_extent(from, source),
   };

   if (!has_whole_blocks(from, source) || !has_whole_blocks(to, target))
      return;
   if (is_3d(to))
      region.extent.depth = target.size[2];
   vkCmdCopyImage(rig->commands, from->handle, GENERAL, to->handle, GENERAL, 1,
                  &region);
   rig_barrier(rig);
   for (uint32_t n = 0; n < model_blocks(source); n++) {
      memcpy(model_block(to, target, n), model_block(from, source, n),
             (size_t)to->format.bytes * to->info.samples);
   }
}
