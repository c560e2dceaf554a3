/* VK_EXT_calibrated_timestamps. */
#include "intel/vulkan/core/clock.h"

#include <i915_drm.h>

#include "intel/vulkan/core/instance.h"

#define NANOSECONDS 1000000000u
#define TIMESTAMP_REGISTER 0x2358

static const VkTimeDomainEXT domains[] = {
   VK_TIME_DOMAIN_DEVICE_EXT,
   VK_TIME_DOMAIN_CLOCK_MONOTONIC_EXT,
   VK_TIME_DOMAIN_CLOCK_MONOTONIC_RAW_EXT,
};

uint64_t
tvk_host_time(clockid_t clock)
{
   struct timespec now;
   clock_gettime(clock, &now);
   return (uint64_t)now.tv_sec * NANOSECONDS + now.tv_nsec;
}

VkResult
tvk_GetPhysicalDeviceCalibrateableTimeDomainsEXT(
   UNUSED VkPhysicalDevice physical, uint32_t *count, VkTimeDomainEXT *list)
{
   VkResult result = tvk_enumerate(count, list, ARRAY_SIZE(domains));
   if (list)
      memcpy(list, domains, *count * sizeof(*list));
   return result;
}

static int
read_clock(struct tvk_device *device, VkTimeDomainEXT domain, uint64_t *time)
{
   if (domain != VK_TIME_DOMAIN_DEVICE_EXT) {
      *time = tvk_host_time(domain == VK_TIME_DOMAIN_CLOCK_MONOTONIC_EXT
                               ? CLOCK_MONOTONIC
                               : CLOCK_MONOTONIC_RAW);
      return 0;
   }

   struct drm_i915_reg_read read = {.offset = TIMESTAMP_REGISTER |
                                              I915_REG_READ_8B_WA};
   int error = tvk_ioctl(&device->kernel, DRM_IOCTL_I915_REG_READ, &read);
   *time = read.val & bit_mask(TVK_TIMESTAMP_BITS);
   return error;
}

VkResult
tvk_GetCalibratedTimestampsEXT(VkDevice handle, uint32_t count,
                               const VkCalibratedTimestampInfoEXT *infos,
                               uint64_t *times, uint64_t *deviation)
{
   struct tvk_device *device = tvk_device(handle);
   uint64_t start = tvk_host_time(CLOCK_MONOTONIC_RAW);

   for (uint32_t i = 0; i < count; i++) {
      int error = read_clock(device, infos[i].timeDomain, &times[i]);
      if (error)
         return tvk_device_lose(device, "reading the timestamp", error);
   }

   /* The slowest clock may have ticked almost a period before the start. */
   *deviation = tvk_host_time(CLOCK_MONOTONIC_RAW) - start + 1 +
                DIV_ROUND_UP(NANOSECONDS, device->physical->timestamp_hz);
   return VK_SUCCESS;
}
