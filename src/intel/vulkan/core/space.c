/* Buffer objects and their addresses. Shaders can reach any memory through a
 * device address, so nothing tracks what a batch uses: it gets every object.
 */
#include "intel/vulkan/core/space.h"

#include <inttypes.h>

struct tvk_space {
   pthread_mutex_t lock;
   uint32_t count, capacity;
   /* Both are sorted by address. The second is the kernel's list. */
   struct tvk_bo **bos;
   struct drm_i915_gem_exec_object2 *entries;
};

static const struct zone {
   const char *name;
   uint64_t start, end;
   /* Unmapped pages after each object turn an overrun into a fault. */
   uint64_t alignment, guard;
} zones[TVK_ZONE_COUNT] = {
#define PACKED TVK_PAGE_BYTES, 0
#define GUARDED 16 * TVK_PAGE_BYTES, TVK_PAGE_BYTES
   [TVK_ZONE_SCRATCH] = {"scratch space", TVK_SCRATCH_START, TVK_SCRATCH_END,
                         PACKED},
   [TVK_ZONE_TABLES] = {"binding tables", TVK_TABLES_START, TVK_SAMPLERS_START,
                        PACKED},
   [TVK_ZONE_SAMPLERS] = {"samplers", TVK_SAMPLERS_START, TVK_SURFACES_START,
                          PACKED},
   [TVK_ZONE_SURFACES] = {"views", TVK_SURFACES_START, TVK_STREAM_START,
                          PACKED},
   [TVK_ZONE_STREAM] = {"commands' state", TVK_STREAM_START, TVK_SHADERS_START,
                        PACKED},
   [TVK_ZONE_SHADERS] = {"shaders", TVK_SHADERS_START, TVK_GENERAL_START,
                         PACKED},
   [TVK_ZONE_GENERAL] = {"memory", TVK_GENERAL_START, TVK_REPLAY_START,
                         GUARDED},
   [TVK_ZONE_REPLAY] = {"replayed memory", TVK_REPLAY_START, TVK_REPLAY_END,
                        GUARDED},
};

VkResult
tvk_space_init(struct tvk_device *device)
{
   device->space = tvk_alloc(device, NULL, sizeof(*device->space),
                             VK_SYSTEM_ALLOCATION_SCOPE_DEVICE);
   if (!device->space)
      return VK_ERROR_OUT_OF_HOST_MEMORY;
   pthread_mutex_init(&device->space->lock, NULL);
   return VK_SUCCESS;
}

void
tvk_space_finish(struct tvk_device *device)
{
   struct tvk_space *space = device->space;

   while (space->count)
      tvk_bo_destroy(device, space->bos[space->count - 1]);
   pthread_mutex_destroy(&space->lock);
   tvk_free(device, NULL, space->bos);
   tvk_free(device, NULL, space);
}

/* The index of the first object that ends after `address`. */
static uint32_t
find_index(const struct tvk_space *space, uint64_t address)
{
   uint32_t low = 0, high = space->count;
   while (low < high) {
      uint32_t middle = (low + high) / 2;
      if (space->bos[middle]->address + space->bos[middle]->size <= address)
         low = middle + 1;
      else
         high = middle;
   }
   return low;
}

static uint64_t
address_after(const struct zone *zone, const struct tvk_bo *bo)
{
   return ALIGN_UP(bo->address + bo->size + zone->guard, zone->alignment);
}

/* Gaps are searched only once the zone's top is full. Returns 0 if none fits.
 */
static uint64_t
find_room(const struct tvk_space *space, const struct zone *zone, uint64_t size)
{
   uint32_t first = find_index(space, zone->start);
   uint32_t end = find_index(space, zone->end);
   uint64_t top =
      first < end ? address_after(zone, space->bos[end - 1]) : zone->start;
   if (top + size <= zone->end)
      return top;

   uint64_t address = zone->start;
   for (uint32_t i = first; i < end; i++) {
      if (address + size + zone->guard <= space->bos[i]->address)
         return address;
      address = address_after(zone, space->bos[i]);
   }
   return 0;
}

static bool
is_free(const struct tvk_space *space, const struct zone *zone,
        uint64_t address, uint64_t size)
{
   uint32_t next = find_index(space, address);
   uint64_t end = next < space->count ? space->bos[next]->address : zone->end;
   return address >= zone->start && address % zone->alignment == 0 &&
          address < end && size <= end - address;
}

static bool
grow_lists(struct tvk_device *device)
{
   struct tvk_space *space = device->space;
   uint32_t capacity = MAX2(2 * space->capacity, 64);
   struct tvk_bo **bos =
      tvk_alloc(device, NULL,
                capacity * (sizeof(struct tvk_bo *) + sizeof(*space->entries)),
                VK_SYSTEM_ALLOCATION_SCOPE_DEVICE);
   if (!bos)
      return false;

   struct drm_i915_gem_exec_object2 *entries = (void *)(bos + capacity);
   for (uint32_t i = 0; i < space->count; i++) {
      bos[i] = space->bos[i];
      entries[i] = space->entries[i];
   }
   tvk_free(device, NULL, space->bos);
   space->bos = bos;
   space->entries = entries;
   space->capacity = capacity;
   return true;
}

/* Moves the tail of the lists that starts at `from`. */
static void
move_tail(struct tvk_space *space, uint32_t to, uint32_t from)
{
   uint32_t count = space->count - from;
   memmove(space->bos + to, space->bos + from, count * sizeof(struct tvk_bo *));
   memmove(space->entries + to, space->entries + from,
           count * sizeof(*space->entries));
   space->count = to + count;
}

/* Chooses the object's address, unless it has one. */
static VkResult
pin(struct tvk_device *device, const struct zone *zone, struct tvk_bo *bo)
{
   struct tvk_space *space = device->space;

   if (bo->address && !is_free(space, zone, bo->address, bo->size))
      return VK_ERROR_INVALID_OPAQUE_CAPTURE_ADDRESS;
   if (!bo->address && !(bo->address = find_room(space, zone, bo->size)))
      return VK_ERROR_OUT_OF_DEVICE_MEMORY;
   if (space->count == space->capacity && !grow_lists(device))
      return VK_ERROR_OUT_OF_HOST_MEMORY;

   uint32_t index = find_index(space, bo->address);
   move_tail(space, index + 1, index);
   space->bos[index] = bo;
   space->entries[index] = (struct drm_i915_gem_exec_object2){
      .handle = bo->handle,
      .offset = bo->address,
      .flags = EXEC_OBJECT_PINNED | EXEC_OBJECT_SUPPORTS_48B_ADDRESS |
               EXEC_OBJECT_ASYNC,
   };
   return VK_SUCCESS;
}

static bool
get_pages(const struct tvk_kernel *kernel, struct tvk_bo *bo)
{
   struct drm_i915_gem_create create = {.size = bo->size};
   if (tvk_ioctl(kernel, DRM_IOCTL_I915_GEM_CREATE, &create))
      return false;

   bo->handle = create.handle;
   bo->map = tvk_kernel_map(kernel, bo->handle, bo->size);
   return bo->map;
}

static void
release(struct tvk_device *device, struct tvk_bo *bo)
{
   tvk_kernel_unmap(&device->kernel, bo->map, bo->size);
   if (bo->handle)
      tvk_ioctl(&device->kernel, DRM_IOCTL_GEM_CLOSE,
                &(struct drm_gem_close){.handle = bo->handle});
   tvk_free(device, NULL, bo);
}

static VkResult
create(struct tvk_device *device, const struct zone *zone, uint64_t address,
       uint64_t size, struct tvk_bo **out)
{
   struct tvk_bo *bo =
      tvk_alloc(device, NULL, sizeof(*bo), VK_SYSTEM_ALLOCATION_SCOPE_DEVICE);
   if (!bo)
      return VK_ERROR_OUT_OF_HOST_MEMORY;
   bo->address = address;
   bo->size = ALIGN_UP(size, TVK_PAGE_BYTES);

   VkResult result = VK_ERROR_OUT_OF_DEVICE_MEMORY;
   if (get_pages(&device->kernel, bo)) {
      pthread_mutex_lock(&device->space->lock);
      result = pin(device, zone, bo);
      pthread_mutex_unlock(&device->space->lock);
   }
   if (result != VK_SUCCESS) {
      release(device, bo);
      return tvk_error(device, result, "no room for %" PRIu64 " bytes of %s",
                       size, zone->name);
   }
   *out = bo;
   return VK_SUCCESS;
}

VkResult
tvk_bo_create(struct tvk_device *device, enum tvk_zone zone, uint64_t size,
              struct tvk_bo **bo)
{
   return create(device, &zones[zone], 0, size, bo);
}

VkResult
tvk_bo_create_at(struct tvk_device *device, uint64_t address, uint64_t size,
                 struct tvk_bo **bo)
{
   return create(device, &zones[TVK_ZONE_REPLAY], address, size, bo);
}

void
tvk_bo_destroy(struct tvk_device *device, struct tvk_bo *bo)
{
   struct tvk_space *space = device->space;
   if (!bo)
      return;

   pthread_mutex_lock(&space->lock);
   uint32_t index = find_index(space, bo->address);
   move_tail(space, index, index + 1);
   pthread_mutex_unlock(&space->lock);
   release(device, bo);
}

static void
swap_entries(struct drm_i915_gem_exec_object2 *a,
             struct drm_i915_gem_exec_object2 *b)
{
   struct drm_i915_gem_exec_object2 first = *a;
   *a = *b;
   *b = first;
}

int
tvk_space_execute(struct tvk_device *device, uint64_t batch_address,
                  struct drm_i915_gem_execbuffer2 *request)
{
   struct tvk_space *space = device->space;

   pthread_mutex_lock(&space->lock);
   struct drm_i915_gem_exec_object2 *batch =
      &space->entries[find_index(space, batch_address)];
   struct drm_i915_gem_exec_object2 *last = &space->entries[space->count - 1];
   request->buffers_ptr = (uintptr_t)space->entries;
   request->buffer_count = space->count;
   request->batch_start_offset = batch_address - batch->offset;

   /* The kernel takes the last object for the batch's. */
   swap_entries(batch, last);
   int error =
      tvk_ioctl(&device->kernel, DRM_IOCTL_I915_GEM_EXECBUFFER2, request);
   swap_entries(batch, last);
   pthread_mutex_unlock(&space->lock);
   return error;
}
