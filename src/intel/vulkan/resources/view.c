/* Views of images and buffers: surface state, packed once. */
#include "intel/vulkan/cmd/cmd.h"
#include "intel/vulkan/resources/surface.h"
#include "intel/vulkan/sweep/sweep.h"

#define SAMPLED_USAGE                                                          \
   (VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT)

/* As GEN_SURFACE_IMAGE_BITS has it, or NULL if no shader will ask for it. */
static const struct isl_format_info *
bits_format(const struct tvk_device *device,
            const struct isl_format_info *format)
{
   static const enum isl_format by_bytes[][9] = {
      {[1] = ISL_FORMAT_R8_UINT,
       [2] = ISL_FORMAT_R8G8_UINT,
       [4] = ISL_FORMAT_R8G8B8A8_UINT},
      {[2] = ISL_FORMAT_R16_UINT,
       [4] = ISL_FORMAT_R16G16_UINT,
       [8] = ISL_FORMAT_R16G16B16A16_UINT},
   };
   unsigned support = isl_format_support(format, device->ver);
   unsigned bits = format->channels[0].bits;

   if (!(support & ISL_CAN_STORE) || support & ISL_CAN_LOAD || bits < 8)
      return NULL;
   return &isl_format_table[bits % 8 ? ISL_FORMAT_R32_UINT
                                     : by_bytes[bits / 16][format->bytes]];
}

/* Each view's states come from the device, or all from one command buffer. */
struct allocator {
   struct tvk_device *device;
   struct tvk_cmd *cmd;
   VkResult result;
};

static bool
allocate(struct allocator *a, struct tvk_state *state)
{
   if (a->cmd) {
      *state = tvk_cmd_state(a->cmd, TVK_SURFACE_BYTES);
   } else if (a->result == VK_SUCCESS) {
      a->result = tvk_state_alloc(a->device, TVK_ZONE_SURFACES,
                                  TVK_SURFACE_BYTES, state);
   }
   return a->result == VK_SUCCESS;
}

static VkImageSubresourceRange
whole_range(const struct tvk_image *image, const VkImageViewCreateInfo *info)
{
   VkImageSubresourceRange range = info->subresourceRange;
   uint32_t layers =
      info->viewType == VK_IMAGE_VIEW_TYPE_3D
         ? 1
         : MAX2(image->extent.depth >> range.baseMipLevel, image->layers);

   if (range.levelCount == VK_REMAINING_MIP_LEVELS)
      range.levelCount = image->levels - range.baseMipLevel;
   if (range.layerCount == VK_REMAINING_ARRAY_LAYERS)
      range.layerCount = layers - range.baseArrayLayer;
   return range;
}

static struct tvk_surface_view
describe(const struct tvk_image_view *view, const VkImageViewCreateInfo *info)
{
   const VkImageViewMinLodCreateInfoEXT *min_lod =
      tvk_find(info->pNext, IMAGE_VIEW_MIN_LOD_CREATE_INFO_EXT);
   const VkImageSubresourceRange *range = &view->range;
   VkImageAspectFlags aspect = range->aspectMask & view->image->aspects;
   const struct isl_surface *plane = tvk_image_plane(view->image, aspect);
   const struct isl_format_info *format =
      tvk_format(view->format, VK_IMAGE_ASPECT_COLOR_BIT) ?: plane->format;
   struct tvk_surface_view described = {
      .surface = *plane,
      .type = view->type,
      .first_level = range->baseMipLevel,
      .levels = range->levelCount,
      .first_layer = range->baseArrayLayer,
      .layers = range->layerCount,
      .min_lod = min_lod ? min_lod->minLod : 0,
      .format = view->format,
      .components = info->components,
   };

   /* Halving a count of blocks does not give the next level's count. */
   if (format->block_width != plane->format->block_width ||
       format->bytes != plane->format->bytes) {
      described.surface = isl_isolate_level(plane, range->baseMipLevel,
                                            range->baseArrayLayer, format);
      described.first_level = described.first_layer = 0;
      described.min_lod = 0;
   }
   described.surface.format = format;
   return described;
}

static void
init_image_view(struct allocator *a, struct tvk_image_view *view,
                const VkImageViewCreateInfo *info, VkImageUsageFlags usage)
{
   const struct tvk_device *device = a->device;

   view->image = tvk_image(info->image);
   view->type = info->viewType;
   view->format = info->format;
   view->range = whole_range(view->image, info);

   struct tvk_surface_view surface = describe(view, info);
   if (usage & VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT)
      tvk_pack_image_surface(device, view->target, &surface,
                             TVK_SURFACE_TARGET);
   if (usage & SAMPLED_USAGE && allocate(a, &view->sampled))
      tvk_pack_image_surface(device, view->sampled.map, &surface,
                             TVK_SURFACE_SAMPLED);
   if (!(usage & VK_IMAGE_USAGE_STORAGE_BIT) || !allocate(a, &view->storage))
      return;

   tvk_pack_image_surface(device, view->storage.map, &surface,
                          TVK_SURFACE_STORAGE);
   surface.surface.format = bits_format(device, surface.surface.format);
   if (surface.surface.format && allocate(a, &view->storage_bits))
      tvk_pack_image_surface(device, view->storage_bits.map, &surface,
                             TVK_SURFACE_STORAGE);
}

void
tvk_image_view_init_transient(struct tvk_cmd *cmd, struct tvk_image_view *view,
                              const VkImageViewCreateInfo *info,
                              VkImageUsageFlags usage)
{
   *view = (struct tvk_image_view){0};
   init_image_view(&(struct allocator){.device = cmd->device, .cmd = cmd}, view,
                   info, usage);
}

VkResult
tvk_CreateImageView(VkDevice device, const VkImageViewCreateInfo *info,
                    const VkAllocationCallbacks *callbacks, VkImageView *handle)
{
   const VkImageViewUsageCreateInfo *usage =
      tvk_find(info->pNext, IMAGE_VIEW_USAGE_CREATE_INFO);
   struct allocator a = {.device = tvk_device(device)};
   struct tvk_image_view *view =
      tvk_object_create(a.device, callbacks, sizeof(*view));
   if (!view)
      return VK_ERROR_OUT_OF_HOST_MEMORY;

   init_image_view(&a, view, info,
                   usage ? usage->usage : tvk_image(info->image)->usage);
   tvk_sweep_add_image_view(a.device, view);
   if (a.result == VK_SUCCESS)
      *handle = tvk_image_view_handle(view);
   else
      tvk_DestroyImageView(device, tvk_image_view_handle(view), callbacks);
   return a.result;
}

void
tvk_DestroyImageView(VkDevice device_handle, VkImageView handle,
                     const VkAllocationCallbacks *callbacks)
{
   struct tvk_device *device = tvk_device(device_handle);
   struct tvk_image_view *view = tvk_image_view(handle);
   if (!view)
      return;

   tvk_sweep_forget(device, view);
   tvk_state_free(device, TVK_ZONE_SURFACES, &view->sampled);
   tvk_state_free(device, TVK_ZONE_SURFACES, &view->storage);
   tvk_state_free(device, TVK_ZONE_SURFACES, &view->storage_bits);
   tvk_object_destroy(device, callbacks, view);
}

static void
add_buffer_surface(struct allocator *a, struct tvk_state *state,
                   const VkBufferViewCreateInfo *info,
                   const struct isl_format_info *format)
{
   const struct tvk_buffer *buffer = tvk_buffer(info->buffer);

   if (format && allocate(a, state)) {
      tvk_pack_texel_buffer(a->device, state->map,
                            buffer->address + info->offset,
                            tvk_buffer_range(buffer, info->offset, info->range),
                            info->format, format);
   }
}

VkResult
tvk_CreateBufferView(VkDevice device, const VkBufferViewCreateInfo *info,
                     const VkAllocationCallbacks *callbacks,
                     VkBufferView *handle)
{
   const struct isl_format_info *format =
      tvk_format(info->format, VK_IMAGE_ASPECT_COLOR_BIT);
   struct allocator a = {.device = tvk_device(device)};
   struct tvk_buffer_view *view =
      tvk_object_create(a.device, callbacks, sizeof(*view));
   if (!view)
      return VK_ERROR_OUT_OF_HOST_MEMORY;

   view->format = info->format;
   if (format)
      view->count =
         tvk_buffer_range(tvk_buffer(info->buffer), info->offset, info->range) /
         format->bytes;
   add_buffer_surface(&a, &view->texels, info, format);
   if (format && tvk_buffer(info->buffer)->usage &
                    VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT)
      add_buffer_surface(&a, &view->bits, info, bits_format(a.device, format));

   tvk_sweep_add_buffer_view(a.device, view, info);
   if (a.result == VK_SUCCESS)
      *handle = tvk_buffer_view_handle(view);
   else
      tvk_DestroyBufferView(device, tvk_buffer_view_handle(view), callbacks);
   return a.result;
}

void
tvk_DestroyBufferView(VkDevice device_handle, VkBufferView handle,
                      const VkAllocationCallbacks *callbacks)
{
   struct tvk_device *device = tvk_device(device_handle);
   struct tvk_buffer_view *view = tvk_buffer_view(handle);
   if (!view)
      return;

   tvk_sweep_forget(device, view);
   tvk_state_free(device, TVK_ZONE_SURFACES, &view->texels);
   tvk_state_free(device, TVK_ZONE_SURFACES, &view->bits);
   tvk_object_destroy(device, callbacks, view);
}
