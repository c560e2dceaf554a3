/* The device, its tables of handles, and the table of ioctls. */
#include <stdarg.h>
#include <stdio.h>
#include <time.h>

#include "intel/sim/i915/i915_private.h"

#define NANOSECONDS 1000000000

/* Room for the struct of any ioctl below. */
#define MAX_ARGUMENT_BYTES 128

/* Requests are told apart by number alone: their structs grow over time. */
#define REQUEST(name) [_IOC_NR(DRM_IOCTL_##name)]

static i915_request *const requests[_IOC_NRMASK + 1] = {
   REQUEST(VERSION) = drm_version,
   REQUEST(GET_CAP) = drm_get_cap,
   REQUEST(I915_GETPARAM) = i915_get_param,
   REQUEST(I915_QUERY) = i915_query,
   REQUEST(I915_GEM_GET_APERTURE) = i915_get_aperture,
   REQUEST(I915_REG_READ) = i915_read_register,

   REQUEST(I915_GEM_CREATE) = object_create,
   REQUEST(I915_GEM_CREATE_EXT) = object_create_ext,
   REQUEST(I915_GEM_USERPTR) = object_from_user,
   REQUEST(GEM_CLOSE) = object_close,
   REQUEST(I915_GEM_MMAP) = object_map,
   REQUEST(I915_GEM_WAIT) = object_wait,
   REQUEST(I915_GEM_BUSY) = object_busy,
   REQUEST(I915_GEM_SET_DOMAIN) = object_set_domain,
   REQUEST(I915_GEM_SET_CACHING) = object_set_caching,
   REQUEST(I915_GEM_SET_TILING) = object_set_tiling,
   REQUEST(I915_GEM_GET_TILING) = object_get_tiling,

   REQUEST(I915_GEM_CONTEXT_CREATE) = context_create,
   REQUEST(I915_GEM_CONTEXT_DESTROY) = context_destroy,
   REQUEST(I915_GEM_CONTEXT_GETPARAM) = context_get_param,
   REQUEST(I915_GEM_CONTEXT_SETPARAM) = context_set_param,
   REQUEST(I915_GET_RESET_STATS) = context_reset_stats,
   REQUEST(I915_GEM_VM_CREATE) = address_space_create,
   REQUEST(I915_GEM_VM_DESTROY) = address_space_destroy,
   REQUEST(I915_GEM_EXECBUFFER2) = i915_execbuffer,

   REQUEST(SYNCOBJ_CREATE) = syncobj_create,
   REQUEST(SYNCOBJ_DESTROY) = syncobj_destroy,
   REQUEST(SYNCOBJ_RESET) = syncobj_reset,
   REQUEST(SYNCOBJ_SIGNAL) = syncobj_signal,
   REQUEST(SYNCOBJ_WAIT) = syncobj_wait,
   REQUEST(SYNCOBJ_TIMELINE_SIGNAL) = syncobj_timeline_signal,
   REQUEST(SYNCOBJ_TIMELINE_WAIT) = syncobj_timeline_wait,
   REQUEST(SYNCOBJ_QUERY) = syncobj_query,
   REQUEST(SYNCOBJ_TRANSFER) = syncobj_transfer,
};

/* As in the kernel, what the caller's struct is too short to hold is zero. */
int
i915_ioctl(struct i915 *i915, unsigned long request, void *argument)
{
   i915_request *run = requests[_IOC_NR(request)];
   uint64_t copy[MAX_ARGUMENT_BYTES / sizeof(uint64_t)] = {0};
   size_t size = MIN2(_IOC_SIZE(request), sizeof(copy));

   if (_IOC_TYPE(request) != DRM_IOCTL_BASE || !run)
      return -EINVAL;
   if (!argument)
      return -EFAULT;

   memcpy(copy, argument, size);
   pthread_mutex_lock(&i915->lock);
   int result = run(i915, copy);
   pthread_mutex_unlock(&i915->lock);
   if (_IOC_DIR(request) & _IOC_READ)
      memcpy(argument, copy, size);
   return result;
}

struct i915 *
i915_create(const struct gen_device *device, const struct i915_options *options)
{
   struct i915 *i915 = calloc(1, sizeof(*i915));
   if (!i915)
      return NULL;

   i915->device = device;
   i915->options = *options;
   pthread_mutex_init(&i915->lock, NULL);
   pthread_cond_init(&i915->changed, NULL);
   return i915;
}

void
i915_destroy(struct i915 *i915)
{
   if (!i915)
      return;

   pthread_mutex_lock(&i915->lock);
   context_close(i915, &i915->default_context);
   for (uint32_t id = 1; id <= i915->contexts.capacity; id++)
      context_destroy(i915, &(struct drm_i915_gem_context_destroy){id, 0});
   for (uint32_t handle = 1; handle <= i915->objects.capacity; handle++)
      object_close(i915, &(struct drm_gem_close){handle, 0});
   for (uint32_t handle = 1; handle <= i915->syncobjs.capacity; handle++)
      syncobj_destroy(i915, &(struct drm_syncobj_destroy){handle, 0});
   pthread_mutex_unlock(&i915->lock);

   free(i915->contexts.slots);
   free(i915->objects.slots);
   free(i915->syncobjs.slots);
   pthread_cond_destroy(&i915->changed);
   pthread_mutex_destroy(&i915->lock);
   free(i915);
}

int
handle_add(struct handle_table *table, void *item, uint32_t *handle)
{
   while (table->first_free < table->capacity &&
          table->slots[table->first_free])
      table->first_free++;

   if (table->first_free == table->capacity) {
      uint32_t capacity = MAX2(2 * table->capacity, 64);
      void **slots = reallocarray(table->slots, capacity, sizeof(void *));
      if (!slots)
         return -ENOMEM;
      memset(slots + table->capacity, 0,
             (capacity - table->capacity) * sizeof(void *));
      table->slots = slots;
      table->capacity = capacity;
   }

   table->slots[table->first_free++] = item;
   *handle = table->first_free;
   return 0;
}

void *
handle_get(const struct handle_table *table, uint32_t handle)
{
   return handle && handle <= table->capacity ? table->slots[handle - 1] : NULL;
}

void *
handle_take(struct handle_table *table, uint32_t handle)
{
   void *item = handle_get(table, handle);
   if (item) {
      table->slots[handle - 1] = NULL;
      table->first_free = MIN2(table->first_free, handle - 1);
   }
   return item;
}

void
i915_report(const struct i915 *i915, const char *format, ...)
{
   char message[STREAMER_MESSAGE_SIZE + 64];
   va_list arguments;

   va_start(arguments, format);
   vsnprintf(message, sizeof(message), format, arguments);
   va_end(arguments);
   if (i915->options.report)
      i915->options.report(i915->options.report_data, message);
}

int64_t
i915_now(void)
{
   struct timespec now;
   clock_gettime(CLOCK_MONOTONIC, &now);
   return (int64_t)now.tv_sec * NANOSECONDS + now.tv_nsec;
}

bool
i915_sleep(struct i915 *i915, int64_t deadline)
{
   if (deadline <= i915_now())
      return false;

   struct timespec until = {deadline / NANOSECONDS, deadline % NANOSECONDS};
   pthread_cond_clockwait(&i915->changed, &i915->lock, CLOCK_MONOTONIC, &until);
   return true;
}
