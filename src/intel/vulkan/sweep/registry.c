/* The live buffers and storage views. A descriptor may outlive its object, so
 * what it leads to is looked up here when the work runs.
 */
#include <stdlib.h>

#include "intel/vulkan/sweep/sweep_private.h"

struct sweep_region
sweep_view_region(const struct tvk_image_view *view, VkImageAspectFlags aspect)
{
   const struct isl_surface *plane = tvk_image_plane(view->image, aspect);
   const struct isl_format_info *format = aspect == VK_IMAGE_ASPECT_COLOR_BIT
                                             ? tvk_format(view->format, aspect)
                                             : NULL;
   struct isl_level level = isl_level(plane, view->range.baseMipLevel);
   uint32_t first = view->range.baseArrayLayer;
   uint32_t layers = view->type == VK_IMAGE_VIEW_TYPE_3D
                        ? level.depth
                        : view->range.layerCount;

   return (struct sweep_region){
      .address = plane->address,
      .size = isl_level_end(plane, &level, first + layers),
      .format = format ?: plane->format,
      .is_image = true,
      .level = level,
      .layer = first,
      .width = DIV_ROUND_UP(level.width, plane->format->block_width),
      .height = DIV_ROUND_UP(level.height, plane->format->block_height),
      .layers = layers,
      .samples = view->image->samples,
   };
}

static void
add(struct tvk_sweep *sweep, struct sweep_resource resource, bool is_addressed)
{
   pthread_mutex_lock(&sweep->lock);
   struct sweep_resource *grown = reallocarray(
      sweep->resources, sweep->num_resources + 1, sizeof(resource));
   if (grown) {
      resource.number = is_addressed ? ++sweep->num_addressed : 0;
      grown[sweep->num_resources++] = resource;
      sweep->resources = grown;
   }
   sweep->ran_out_of_memory |= !grown;
   pthread_mutex_unlock(&sweep->lock);
}

void
tvk_sweep_add_buffer(struct tvk_device *device, const struct tvk_buffer *buffer)
{
   if (!device->sweep)
      return;

   const struct sweep_resource resource = {
      .object = &buffer->object,
      .named = &buffer->object,
      .region = {.address = buffer->address, .size = buffer->size},
   };
   add(device->sweep, resource,
       buffer->usage & VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT);
}

void
tvk_sweep_add_image_view(struct tvk_device *device,
                         const struct tvk_image_view *view)
{
   if (!device->sweep || !view->storage.map)
      return;

   const struct sweep_resource resource = {
      .object = &view->object,
      .named = &view->image->object,
      .surface = view->storage.address - TVK_DYNAMIC_BASE,
      .region = sweep_view_region(view, view->range.aspectMask),
   };
   add(device->sweep, resource, false);
}

void
tvk_sweep_add_buffer_view(struct tvk_device *device,
                          const struct tvk_buffer_view *view,
                          const VkBufferViewCreateInfo *info)
{
   if (!device->sweep || !view->texels.map)
      return;

   const struct tvk_buffer *buffer = tvk_buffer(info->buffer);
   const struct isl_format_info *format =
      tvk_format(info->format, VK_IMAGE_ASPECT_COLOR_BIT);
   uint64_t size = tvk_buffer_range(buffer, info->offset, info->range);
   const struct sweep_resource resource = {
      .object = &view->object,
      .named = &buffer->object,
      .surface = view->texels.address - TVK_DYNAMIC_BASE,
      .region = {.address = buffer->address + info->offset,
                 .size = size - size % format->bytes,
                 .format = format},
   };
   add(device->sweep, resource, false);
}

static void
forget(struct tvk_sweep *sweep, const void *object, struct tvk_range memory)
{
   pthread_mutex_lock(&sweep->lock);
   uint32_t kept = 0;
   for (uint32_t i = 0; i < sweep->num_resources; i++) {
      const struct sweep_resource *r = &sweep->resources[i];
      bool goes = r->object == object || r->named == object ||
                  r->region.address - memory.address < memory.size;
      if (!goes && kept++ != i)
         sweep->resources[kept - 1] = *r;
   }
   sweep->num_resources = kept;
   pthread_mutex_unlock(&sweep->lock);
}

void
tvk_sweep_forget(struct tvk_device *device, const void *object)
{
   if (device->sweep)
      forget(device->sweep, object, (struct tvk_range){0});
}

/* Its objects may live on, while others get its addresses. */
void
tvk_sweep_forget_memory(struct tvk_device *device, const struct tvk_bo *bo)
{
   if (device->sweep && bo)
      forget(device->sweep, NULL, (struct tvk_range){bo->address, bo->size});
}

/* Copies the first resource that matches, with its name. */
static bool
find(struct tvk_sweep *sweep,
     bool (*matches)(const struct sweep_resource *, uint64_t), uint64_t wanted,
     struct sweep_resource *found, struct sweep_output *output)
{
   pthread_mutex_lock(&sweep->lock);
   uint32_t i = 0;
   while (i < sweep->num_resources && !matches(&sweep->resources[i], wanted))
      i++;

   bool exists = i < sweep->num_resources;
   if (exists) {
      *found = sweep->resources[i];
      sweep_text(output->name, "%s", found->named->name ?: "");
   }
   pthread_mutex_unlock(&sweep->lock);
   return exists;
}

static bool
has_surface(const struct sweep_resource *resource, uint64_t surface)
{
   return resource->surface == surface;
}

static bool
holds_address(const struct sweep_resource *resource, uint64_t address)
{
   return !resource->surface &&
          address - resource->region.address < resource->region.size;
}

static bool
comes_after(const struct sweep_resource *resource, uint64_t number)
{
   return resource->number > number;
}

bool
sweep_find_surface(struct tvk_sweep *sweep, uint32_t surface,
                   struct sweep_output *output)
{
   struct sweep_resource found;
   if (!surface || !find(sweep, has_surface, surface, &found, output))
      return false;

   output->region = found.region;
   return true;
}

bool
sweep_find_buffer(struct tvk_sweep *sweep, struct sweep_output *output)
{
   struct sweep_resource found;
   if (!find(sweep, holds_address, output->region.address, &found, output))
      return false;

   output->offset_in_buffer = output->region.address - found.region.address;
   return true;
}

bool
sweep_next_addressed(struct tvk_sweep *sweep, struct sweep_output *output)
{
   struct sweep_resource found;
   if (!find(sweep, comes_after, output->key.index, &found, output))
      return false;

   output->key.index = found.number;
   output->region = found.region;
   return true;
}
