/* A query pool is an array of slots in GPU memory. */
#pragma once

#include "intel/vulkan/core/device.h"

/* Each result is the difference of a counter's two readings. A timestamp has
 * only the second, and the first stays 0.
 */
struct tvk_query {
   uint64_t available; /* 0 or 1. */
   struct tvk_readings {
      uint64_t begin, end;
   } counters[];
};

struct tvk_query_pool {
   struct tvk_object object;
   VkQueryType type;
   VkQueryPipelineStatisticFlags statistics;
   uint32_t counters, stride;
   struct tvk_bo *bo;
};

TVK_HANDLE(query_pool, VkQueryPool)
