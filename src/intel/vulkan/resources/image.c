/* Images, and their memory. */
#include <inttypes.h>

#include "intel/vulkan/resources/format.h"
#include "intel/vulkan/sweep/sweep.h"
#include "intel/vulkan/wsi/wsi.h"

static void
add_plane(const struct tvk_device *device, struct tvk_image *image,
          VkImageAspectFlags aspect, enum isl_purpose purpose)
{
   struct isl_surface *plane =
      &image->planes[aspect == VK_IMAGE_ASPECT_STENCIL_BIT];
   bool solid = image->type == VK_IMAGE_TYPE_3D;

   *plane = (struct isl_surface){
      .address = image->size,
      .format = tvk_format(image->format, aspect),
      .dim = solid                             ? ISL_DIM_3D
             : image->type == VK_IMAGE_TYPE_1D ? ISL_DIM_1D
                                               : ISL_DIM_2D,
      .width = image->extent.width,
      .height = image->extent.height,
      .depth = solid ? image->extent.depth : image->layers,
      .log2_samples = last_bit(image->samples) - 1,
      .ver = device->ver,
   };
   image->size += isl_choose_layout(plane, image->levels, purpose);
}

static struct tvk_image
describe(const struct tvk_device *device, const VkImageCreateInfo *info)
{
   const VkImageStencilUsageCreateInfo *stencil =
      tvk_find(info->pNext, IMAGE_STENCIL_USAGE_CREATE_INFO);
   struct tvk_image image = {
      .type = info->imageType,
      .format = info->format,
      .aspects = tvk_format_aspects(info->format),
      .extent = info->extent,
      .levels = info->mipLevels,
      .layers = info->arrayLayers,
      .samples = info->samples,
      .usage = info->usage | (stencil ? stencil->stencilUsage : 0),
   };
   enum isl_purpose purpose =
      image.aspects != VK_IMAGE_ASPECT_COLOR_BIT ? ISL_FOR_DEPTH_STENCIL
      : info->tiling == VK_IMAGE_TILING_LINEAR   ? ISL_FOR_HOST
                                                 : ISL_FOR_COLOR;

   foreach_bit(bit, image.aspects)
      add_plane(device, &image, 1u << bit, purpose);
   return image;
}

VkResult
tvk_CreateImage(VkDevice device_handle, const VkImageCreateInfo *info,
                const VkAllocationCallbacks *callbacks, VkImage *handle)
{
   struct tvk_device *device = tvk_device(device_handle);
   struct tvk_image described = describe(device, info);

   if (!described.aspects) {
      return tvk_error(device, VK_ERROR_FORMAT_NOT_SUPPORTED,
                       "format %u is not supported", info->format);
   }
   if (described.size > TVK_MAX_IMAGE_BYTES) {
      return tvk_error(device, VK_ERROR_OUT_OF_DEVICE_MEMORY,
                       "an image of %" PRIu64 " bytes is past maxResourceSize",
                       described.size);
   }

   struct tvk_image *image =
      tvk_object_create(device, callbacks, sizeof(*image));
   if (!image)
      return VK_ERROR_OUT_OF_HOST_MEMORY;
   described.object = image->object;
   *image = described;
   *handle = tvk_image_handle(image);
   return VK_SUCCESS;
}

void
tvk_DestroyImage(VkDevice device, VkImage image,
                 const VkAllocationCallbacks *callbacks)
{
   tvk_sweep_forget(tvk_device(device), image);
   tvk_object_destroy(tvk_device(device), callbacks, tvk_image(image));
}

static void
get_requirements(const struct tvk_image *image, VkMemoryRequirements2 *out)
{
   tvk_fill_requirements(out, image->size,
                         isl_alignment(tvk_image_plane(image, image->aspects)));
}

void
tvk_GetImageMemoryRequirements(UNUSED VkDevice device, VkImage image,
                               VkMemoryRequirements *requirements)
{
   VkMemoryRequirements2 all = {0};
   get_requirements(tvk_image(image), &all);
   *requirements = all.memoryRequirements;
}

void
tvk_GetImageMemoryRequirements2(UNUSED VkDevice device,
                                const VkImageMemoryRequirementsInfo2 *info,
                                VkMemoryRequirements2 *requirements)
{
   get_requirements(tvk_image(info->image), requirements);
}

void
tvk_GetDeviceImageMemoryRequirements(
   VkDevice device, const VkDeviceImageMemoryRequirements *info,
   VkMemoryRequirements2 *requirements)
{
   struct tvk_image image = describe(tvk_device(device), info->pCreateInfo);
   get_requirements(&image, requirements);
}

void
tvk_GetImageSparseMemoryRequirements(
   UNUSED VkDevice device, UNUSED VkImage image, uint32_t *count,
   UNUSED VkSparseImageMemoryRequirements *requirements)
{
   *count = 0;
}

void
tvk_GetImageSparseMemoryRequirements2(
   UNUSED VkDevice device,
   UNUSED const VkImageSparseMemoryRequirementsInfo2 *info, uint32_t *count,
   UNUSED VkSparseImageMemoryRequirements2 *requirements)
{
   *count = 0;
}

void
tvk_GetDeviceImageSparseMemoryRequirements(
   UNUSED VkDevice device, UNUSED const VkDeviceImageMemoryRequirements *info,
   uint32_t *count, UNUSED VkSparseImageMemoryRequirements2 *requirements)
{
   *count = 0;
}

VkResult
tvk_BindImageMemory(UNUSED VkDevice device, VkImage handle,
                    VkDeviceMemory memory, VkDeviceSize offset)
{
   struct tvk_image *image = tvk_image(handle);

   for (size_t i = 0; i < ARRAY_SIZE(image->planes); i++)
      image->planes[i].address += tvk_memory(memory)->bo->address + offset;
   return VK_SUCCESS;
}

VkResult
tvk_BindImageMemory2(VkDevice device, uint32_t count,
                     const VkBindImageMemoryInfo *infos)
{
   for (const VkBindImageMemoryInfo *info = infos; count--; info++) {
      const VkBindImageMemorySwapchainInfoKHR *alias =
         tvk_find(info->pNext, BIND_IMAGE_MEMORY_SWAPCHAIN_INFO_KHR);
      if (alias && alias->swapchain)
         tvk_BindImageMemory(
            device, info->image,
            tvk_swapchain_memory(alias->swapchain, alias->imageIndex), 0);
      else
         tvk_BindImageMemory(device, info->image, info->memory,
                             info->memoryOffset);
   }
   return VK_SUCCESS;
}

/* Only a linear image may be asked, so there is one plane, at offset 0. */
void
tvk_GetImageSubresourceLayout(UNUSED VkDevice device, VkImage handle,
                              const VkImageSubresource *subresource,
                              VkSubresourceLayout *layout)
{
   const struct tvk_image *image = tvk_image(handle);
   const struct isl_surface *plane =
      tvk_image_plane(image, subresource->aspectMask);
   struct isl_level level = isl_level(plane, subresource->mipLevel);
   uint32_t slices = image->type == VK_IMAGE_TYPE_3D ? level.depth : 1;
   uint64_t pitch = (uint64_t)level.array_pitch * level.row_pitch;
   uint64_t offset = isl_offset(&level, 0, 0, subresource->arrayLayer, 0);

   /* Whole rows, but for what would be past the end of the image. */
   uint64_t size = (slices - 1) * pitch +
                   (uint64_t)isl_elements_down(plane, subresource->mipLevel) *
                      level.row_pitch;

   *layout = (VkSubresourceLayout){
      .offset = offset,
      .size = MIN2(size, image->size - offset),
      .rowPitch = level.row_pitch,
      .arrayPitch = pitch,
      .depthPitch = pitch,
   };
}
