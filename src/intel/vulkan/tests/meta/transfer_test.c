/* Random copies, clears and blits, against the same done on the host. Blits and
 * attachment clears go through the sampler and the targets, so they also show
 * that the copies' idea of the tilings is the hardware's.
 */
#include "intel/vulkan/tests/meta/model_image.h"

#define COLOR VK_IMAGE_ASPECT_COLOR_BIT
#define DEPTH VK_IMAGE_ASPECT_DEPTH_BIT
#define STENCIL VK_IMAGE_ASPECT_STENCIL_BIT
#define BUFFER_BYTES 5000

static void
writes_buffers(void **state)
{
   const struct vulkan_rig *rig = *state;
   VkBuffer from, to;
   const uint8_t *source = model_buffer(rig, BUFFER_BYTES, &from);
   const uint8_t *target = model_buffer(rig, BUFFER_BYTES, &to);
   uint8_t expected[BUFFER_BYTES];

   memcpy(expected, target, BUFFER_BYTES);
   for (unsigned round = 0; round < 300; round++) {
      uint32_t unit = round % 3 ? 4 : 1, units = BUFFER_BYTES / unit;
      uint32_t count = 1 + random_below(random_below(2) ? 8 : units);
      VkBufferCopy region = {random_below(units - count + 1) * unit,
                             random_below(units - count + 1) * unit,
                             count * unit};
      const uint8_t *data = source + region.srcOffset;
      uint32_t period = round % 3 == 2 ? 4 : BUFFER_BYTES;

      if (round % 3 == 0) {
         vkCmdCopyBuffer(rig->commands, from, to, 1, &region);
      } else if (round % 3 == 1) {
         vkCmdUpdateBuffer(rig->commands, to, region.dstOffset, region.size,
                           data);
      } else {
         vkCmdFillBuffer(rig->commands, to, region.dstOffset, region.size,
                         *(const uint32_t *)data);
      }
      model_flush(rig);
      for (uint32_t i = 0; i < region.size; i++)
         expected[region.dstOffset + i] = data[i % period];
      assert_memory_equal(target, expected, BUFFER_BYTES);
   }
}

/* The regions share words but no bytes, so they need no barrier. */
static void
copies_neighbouring_bytes(void **state)
{
   const struct vulkan_rig *rig = *state;
   const VkBufferCopy regions[] = {
      {0, 10, 10}, {22, 20, 1}, {24, 21, 1}, {23, 25, 1}};
   VkBuffer buffer;
   uint8_t expected[32];
   const uint8_t *bytes = model_buffer(rig, sizeof(expected), &buffer);

   memcpy(expected, bytes, sizeof(expected));
   for (unsigned i = 0; i < ARRAY_SIZE(regions); i++) {
      memcpy(expected + regions[i].dstOffset, bytes + regions[i].srcOffset,
             regions[i].size);
   }
   vkCmdCopyBuffer(rig->commands, buffer, buffer, ARRAY_SIZE(regions), regions);
   model_flush(rig);
   assert_memory_equal(bytes, expected, sizeof(expected));
}

/* A clear value and its bytes. */
struct clear_case {
   struct model_format format;
   VkClearValue value;
   uint32_t bits[4];
};

#define PLAIN(name, bytes)                                                     \
   {                                                                           \
      VK_FORMAT_##name, COLOR, bytes, 1, 0                                     \
   }
#define INTEGERS .value.color.uint32 = {0x12, 0x34, 0x56, 0x78}
#define FRACTIONS .value.color.float32 = {1, 0.2f, 0, 0.4f}
#define QUARTER .value.depthStencil = {0.25f, 0x1a5}

/* Any bits of these survive a blit. */
static const struct clear_case renderable[] = {
   {PLAIN(R8_UINT, 1), INTEGERS, {0x12}},
   {PLAIN(R8G8_UINT, 2), INTEGERS, {0x3412}},
   {PLAIN(B8G8R8A8_UNORM, 4), FRACTIONS, {0x66ff3300}},
   {PLAIN(R16G16B16A16_UINT, 8), INTEGERS, {0x340012, 0x780056}},
   {PLAIN(R32G32B32A32_SINT, 16), INTEGERS, {0x12, 0x34, 0x56, 0x78}},
   {{VK_FORMAT_D16_UNORM, DEPTH, 2, 1, 0}, QUARTER, {0x4000}},
   {{VK_FORMAT_D24_UNORM_S8_UINT, DEPTH, 4, 1, STENCIL}, QUARTER, {0x400000}},
   {{VK_FORMAT_D32_SFLOAT, DEPTH, 4, 1, 0}, QUARTER, {0x3e800000}},
   {{VK_FORMAT_D24_UNORM_S8_UINT, STENCIL, 1, 1, DEPTH}, QUARTER, {0xa5}},
   {{VK_FORMAT_S8_UINT, STENCIL, 1, 1, 0}, QUARTER, {0xa5}},
};

static const struct clear_case unrenderable[] = {
   {PLAIN(R8_SRGB, 1), .value.color.float32 = {0.5f}, {188}},
   {PLAIN(B4G4R4A4_UNORM_PACK16, 2), FRACTIONS, {0x03f6}},
   {PLAIN(R8G8B8_UNORM, 3), FRACTIONS, {0x0033ff}},
   {PLAIN(E5B9G9R9_UFLOAT_PACK32, 4), FRACTIONS, {16u << 27 | 51 << 9 | 256}},
   {PLAIN(E5B9G9R9_UFLOAT_PACK32, 4),
    .value.color.float32 = {0.9999f, -1, 0.5f},
    {16u << 27 | 128 << 18 | 256}},
   {PLAIN(R16G16B16_UINT, 6), INTEGERS, {0x340012, 0x56}},
   {PLAIN(R32G32B32_UINT, 12), INTEGERS, {0x12, 0x34, 0x56}},
};

static VkImageCreateInfo
random_shape(VkImageType type, uint32_t scale)
{
   VkImageCreateInfo info = {
      .imageType = type,
      .extent = {4 + random_below(80 * scale), 1, 1},
      .mipLevels = 1 + random_below(MODEL_MAX_LEVELS),
      .arrayLayers = 1 + random_below(3),
      .samples = VK_SAMPLE_COUNT_1_BIT,
   };

   if (type != VK_IMAGE_TYPE_1D)
      info.extent.height += random_below(70 * scale);
   if (type == VK_IMAGE_TYPE_3D) {
      info.extent.depth += random_below(5);
      info.arrayLayers = 1;
   }
   return info;
}

static bool
is_supported(const struct vulkan_rig *rig, VkFormat format,
             const VkImageCreateInfo *info)
{
   VkImageFormatProperties limits;
   return !vkGetPhysicalDeviceImageFormatProperties(
             rig->gpu, format, info->imageType, info->tiling,
             info->usage | VK_IMAGE_USAGE_TRANSFER_DST_BIT, 0, &limits) &&
          info->mipLevels <= limits.maxMipLevels &&
          info->arrayLayers <= limits.maxArrayLayers;
}

/* Random in its shape and in its texels. */
static void
create_random(const struct vulkan_rig *rig, struct model_image *image,
              struct model_format format, VkImageType type,
              VkImageUsageFlags usage)
{
   VkImageCreateInfo info;
   unsigned tries = 0;

   do {
      assert_true(tries++ < 1000);
      info = random_shape(type, format.block);
      info.usage = usage;
      info.tiling =
         random_below(4) ? VK_IMAGE_TILING_OPTIMAL : VK_IMAGE_TILING_LINEAR;
   } while (!is_supported(rig, format.format, &info));

   model_create(rig, image, format, info);
   for (uint32_t i = 0; i < info.mipLevels; i++)
      model_upload(rig, image, model_whole(image, i));
}

static void
check_and_destroy(const struct vulkan_rig *rig, struct model_image *image)
{
   model_check(rig, image, model_random_box(image));
   for (uint32_t i = 0; i < image->info.mipLevels; i++)
      model_check(rig, image, model_whole(image, i));
   model_destroy(rig, image);
}

static VkImageType
random_type(struct model_format format)
{
   return format.aspect == COLOR ? random_below(3) : VK_IMAGE_TYPE_2D;
}

static void
copy_between(const struct vulkan_rig *rig, struct model_format from_format,
             struct model_format to_format, VkImageType type)
{
   struct model_image from, to;
   bool mixes = to_format.aspect == COLOR && type != VK_IMAGE_TYPE_1D;

   create_random(rig, &from, from_format, type, 0);
   create_random(rig, &to, to_format,
                 mixes ? VK_IMAGE_TYPE_2D + random_below(2) : type, 0);
   for (unsigned i = 0; i < 4; i++) {
      model_upload(rig, &from, model_random_box(&from));
      model_copy(rig, &from, &to);
   }
   check_and_destroy(rig, &from);
   check_and_destroy(rig, &to);
}

static void
copies_images(void **state)
{
   for (unsigned i = 0; i < 3 * ARRAY_SIZE(renderable); i++) {
      struct model_format format = renderable[i / 3].format;
      copy_between(*state, format, format, random_type(format));
   }
   for (unsigned i = 0; i < ARRAY_SIZE(unrenderable); i++) {
      struct model_format format = unrenderable[i].format;
      copy_between(*state, format, format, VK_IMAGE_TYPE_2D);
   }
}

static void
copies_compressed_blocks(void **state)
{
   static const struct model_format formats[][2] = {
      {{VK_FORMAT_BC1_RGB_UNORM_BLOCK, COLOR, 8, 4, 0}, PLAIN(R32G32_UINT, 8)},
      {{VK_FORMAT_BC7_UNORM_BLOCK, COLOR, 16, 4, 0},
       PLAIN(R32G32B32A32_UINT, 16)},
   };

   for (unsigned i = 0; i < 8; i++) {
      copy_between(*state, formats[i / 4][i % 2], formats[i / 4][i / 2 % 2],
                   VK_IMAGE_TYPE_2D);
   }
}

/* Only a few pages of the buffer are touched. Both its rows and its slices lie
 * further apart than one dispatch reaches.
 */
static void
copies_distant_rows(void **state)
{
   const struct vulkan_rig *rig = *state;
   const size_t pitch = 70000001;
   const VkBufferCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
      .size = 15 * pitch,
      .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT,
   };
   VkBuffer buffer;
   const uint8_t *bytes = rig_create_buffer(rig, &info, &buffer);
   struct model_image image;

   model_create(rig, &image, renderable[0].format,
                (VkImageCreateInfo){.imageType = VK_IMAGE_TYPE_3D,
                                    .extent = {7, 5, 3},
                                    .mipLevels = 1,
                                    .arrayLayers = 1,
                                    .samples = VK_SAMPLE_COUNT_1_BIT});
   struct model_box box = model_whole(&image, 0);
   VkBufferImageCopy region = {.bufferRowLength = pitch,
                               .imageSubresource = model_layers(&image, box),
                               .imageExtent = image.info.extent};

   model_upload(rig, &image, box);
   vkCmdCopyImageToBuffer(rig->commands, image.handle, GENERAL, buffer, 1,
                          &region);
   model_flush(rig);
   for (uint32_t row = 0; row < 15; row++)
      assert_memory_equal(bytes + row * pitch,
                          model_block(&image, box, 7 * row), 7);
   model_destroy(rig, &image);
}

static void
fill_model(struct model_image *image, struct model_box box, const void *bits)
{
   for (uint32_t n = 0; n < model_blocks(box); n++)
      memcpy(model_block(image, box, n), bits, image->format.bytes);
}

static void
clear_image(const struct vulkan_rig *rig, const struct clear_case *clear,
            VkImageType type)
{
   struct model_image image;

   create_random(rig, &image, clear->format, type, 0);
   VkImageSubresourceLayers layers =
      model_layers(&image, model_random_box(&image));
   VkImageSubresourceRange range = {layers.aspectMask, layers.mipLevel,
                                    VK_REMAINING_MIP_LEVELS,
                                    layers.baseArrayLayer, layers.layerCount};

   if (range.aspectMask == COLOR) {
      vkCmdClearColorImage(rig->commands, image.handle, GENERAL,
                           &clear->value.color, 1, &range);
   } else {
      vkCmdClearDepthStencilImage(rig->commands, image.handle, GENERAL,
                                  &clear->value.depthStencil, 1, &range);
   }
   rig_barrier(rig);

   for (uint32_t i = range.baseMipLevel; i < image.info.mipLevels; i++) {
      struct model_box box = model_whole(&image, i);
      if (type != VK_IMAGE_TYPE_3D) {
         box.at[2] = range.baseArrayLayer;
         box.size[2] = range.layerCount;
      }
      fill_model(&image, box, clear->bits);
   }
   check_and_destroy(rig, &image);
}

static void
clears_images(void **state)
{
   for (unsigned i = 0; i < 3 * ARRAY_SIZE(renderable); i++) {
      const struct clear_case *clear = &renderable[i / 3];
      clear_image(*state, clear, random_type(clear->format));
   }
   for (unsigned i = 0; i < ARRAY_SIZE(unrenderable); i++)
      clear_image(*state, &unrenderable[i], VK_IMAGE_TYPE_2D);
}

static void
clear_attachment(const struct vulkan_rig *rig, const struct clear_case *clear,
                 bool multiview)
{
   VkImageAspectFlags aspect = clear->format.aspect;
   struct model_image image;

   create_random(rig, &image, clear->format, VK_IMAGE_TYPE_2D,
                 aspect == COLOR ? VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT
                                 : VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT);

   struct model_box box = model_random_box(&image);
   struct model_box whole = model_whole(&image, box.level);
   VkRenderingAttachmentInfo attachments[] = {
      {.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO},
      {.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
       .imageView = model_view(rig, &image, box.level),
       .imageLayout = GENERAL},
   };
   VkRenderingInfo rendering = {
      .sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
      .renderArea.extent = {whole.size[0], whole.size[1]},
      .layerCount = whole.size[2],
      .viewMask = multiview ? bit_mask(box.size[2]) << box.at[2] : 0,
      .colorAttachmentCount = aspect == COLOR ? 2 : 0,
      .pColorAttachments = attachments,
      .pDepthAttachment = aspect == DEPTH ? &attachments[1] : NULL,
      .pStencilAttachment = aspect == STENCIL ? &attachments[1] : NULL,
   };
   VkClearRect rect = {{{box.at[0], box.at[1]}, {box.size[0], box.size[1]}},
                       multiview ? 0 : box.at[2],
                       multiview ? 1 : box.size[2]};

   vkCmdBeginRendering(rig->commands, &rendering);
   vkCmdClearAttachments(rig->commands, 1,
                         &(VkClearAttachment){aspect, 1, clear->value}, 1,
                         &rect);
   vkCmdEndRendering(rig->commands);
   rig_barrier(rig);
   fill_model(&image, box, clear->bits);
   check_and_destroy(rig, &image);
}

static void
clears_attachments(void **state)
{
   for (unsigned i = 0; i < 2 * ARRAY_SIZE(renderable); i++)
      clear_attachment(*state, &renderable[i / 2], i % 2);
}

static void
set_ends(VkOffset3D ends[2], const struct model_image *image,
         struct model_box box, unsigned mirrored)
{
   VkOffset3D at = model_offset(image, box);
   VkExtent3D size = model_extent(image, box);

   for (unsigned i = 0; i < 2; i++) {
      ends[i] = (VkOffset3D){at.x + (i ^ (mirrored & 1)) * size.width,
                             at.y + (i ^ (mirrored >> 1 & 1)) * size.height,
                             at.z + (i ^ mirrored >> 2) * size.depth};
   }
}

/* An odd size of the source keeps every centre off the texels' borders. */
static void
blit_nearest(const struct vulkan_rig *rig, const struct model_image *from,
             struct model_image *to)
{
   VkImageType type = from->info.imageType;
   struct model_box source = model_random_box(from),
                    target = model_random_box(to);
   unsigned mirrored = random_below(2u << type);

   for (unsigned i = 0; i < 3; i++)
      source.size[i] = (source.size[i] - 1) | 1;
   if (type != VK_IMAGE_TYPE_3D)
      source.size[2] = target.size[2] = MIN2(source.size[2], target.size[2]);

   VkImageBlit region = {.srcSubresource = model_layers(from, source),
                         .dstSubresource = model_layers(to, target)};
   set_ends(region.srcOffsets, from, source, 0);
   set_ends(region.dstOffsets, to, target, mirrored);
   vkCmdBlitImage(rig->commands, from->handle, GENERAL, to->handle, GENERAL, 1,
                  &region, VK_FILTER_NEAREST);
   rig_barrier(rig);

   for (uint32_t n = 0; n < model_blocks(target); n++) {
      struct model_box texel = source;
      for (uint32_t i = 0, rest = n; i < 3; rest /= target.size[i++]) {
         uint32_t at = rest % target.size[i];
         at = mirrored >> i & 1 ? target.size[i] - 1 - at : at;
         texel.at[i] += (2 * at + 1) * source.size[i] / (2 * target.size[i]);
      }
      memcpy(model_block(to, target, n), model_block(from, texel, 0),
             to->format.bytes);
   }
}

static void
blits_nearest(void **state)
{
   for (unsigned i = 0; i < 3 * ARRAY_SIZE(renderable); i++) {
      struct model_format format = renderable[i / 3].format;
      VkImageType type = format.aspect == COLOR ? i % 3 : VK_IMAGE_TYPE_2D;
      struct model_image from, to;

      create_random(*state, &from, format, type, 0);
      create_random(*state, &to, format, type, 0);
      blit_nearest(*state, &from, &to);
      blit_nearest(*state, &from, &to);
      check_and_destroy(*state, &to);
      model_destroy(*state, &from);
   }
}

/* The texels are multiples of how many are averaged, so each mean is whole. */
static void
blit_halves(const struct vulkan_rig *rig, VkImageType type)
{
   const struct model_format format = PLAIN(R8_UNORM, 1);
   VkImageCreateInfo info = {
      .imageType = type,
      .extent = {6, type == VK_IMAGE_TYPE_1D ? 1 : 2,
                 type == VK_IMAGE_TYPE_3D ? 4 : 1},
      .mipLevels = 2,
      .arrayLayers = type == VK_IMAGE_TYPE_3D ? 1 : 3,
      .samples = VK_SAMPLE_COUNT_1_BIT,
   };
   struct model_image image;
   VkBuffer buffer;

   model_create(rig, &image, format, info);
   struct model_box large = model_whole(&image, 0),
                    small = model_whole(&image, 1);
   uint8_t *texels = model_buffer(rig, model_blocks(large), &buffer);
   uint32_t weight = 2u << type;

   for (uint32_t n = 0; n < model_blocks(large); n++) {
      struct model_box mean = small;
      for (uint32_t i = 0, rest = n; i < 3; rest /= large.size[i++])
         mean.at[i] = rest % large.size[i] * small.size[i] / large.size[i];
      texels[n] &= -weight;
      *model_block(&image, mean, 0) += texels[n] / weight;
   }

   VkBufferImageCopy copy = {.imageSubresource = model_layers(&image, large),
                             .imageExtent = info.extent};
   VkImageBlit region = {.srcSubresource = copy.imageSubresource,
                         .dstSubresource = model_layers(&image, small)};
   set_ends(region.srcOffsets, &image, large, 0);
   set_ends(region.dstOffsets, &image, small, 0);
   vkCmdCopyBufferToImage(rig->commands, buffer, image.handle, GENERAL, 1,
                          &copy);
   rig_barrier(rig);
   vkCmdBlitImage(rig->commands, image.handle, GENERAL, image.handle, GENERAL,
                  1, &region, VK_FILTER_LINEAR);
   rig_barrier(rig);
   model_check(rig, &image, small);
   model_destroy(rig, &image);
}

static void
blits_linear(void **state)
{
   for (VkImageType type = VK_IMAGE_TYPE_1D; type <= VK_IMAGE_TYPE_3D; type++)
      blit_halves(*state, type);
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test(writes_buffers),
      cmocka_unit_test(copies_neighbouring_bytes),
      cmocka_unit_test(copies_images),
      cmocka_unit_test(copies_compressed_blocks),
      cmocka_unit_test(copies_distant_rows),
      cmocka_unit_test(clears_images),
      cmocka_unit_test(clears_attachments),
      cmocka_unit_test(blits_nearest),
      cmocka_unit_test(blits_linear),
   };
   cmocka_set_message_output(CM_OUTPUT_TAP);
   return cmocka_run_group_tests(tests, vulkan_rig_create, vulkan_rig_destroy);
}
