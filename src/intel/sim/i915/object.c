/* Buffer objects. Each is shared anonymous memory, so that a caller can get a
 * mapping of its own and unmap it at will, at no cost in file descriptors.
 */
#include <sys/mman.h>

#include "intel/sim/i915/i915_private.h"

void
object_release(struct i915_object *object)
{
   if (--object->references)
      return;
   if (!object->is_user_memory)
      munmap(object->host, object->size);
   free(object);
}

static int
add_object(struct i915 *i915, void *user_memory, uint64_t size,
           uint32_t *handle)
{
   struct i915_object *object = malloc(sizeof(*object));
   if (!object)
      return -ENOMEM;

   *object = (struct i915_object){
      .host = user_memory,
      .size = size,
      .is_user_memory = user_memory,
      .references = 1,
   };
   if (!user_memory) {
      object->host = mmap(NULL, size, PROT_READ | PROT_WRITE,
                          MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
   }
   if (object->host == MAP_FAILED) {
      free(object);
      return -ENOMEM;
   }

   int result = handle_add(&i915->objects, object, handle);
   if (result)
      object_release(object);
   return result;
}

static int
allocate(struct i915 *i915, __u64 *size, uint32_t *handle)
{
   if (!*size)
      return -EINVAL;
   if (*size > I915_MEMORY_BYTES)
      return -E2BIG;
   *size = ALIGN_UP(*size, I915_PAGE_BYTES);
   return add_object(i915, NULL, *size, handle);
}

int
object_create(struct i915 *i915, void *argument)
{
   struct drm_i915_gem_create *create = argument;
   return allocate(i915, &create->size, &create->handle);
}

int
object_create_ext(struct i915 *i915, void *argument)
{
   struct drm_i915_gem_create_ext *create = argument;

   for (const struct i915_user_extension *e = user_pointer(create->extensions);
        e; e = user_pointer(e->next_extension)) {
      if (e->name != I915_GEM_CREATE_EXT_MEMORY_REGIONS)
         return -ENODEV;
   }
   return allocate(i915, &create->size, &create->handle);
}

int
object_from_user(struct i915 *i915, void *argument)
{
   struct drm_i915_gem_userptr *user = argument;
   void *memory = user_pointer(user->user_ptr);

   if (!user->user_size || (user->user_ptr | user->user_size) % I915_PAGE_BYTES)
      return -EINVAL;
   if (user->flags & I915_USERPTR_READ_ONLY)
      return -ENODEV;
   /* This fails if a page is not mapped. */
   if (!memory || msync(memory, user->user_size, MS_ASYNC))
      return -EFAULT;
   return add_object(i915, memory, user->user_size, &user->handle);
}

int
object_close(struct i915 *i915, void *argument)
{
   const struct drm_gem_close *close = argument;
   struct i915_object *object = handle_take(&i915->objects, close->handle);

   if (!object)
      return -EINVAL;
   object_release(object);
   return 0;
}

int
object_map(struct i915 *i915, void *argument)
{
   struct drm_i915_gem_mmap *map = argument;
   const struct i915_object *object = handle_get(&i915->objects, map->handle);

   if (!object)
      return -ENOENT;
   if (object->is_user_memory)
      return -ENXIO;
   if (map->offset % I915_PAGE_BYTES || map->offset >= object->size ||
       !map->size || map->size > object->size - map->offset)
      return -EINVAL;

   /* An old size of zero asks for a second mapping of the same pages. */
   void *view =
      mremap(object->host + map->offset, 0, map->size, MREMAP_MAYMOVE);
   if (view == MAP_FAILED)
      return -ENOMEM;
   map->addr_ptr = (uintptr_t)view;
   return 0;
}

void *
i915_object_memory(struct i915 *i915, uint32_t handle)
{
   pthread_mutex_lock(&i915->lock);
   const struct i915_object *object = handle_get(&i915->objects, handle);
   void *memory = object ? object->host : NULL;
   pthread_mutex_unlock(&i915->lock);
   return memory;
}

static int
wait_until_idle(struct i915 *i915, uint32_t handle, int64_t deadline)
{
   struct i915_object *object = handle_get(&i915->objects, handle);
   if (!object)
      return -ENOENT;

   object->references++;
   while (object->jobs && i915_sleep(i915, deadline))
      continue;
   int result = object->jobs ? -ETIME : 0;
   object_release(object);
   return result;
}

int
object_wait(struct i915 *i915, void *argument)
{
   struct drm_i915_gem_wait *wait = argument;
   int64_t deadline;

   if (wait->timeout_ns < 0 ||
       __builtin_add_overflow(i915_now(), wait->timeout_ns, &deadline))
      return wait_until_idle(i915, wait->bo_handle, I915_FOREVER);

   int result = wait_until_idle(i915, wait->bo_handle, deadline);
   int64_t left = deadline - i915_now();
   wait->timeout_ns = MAX2(left, 0);
   return result;
}

int
object_set_domain(struct i915 *i915, void *argument)
{
   const struct drm_i915_gem_set_domain *set = argument;
   return wait_until_idle(i915, set->handle, I915_FOREVER);
}

int
object_busy(struct i915 *i915, void *argument)
{
   struct drm_i915_gem_busy *query = argument;
   const struct i915_object *object = handle_get(&i915->objects, query->handle);

   if (!object)
      return -ENOENT;
   query->busy = object->jobs > 0;
   return 0;
}

/* Host and GPU are always coherent. */
int
object_set_caching(struct i915 *i915, void *argument)
{
   const struct drm_i915_gem_caching *set = argument;
   return handle_get(&i915->objects, set->handle) ? 0 : -ENOENT;
}

/* Tiling is only a label here: no mapping undoes it. */
int
object_set_tiling(struct i915 *i915, void *argument)
{
   struct drm_i915_gem_set_tiling *set = argument;
   struct i915_object *object = handle_get(&i915->objects, set->handle);

   if (!object)
      return -ENOENT;
   object->tiling = set->tiling_mode;
   set->swizzle_mode = I915_BIT_6_SWIZZLE_NONE;
   return 0;
}

int
object_get_tiling(struct i915 *i915, void *argument)
{
   struct drm_i915_gem_get_tiling *get = argument;
   const struct i915_object *object = handle_get(&i915->objects, get->handle);

   if (!object)
      return -ENOENT;
   get->tiling_mode = object->tiling;
   get->swizzle_mode = get->phys_swizzle_mode = I915_BIT_6_SWIZZLE_NONE;
   return 0;
}
