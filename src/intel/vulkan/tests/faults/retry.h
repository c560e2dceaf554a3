/* A call that runs out of memory must say so, and work when it is made again.
 */
#pragma once

#include "intel/vulkan/tests/fixture.h"
#include "util/tests/heap.h"

static inline bool
ran_out_of_memory(VkResult result)
{
   return (result == VK_ERROR_OUT_OF_HOST_MEMORY ||
           result == VK_ERROR_OUT_OF_DEVICE_MEMORY) &&
          heap_recover();
}

#define RETRY(call)                                                            \
   do {                                                                        \
      VkResult outcome = call;                                                 \
      if (ran_out_of_memory(outcome))                                          \
         outcome = call;                                                       \
      if (outcome != VK_SUCCESS) {                                             \
         heap_end_faults();                                                    \
         fail_msg("%s returned %d", #call, outcome);                           \
      }                                                                        \
   } while (0)
