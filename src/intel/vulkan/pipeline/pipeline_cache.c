/* VkPipelineCache: a hash table of binaries, which are never changed or
 * removed. Its data is Vulkan's header and then the binaries.
 */
#include "intel/vulkan/pipeline/compiler.h"

#define FIRST_CAPACITY 64u

struct tvk_pipeline_cache {
   struct tvk_object object;
   struct tvk_device *device;
   VkAllocationCallbacks callbacks;
   bool needs_lock;
   pthread_mutex_t lock;

   struct tvk_binary **slots; /* At most half of them are used. */
   uint32_t count, capacity;
};

static void
lock(struct tvk_pipeline_cache *cache)
{
   if (cache->needs_lock)
      pthread_mutex_lock(&cache->lock);
}

static void
unlock(struct tvk_pipeline_cache *cache)
{
   if (cache->needs_lock)
      pthread_mutex_unlock(&cache->lock);
}

static void *
allocate(struct tvk_pipeline_cache *cache, size_t size)
{
   return tvk_alloc(cache->device, &cache->callbacks, size,
                    VK_SYSTEM_ALLOCATION_SCOPE_CACHE);
}

/* The slot that holds the key, or else the empty one that would. */
static struct tvk_binary **
find_slot(struct tvk_binary **slots, uint32_t capacity, struct tvk_key key)
{
   for (uint64_t i = key.low;; i++) {
      struct tvk_binary **slot = &slots[i & (capacity - 1)];
      if (!*slot || tvk_key_equal((*slot)->key, key))
         return slot;
   }
}

static bool
grow(struct tvk_pipeline_cache *cache)
{
   uint32_t capacity = MAX2(2 * cache->capacity, FIRST_CAPACITY);
   struct tvk_binary **slots = allocate(cache, capacity * sizeof(void *));
   if (!slots)
      return false;

   for (uint32_t i = 0; i < cache->capacity; i++) {
      if (cache->slots[i])
         *find_slot(slots, capacity, cache->slots[i]->key) = cache->slots[i];
   }
   tvk_free(cache->device, &cache->callbacks, cache->slots);
   cache->slots = slots;
   cache->capacity = capacity;
   return true;
}

/* `bytes` is the whole binary, and need not be aligned. */
static VkResult
insert(struct tvk_pipeline_cache *cache, const struct tvk_binary *header,
       const void *bytes)
{
   if (2 * cache->count >= cache->capacity && !grow(cache))
      return VK_ERROR_OUT_OF_HOST_MEMORY;

   struct tvk_binary **slot =
      find_slot(cache->slots, cache->capacity, header->key);
   if (*slot)
      return VK_SUCCESS;

   *slot = allocate(cache, header->size);
   if (!*slot)
      return VK_ERROR_OUT_OF_HOST_MEMORY;

   memcpy(*slot, bytes, header->size);
   cache->count++;
   return VK_SUCCESS;
}

const struct tvk_binary *
tvk_pipeline_cache_find(struct tvk_pipeline_cache *cache, struct tvk_key key)
{
   lock(cache);
   const struct tvk_binary *binary =
      cache->count ? *find_slot(cache->slots, cache->capacity, key) : NULL;
   unlock(cache);
   return binary;
}

void
tvk_pipeline_cache_add(struct tvk_pipeline_cache *cache,
                       const struct tvk_binary *binary)
{
   lock(cache);
   insert(cache, binary, binary);
   unlock(cache);
}

/* Takes the binaries that come before any damage. */
static VkResult
load(struct tvk_pipeline_cache *cache, const char *data, size_t size)
{
   const VkPipelineCacheHeaderVersionOne *identity =
      &cache->device->compiler->identity;
   if (size < sizeof(*identity) ||
       memcmp(data, identity, sizeof(*identity)) != 0)
      return VK_SUCCESS;

   VkResult result = VK_SUCCESS;
   struct tvk_binary header;
   for (size_t at = sizeof(*identity);
        result == VK_SUCCESS && tvk_binary_check(data + at, size - at, &header);
        at += header.size)
      result = insert(cache, &header, data + at);
   return result;
}

VkResult
tvk_CreatePipelineCache(VkDevice _device, const VkPipelineCacheCreateInfo *info,
                        const VkAllocationCallbacks *callbacks,
                        VkPipelineCache *handle)
{
   struct tvk_device *device = tvk_device(_device);
   struct tvk_pipeline_cache *cache =
      tvk_object_create(device, callbacks, sizeof(*cache));
   if (!cache)
      return VK_ERROR_OUT_OF_HOST_MEMORY;

   cache->device = device;
   cache->callbacks = callbacks ? *callbacks : device->callbacks;
   cache->needs_lock =
      !(info->flags & VK_PIPELINE_CACHE_CREATE_EXTERNALLY_SYNCHRONIZED_BIT);
   pthread_mutex_init(&cache->lock, NULL);

   VkResult result = load(cache, info->pInitialData, info->initialDataSize);
   if (result == VK_SUCCESS)
      *handle = tvk_pipeline_cache_handle(cache);
   else
      tvk_DestroyPipelineCache(_device, tvk_pipeline_cache_handle(cache),
                               callbacks);
   return result;
}

void
tvk_DestroyPipelineCache(VkDevice device, VkPipelineCache handle,
                         const VkAllocationCallbacks *callbacks)
{
   struct tvk_pipeline_cache *cache = tvk_pipeline_cache(handle);
   if (!cache)
      return;

   for (uint32_t i = 0; i < cache->capacity; i++)
      tvk_free(cache->device, callbacks, cache->slots[i]);
   tvk_free(cache->device, callbacks, cache->slots);
   pthread_mutex_destroy(&cache->lock);
   tvk_object_destroy(tvk_device(device), callbacks, cache);
}

/* Writes all of the bytes or none. With no `data`, it only counts them. */
static bool
save(char *data, size_t room, size_t *used, const void *bytes, size_t size)
{
   if (data && size > room - *used)
      return false;
   if (data)
      memcpy(data + *used, bytes, size);
   *used += size;
   return true;
}

VkResult
tvk_GetPipelineCacheData(VkDevice device, VkPipelineCache handle, size_t *size,
                         void *data)
{
   struct tvk_pipeline_cache *cache = tvk_pipeline_cache(handle);
   const VkPipelineCacheHeaderVersionOne *identity =
      &tvk_device(device)->compiler->identity;
   size_t room = data ? *size : 0, used = 0;
   bool fits = save(data, room, &used, identity, sizeof(*identity));

   lock(cache);
   for (uint32_t i = 0; fits && i < cache->capacity; i++) {
      const struct tvk_binary *binary = cache->slots[i];
      fits = !binary || save(data, room, &used, binary, binary->size);
   }
   unlock(cache);
   *size = used;
   return fits ? VK_SUCCESS : VK_INCOMPLETE;
}

/* The application keeps other threads away from `into`. */
VkResult
tvk_MergePipelineCaches(UNUSED VkDevice device, VkPipelineCache into,
                        uint32_t count, const VkPipelineCache *sources)
{
   VkResult result = VK_SUCCESS;

   for (uint32_t s = 0; s < count; s++) {
      struct tvk_pipeline_cache *source = tvk_pipeline_cache(sources[s]);
      lock(source);
      for (uint32_t i = 0; result == VK_SUCCESS && i < source->capacity; i++) {
         const struct tvk_binary *binary = source->slots[i];
         if (binary)
            result = insert(tvk_pipeline_cache(into), binary, binary);
      }
      unlock(source);
   }
   return result;
}
