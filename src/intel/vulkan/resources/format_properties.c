/* What may be done with each format, and which images may be made. */
#include "intel/vulkan/core/instance.h"
#include "intel/vulkan/resources/format.h"

#define FEATURE(name) VK_FORMAT_FEATURE_2_##name##_BIT
#define ATTACHMENT                                                             \
   (FEATURE(COLOR_ATTACHMENT) | FEATURE(DEPTH_STENCIL_ATTACHMENT))
#define READABLE                                                               \
   (FEATURE(SAMPLED_IMAGE) | FEATURE(BLIT_SRC) | FEATURE(TRANSFER_SRC) |       \
    FEATURE(TRANSFER_DST))

/* Bit 31 and above exist only in VkFormatProperties3. */
#define OLD_FEATURES 0x7fffffffu

/* Channel selects do not apply to the data port or to blend constants. */
static unsigned
support_of(unsigned ver, VkFormat format)
{
   const struct isl_format_info *info =
      tvk_format(format, VK_IMAGE_ASPECT_COLOR_BIT);
   unsigned support = info ? isl_format_support(info, ver) : 0;

   if (tvk_format_swaps_red_and_blue(format))
      support &= ~(ISL_CAN_BLEND | ISL_CAN_STORE);
   return support;
}

static VkFormatFeatureFlags2
storage_features(unsigned support, VkFormat format, VkFormatFeatureFlags2 plain,
                 VkFormatFeatureFlags2 atomic)
{
   bool one_word = format == VK_FORMAT_R32_UINT ||
                   format == VK_FORMAT_R32_SINT ||
                   format == VK_FORMAT_R32_SFLOAT;

   if (!(support & ISL_CAN_STORE))
      return 0;
   return plain | FEATURE(STORAGE_WRITE_WITHOUT_FORMAT) |
          (support & ISL_CAN_LOAD ? FEATURE(STORAGE_READ_WITHOUT_FORMAT) : 0) |
          (one_word ? atomic : 0);
}

static VkFormatFeatureFlags2
depth_stencil_features(VkImageAspectFlags aspects)
{
   VkFormatFeatureFlags2 features =
      READABLE | FEATURE(DEPTH_STENCIL_ATTACHMENT) | FEATURE(BLIT_DST);

   if (aspects & VK_IMAGE_ASPECT_DEPTH_BIT) {
      features |= FEATURE(SAMPLED_IMAGE_FILTER_LINEAR) |
                  FEATURE(SAMPLED_IMAGE_FILTER_MINMAX) |
                  FEATURE(SAMPLED_IMAGE_DEPTH_COMPARISON);
   }
   return features;
}

static VkFormatFeatureFlags2
image_features(unsigned ver, VkFormat format, VkImageTiling tiling)
{
   VkImageAspectFlags aspects = tvk_format_aspects(format);
   bool linear = tiling == VK_IMAGE_TILING_LINEAR;

   if (!aspects || (!linear && tiling != VK_IMAGE_TILING_OPTIMAL))
      return 0;
   if (aspects != VK_IMAGE_ASPECT_COLOR_BIT)
      return linear ? 0 : depth_stencil_features(aspects);

   /* The sampler reads ASTC only from tiles. */
   const struct isl_format_info *info = tvk_format(format, aspects);
   unsigned support = support_of(ver, format);
   if (!(support & ISL_CAN_SAMPLE) || (linear && info->codec == ISL_CODEC_ASTC))
      return 0;

   VkFormatFeatureFlags2 features =
      READABLE | FEATURE(SAMPLED_IMAGE_FILTER_MINMAX);
   if (support & ISL_CAN_FILTER)
      features |= FEATURE(SAMPLED_IMAGE_FILTER_LINEAR);
   if (support & ISL_CAN_RENDER)
      features |= FEATURE(COLOR_ATTACHMENT) | FEATURE(BLIT_DST);
   if (support & ISL_CAN_BLEND)
      features |= FEATURE(COLOR_ATTACHMENT_BLEND);
   return features | storage_features(support, format, FEATURE(STORAGE_IMAGE),
                                      FEATURE(STORAGE_IMAGE_ATOMIC));
}

static VkFormatFeatureFlags2
buffer_features(unsigned ver, VkFormat format)
{
   const struct isl_format_info *info =
      tvk_format(format, VK_IMAGE_ASPECT_COLOR_BIT);
   if (!info || info->block_width > 1)
      return 0;
   if (info->type == ISL_PASSTHRU)
      return FEATURE(VERTEX_BUFFER);

   unsigned support = support_of(ver, format);
   return (support & ISL_CAN_SAMPLE ? FEATURE(UNIFORM_TEXEL_BUFFER) : 0) |
          (support & ISL_CAN_FETCH_VERTICES ? FEATURE(VERTEX_BUFFER) : 0) |
          storage_features(support, format, FEATURE(STORAGE_TEXEL_BUFFER),
                           FEATURE(STORAGE_TEXEL_BUFFER_ATOMIC));
}

static unsigned
generation(VkPhysicalDevice physical)
{
   return tvk_physical_device(physical)->kernel.gpu->ver;
}

void
tvk_GetPhysicalDeviceFormatProperties2(VkPhysicalDevice physical,
                                       VkFormat format,
                                       VkFormatProperties2 *properties)
{
   unsigned ver = generation(physical);
   VkFormatProperties3 local,
      *wide = tvk_find(properties->pNext, FORMAT_PROPERTIES_3) ?: &local;

   wide->linearTilingFeatures =
      image_features(ver, format, VK_IMAGE_TILING_LINEAR);
   wide->optimalTilingFeatures =
      image_features(ver, format, VK_IMAGE_TILING_OPTIMAL);
   wide->bufferFeatures = buffer_features(ver, format);
   properties->formatProperties = (VkFormatProperties){
      wide->linearTilingFeatures & OLD_FEATURES,
      wide->optimalTilingFeatures & OLD_FEATURES,
      wide->bufferFeatures & OLD_FEATURES,
   };
}

void
tvk_GetPhysicalDeviceFormatProperties(VkPhysicalDevice physical,
                                      VkFormat format,
                                      VkFormatProperties *properties)
{
   VkFormatProperties2 all = {0};
   tvk_GetPhysicalDeviceFormatProperties2(physical, format, &all);
   *properties = all.formatProperties;
}

static bool
may_be_viewed_as(const VkPhysicalDeviceImageFormatInfo2 *info, VkFormat format)
{
   const struct isl_format_info *image =
      tvk_format(info->format, VK_IMAGE_ASPECT_COLOR_BIT);
   const struct isl_format_info *view =
      tvk_format(format, VK_IMAGE_ASPECT_COLOR_BIT);

   if (!image || !view || image->bytes != view->bytes)
      return false;
   if (view->block_width > 1)
      return image->codec == view->codec;
   return image->block_width == 1 ||
          info->flags & VK_IMAGE_CREATE_BLOCK_TEXEL_VIEW_COMPATIBLE_BIT;
}

/* With extended usage, it is enough that some view can have the usage. */
static VkFormatFeatureFlags2
features_of_views(unsigned ver, const VkPhysicalDeviceImageFormatInfo2 *info)
{
   const VkImageFormatListCreateInfo *list =
      tvk_find(info->pNext, IMAGE_FORMAT_LIST_CREATE_INFO);
   bool listed = list && list->viewFormatCount;
   VkFormatFeatureFlags2 features = 0;

   if (!(info->flags & VK_IMAGE_CREATE_EXTENDED_USAGE_BIT))
      return 0;
   for (uint32_t i = 0; i < (listed ? list->viewFormatCount : TVK_CORE_FORMATS);
        i++) {
      VkFormat format = listed ? list->pViewFormats[i] : (VkFormat)i;
      if (may_be_viewed_as(info, format))
         features |= image_features(ver, format, info->tiling);
   }
   return features;
}

static VkImageUsageFlags
allowed_usage(VkFormatFeatureFlags2 features)
{
   static const struct {
      VkFormatFeatureFlags2 any_of;
      VkImageUsageFlags usage;
   } rules[] = {
      {FEATURE(TRANSFER_SRC), VK_IMAGE_USAGE_TRANSFER_SRC_BIT},
      {FEATURE(TRANSFER_DST), VK_IMAGE_USAGE_TRANSFER_DST_BIT},
      {FEATURE(SAMPLED_IMAGE), VK_IMAGE_USAGE_SAMPLED_BIT},
      {FEATURE(STORAGE_IMAGE), VK_IMAGE_USAGE_STORAGE_BIT},
      {FEATURE(COLOR_ATTACHMENT), VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT},
      {FEATURE(DEPTH_STENCIL_ATTACHMENT),
       VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT},
      {ATTACHMENT, VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT |
                      VK_IMAGE_USAGE_TRANSIENT_ATTACHMENT_BIT},
      /* Zink 22.3 asks this of every target, even without the extension. */
      {ATTACHMENT, VK_IMAGE_USAGE_ATTACHMENT_FEEDBACK_LOOP_BIT_EXT},
   };
   VkImageUsageFlags usage = 0;

   for (size_t i = 0; i < ARRAY_SIZE(rules); i++)
      usage |= features & rules[i].any_of ? rules[i].usage : 0;
   return usage;
}

static bool
can_create(unsigned ver, const VkPhysicalDeviceImageFormatInfo2 *info,
           VkFormatFeatureFlags2 features)
{
   const VkImageCreateFlags unsupported = VK_IMAGE_CREATE_SPARSE_BINDING_BIT |
                                          VK_IMAGE_CREATE_SPARSE_RESIDENCY_BIT |
                                          VK_IMAGE_CREATE_SPARSE_ALIASED_BIT |
                                          VK_IMAGE_CREATE_PROTECTED_BIT;
   const VkPhysicalDeviceExternalImageFormatInfo *external =
      tvk_find(info->pNext, PHYSICAL_DEVICE_EXTERNAL_IMAGE_FORMAT_INFO);
   const VkImageStencilUsageCreateInfo *stencil =
      tvk_find(info->pNext, IMAGE_STENCIL_USAGE_CREATE_INFO);
   VkImageUsageFlags usage =
      info->usage | (stencil ? stencil->stencilUsage : 0);

   if (!features || info->flags & unsupported ||
       (external && external->handleType))
      return false;

   const struct isl_format_info *format =
      tvk_format(info->format, tvk_format_aspects(info->format));
   if (info->type == VK_IMAGE_TYPE_1D && format->block_width > 1)
      return false;
   return !(usage & ~allowed_usage(features | features_of_views(ver, info)));
}

static VkImageFormatProperties
image_limits(const VkPhysicalDeviceLimits *limits,
             const VkPhysicalDeviceImageFormatInfo2 *info,
             VkFormatFeatureFlags2 features)
{
   bool solid = info->type == VK_IMAGE_TYPE_3D;
   bool flat = info->type == VK_IMAGE_TYPE_1D;
   bool linear = info->tiling == VK_IMAGE_TILING_LINEAR;
   uint32_t size =
      solid ? limits->maxImageDimension3D : limits->maxImageDimension2D;
   bool multisampled = !solid && !flat && !linear && features & ATTACHMENT &&
                       !(info->flags & VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT) &&
                       !(info->usage & VK_IMAGE_USAGE_STORAGE_BIT);

   return (VkImageFormatProperties){
      .maxExtent = {size, flat ? 1 : size, solid ? size : 1},
      .maxMipLevels = last_bit(size),
      .maxArrayLayers = solid ? 1 : limits->maxImageArrayLayers,
      .sampleCounts = multisampled ? limits->framebufferColorSampleCounts
                                   : VK_SAMPLE_COUNT_1_BIT,
      .maxResourceSize = TVK_MAX_IMAGE_BYTES,
   };
}

VkResult
tvk_GetPhysicalDeviceImageFormatProperties2(
   VkPhysicalDevice physical, const VkPhysicalDeviceImageFormatInfo2 *info,
   VkImageFormatProperties2 *properties)
{
   unsigned ver = generation(physical);
   VkFormatFeatureFlags2 features =
      image_features(ver, info->format, info->tiling);
   VkExternalImageFormatProperties *external =
      tvk_find(properties->pNext, EXTERNAL_IMAGE_FORMAT_PROPERTIES);
   VkSamplerYcbcrConversionImageFormatProperties *ycbcr = tvk_find(
      properties->pNext, SAMPLER_YCBCR_CONVERSION_IMAGE_FORMAT_PROPERTIES);

   if (external)
      external->externalMemoryProperties = (VkExternalMemoryProperties){0};
   if (ycbcr)
      ycbcr->combinedImageSamplerDescriptorCount = 1;
   if (!can_create(ver, info, features)) {
      properties->imageFormatProperties = (VkImageFormatProperties){0};
      return VK_ERROR_FORMAT_NOT_SUPPORTED;
   }
   properties->imageFormatProperties = image_limits(
      &tvk_physical_device(physical)->properties.core.limits, info, features);
   return VK_SUCCESS;
}

VkResult
tvk_GetPhysicalDeviceImageFormatProperties(VkPhysicalDevice physical,
                                           VkFormat format, VkImageType type,
                                           VkImageTiling tiling,
                                           VkImageUsageFlags usage,
                                           VkImageCreateFlags flags,
                                           VkImageFormatProperties *properties)
{
   const VkPhysicalDeviceImageFormatInfo2 info = {
      .format = format,
      .type = type,
      .tiling = tiling,
      .usage = usage,
      .flags = flags,
   };
   VkImageFormatProperties2 all = {0};
   VkResult result =
      tvk_GetPhysicalDeviceImageFormatProperties2(physical, &info, &all);

   *properties = all.imageFormatProperties;
   return result;
}

void
tvk_GetPhysicalDeviceSparseImageFormatProperties(
   UNUSED VkPhysicalDevice physical, UNUSED VkFormat format,
   UNUSED VkImageType type, UNUSED VkSampleCountFlagBits samples,
   UNUSED VkImageUsageFlags usage, UNUSED VkImageTiling tiling, uint32_t *count,
   UNUSED VkSparseImageFormatProperties *properties)
{
   *count = 0;
}

void
tvk_GetPhysicalDeviceSparseImageFormatProperties2(
   UNUSED VkPhysicalDevice physical,
   UNUSED const VkPhysicalDeviceSparseImageFormatInfo2 *info, uint32_t *count,
   UNUSED VkSparseImageFormatProperties2 *properties)
{
   *count = 0;
}
