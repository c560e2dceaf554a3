/* Query pools, as the host sees them. */
#include <time.h>

#include "intel/vulkan/meta/query.h"

#define POLL_NANOSECONDS 100000

static uint32_t
count_counters(const VkQueryPoolCreateInfo *info)
{
   switch (info->queryType) {
   case VK_QUERY_TYPE_PIPELINE_STATISTICS:
      return bit_count(info->pipelineStatistics);
   case VK_QUERY_TYPE_TRANSFORM_FEEDBACK_STREAM_EXT: return 2;
   default: return 1;
   }
}

VkResult
tvk_CreateQueryPool(VkDevice handle, const VkQueryPoolCreateInfo *info,
                    const VkAllocationCallbacks *callbacks, VkQueryPool *out)
{
   struct tvk_device *device = tvk_device(handle);
   struct tvk_query_pool *pool =
      tvk_object_create(device, callbacks, sizeof(*pool));

   if (!pool)
      return VK_ERROR_OUT_OF_HOST_MEMORY;
   pool->type = info->queryType;
   pool->statistics = info->pipelineStatistics;
   pool->counters = count_counters(info);
   pool->stride =
      sizeof(struct tvk_query) + pool->counters * sizeof(struct tvk_readings);

   VkResult result =
      tvk_bo_create(device, TVK_ZONE_GENERAL,
                    (uint64_t)info->queryCount * pool->stride, &pool->bo);
   if (result) {
      tvk_object_destroy(device, callbacks, pool);
      return result;
   }
   *out = tvk_query_pool_handle(pool);
   return VK_SUCCESS;
}

void
tvk_DestroyQueryPool(VkDevice handle, VkQueryPool pool_handle,
                     const VkAllocationCallbacks *callbacks)
{
   struct tvk_query_pool *pool = tvk_query_pool(pool_handle);

   if (pool)
      tvk_bo_destroy(tvk_device(handle), pool->bo);
   tvk_object_destroy(tvk_device(handle), callbacks, pool);
}

static struct tvk_query *
find_query(const struct tvk_query_pool *pool, uint32_t index)
{
   return (void *)((uint8_t *)pool->bo->map + (size_t)index * pool->stride);
}

void
tvk_ResetQueryPool(UNUSED VkDevice handle, VkQueryPool pool, uint32_t first,
                   uint32_t count)
{
   for (uint32_t i = first; i < first + count; i++) {
      __atomic_store_n(&find_query(tvk_query_pool(pool), i)->available, 0,
                       __ATOMIC_RELEASE);
   }
}

static bool
is_available(const struct tvk_query *query)
{
   return __atomic_load_n(&query->available, __ATOMIC_ACQUIRE);
}

/* The submission that ends the query may not have been made yet. */
static VkResult
check_query(struct tvk_device *device, const struct tvk_query *query, bool wait)
{
   while (!is_available(query)) {
      VkResult status = tvk_device_status(device);
      if (status || !wait)
         return status ? status : VK_NOT_READY;
      nanosleep(&(struct timespec){.tv_nsec = POLL_NANOSECONDS}, NULL);
   }
   return VK_SUCCESS;
}

VkResult
tvk_GetQueryPoolResults(VkDevice handle, VkQueryPool pool_handle,
                        uint32_t first, uint32_t count, UNUSED size_t size,
                        void *data, VkDeviceSize stride,
                        VkQueryResultFlags flags)
{
   const struct tvk_query_pool *pool = tvk_query_pool(pool_handle);
   size_t bytes = flags & VK_QUERY_RESULT_64_BIT ? 8 : 4;
   VkResult result = VK_SUCCESS;

   for (uint32_t i = 0; i < count; i++) {
      const struct tvk_query *query = find_query(pool, first + i);
      uint8_t *out = (uint8_t *)data + i * stride;
      VkResult status = check_query(tvk_device(handle), query,
                                    flags & VK_QUERY_RESULT_WAIT_BIT);
      uint64_t available = status == VK_SUCCESS;

      if (status < 0)
         return status;
      if (!available)
         result = VK_NOT_READY;

      for (unsigned c = 0; c < pool->counters; c++, out += bytes) {
         const struct tvk_readings *counter = &query->counters[c];
         uint64_t value = available ? counter->end - counter->begin : 0;
         if (available || flags & VK_QUERY_RESULT_PARTIAL_BIT)
            memcpy(out, &value, bytes);
      }
      if (flags & VK_QUERY_RESULT_WITH_AVAILABILITY_BIT)
         memcpy(out, &available, bytes);
   }
   return result;
}
